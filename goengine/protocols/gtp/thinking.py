"""The searches that a session runs to a limit: for a move, for a drawing, and on the opponent's time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from goengine.board.points import Colour
from goengine.engine.decision import Decision
from goengine.engine.player import Turn
from goengine.protocols.gtp import drawings
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import GtpError
from goengine.search.analysis import Analysis
from goengine.solver.solution import Solution
from goengine.timing.timekeeper import DEFAULT_SECONDS

_FRAME_SECONDS = 0.25


def make_move(session: Session, colour: Colour, **options: Any) -> Decision:
    """Choose a move, play it and charge it to the clock. `options` go to `Engine.choose_move`."""
    decision = propose_move(session, colour, **options)
    if decision.vertex != "resign":
        session.game.play(colour, decision.vertex)
        confirm_move(session)
    return decision


def propose_move(session: Session, colour: Colour, cancellable: bool = False, **options: Any) -> Decision:
    """Choose a move and charge it to the clock, but leave it to be played. With `cancellable`, any input ends this."""
    is_cancelled = False

    def should_stop() -> bool:
        nonlocal is_cancelled
        is_cancelled = is_cancelled or (cancellable and session.input.is_waiting())
        return is_cancelled or _interruption(session)()

    turn = choose_move(session, colour, should_stop=should_stop, **options)
    if is_cancelled or session.output.closed:
        session.player.propose(None)
        return replace(turn.decision, vertex="cancelled") if cancellable else turn.decision
    session.player.propose(turn)
    if turn.decision.vertex == "resign":
        session.journal.add(session.game, turn)
    return turn.decision


def confirm_move(session: Session) -> None:
    """If the move just played is the one that the engine chose, record it."""
    if turn := session.player.confirm():
        session.journal.add(session.game, turn)


def choose_move(session: Session, colour: Colour, **options: Any) -> Turn:
    options = {"should_stop": _interruption(session), **_live_graphics(session), **options}
    return session.player.choose(colour, session.line.read_at, **options)


def study(session: Session) -> Analysis:
    """Search for the side to move, for as long as a move with no clock would take."""
    game = session.game
    visits = session.timekeeper.visits
    seconds = session.timekeeper.seconds or (None if visits else DEFAULT_SECONDS)
    from goengine.engine.engine import Stopped

    try:
        return session.engine.analyze(
            game, visits=visits, seconds=seconds, should_stop=_interruption(session), **_live_graphics(session)
        )
    except Stopped:
        raise GtpError("interrupted while the search was still compiling") from None


def solve(session: Session, vertex: str) -> Solution:
    """Solve the life and death of the chain at a vertex, for the side to move."""
    keeper = session.timekeeper
    return session.engine.solve(
        session.game, target=vertex, visits=keeper.visits, seconds=keeper.seconds, should_stop=_interruption(session)
    )


def ponder(session: Session) -> None:
    """If the opponent is to answer a generated move, think until input arrives or the engine has thought enough."""
    is_free = session.ponders and not session.input.is_waiting()
    if is_free and session.player.awaited is not None and session.startup.loads_within(0):
        session.player.ponder(session.engine, session.input.is_waiting)


def _interruption(session: Session) -> Callable[[], bool]:
    return lambda: session.input.interrupts(session.line) or session.output.closed


def _live_graphics(session: Session) -> dict[str, Any]:
    """Return the arguments that make a search draw itself, if that is wanted."""
    if not session.draws_live:
        return {}
    vertices = session.game.vertices()
    return {
        "report": lambda analysis: session.screen.show(drawings.live(analysis, vertices)),
        "interval": _FRAME_SECONDS,
    }
