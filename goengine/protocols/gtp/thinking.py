"""The searches that a session runs to a limit: for a move, for a drawing, and on the opponent's time."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from goengine.board.points import Colour
from goengine.engine.decision import Decision
from goengine.protocols.gtp import drawings
from goengine.protocols.gtp.journal import Turn
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import GtpError
from goengine.search.analysis import Analysis
from goengine.timing.timekeeper import DEFAULT_SECONDS

_FRAME_SECONDS = 0.25


def make_move(session: Session, colour: Colour, **options: Any) -> Decision:
    """Choose a move, play it and charge it to the clock. `options` go to `Engine.choose_move`."""
    decision = propose_move(session, colour, **options)
    if decision.vertex != "resign":
        session.game.play(colour, decision.vertex)
        take_up_proposal(session)
    return decision


def propose_move(session: Session, colour: Colour, cancellable: bool = False, **options: Any) -> Decision:
    """Choose a move and charge it to the clock, but leave it to be played. With `cancellable`, any input ends this."""
    asked_at = _asked_at(session)
    is_cancelled = False

    def should_stop() -> bool:
        nonlocal is_cancelled
        is_cancelled = is_cancelled or (cancellable and session.input.is_waiting())
        return is_cancelled or _interruption(session)()

    decision = choose_move(session, colour, should_stop=should_stop, **options)
    session.stop_pondering()
    session.proposal = None
    if is_cancelled or session.output.closed:
        return replace(decision, vertex="cancelled") if cancellable else decision
    seconds = time.monotonic() - asked_at
    session.timekeeper.spend(colour, seconds)
    turn = Turn(session.game.history, colour, decision, seconds)
    if decision.vertex == "resign":
        session.journal.add(session.game, turn)
    else:
        session.proposal = turn
    return decision


def take_up_proposal(session: Session) -> None:
    """If the move just played is the one that the engine chose, record it and await the reply."""
    turn, game = session.proposal, session.game
    session.proposal = None
    if turn and game.history == (*turn.history, (turn.colour, turn.decision.vertex)):
        session.journal.add(game, turn)
        if game.passes < 2:
            session.awaited = game.history


def choose_move(session: Session, colour: Colour, **options: Any) -> Decision:
    game = session.game
    from goengine.engine.reflex import REFLEX_SECONDS, reflex_decision

    stones = sum(len(game.stones(each)) for each in Colour)
    limits_at = partial(session.timekeeper.limits, colour, game.width * game.height, stones, _asked_at(session))
    deadline = limits_at(time.monotonic()).deadline
    if deadline is None or session.startup.loads_within(deadline - REFLEX_SECONDS - time.monotonic()):
        limits = limits_at(time.monotonic())
        usual = limits.budget and min(limits.budget.share + limits.budget.income, limits.budget.limit)
        session.suit_network(usual or limits.seconds, limits.visits, wait=deadline is None)
        engine = session.engine
        options.setdefault("should_stop", _interruption(session))
        options = _live_graphics(session) | limits_at(time.monotonic())._asdict() | options
        decision = engine.choose_move(game, colour, **options)
    else:
        decision = reflex_decision(game, colour, options.get("avoid", ()))
    session.moved_at = time.monotonic()
    return decision


def study(session: Session) -> Analysis:
    """Search for the side to move, for as long as a move with no clock would take."""
    game, visits = session.game, session.timekeeper.visits
    seconds = session.timekeeper.seconds or (None if visits else DEFAULT_SECONDS)
    from goengine.engine.engine import Stopped

    try:
        return session.engine.analyze(
            game, visits=visits, seconds=seconds, should_stop=_interruption(session), **_live_graphics(session)
        )
    except Stopped:
        raise GtpError("interrupted while the search was still compiling") from None


def ponder(session: Session) -> None:
    """If the opponent is to answer a generated move, think until input arrives or the engine has thought enough."""
    if not session.ponders or session.awaited is None or session.input.is_waiting():
        return
    if not session.startup.loads_within(0):
        return
    if session.awaited == session.game.history:
        session.engine.ponder(session.game, session.input.is_waiting, session.timekeeper.visits)
        if session.input.is_waiting():
            return
    session.stop_pondering()


def _asked_at(session: Session) -> float:
    """A clock starts when the command is read, unless it was sent ahead and had to queue behind another move."""
    return max(session.line.read_at, session.moved_at)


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
