"""Commands that play, generate and take back moves."""

import time
from typing import TYPE_CHECKING, Any

from goengine.board.points import Colour
from goengine.protocols.gtp.registry import command, refusing_with
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import Vertex

if TYPE_CHECKING:
    from goengine.engine.decision import Decision


@command("play")
def play(session: Session, colour: Colour, vertex: Vertex) -> None:
    """GTP lets one colour move twice running, so turn order is not checked."""
    with refusing_with("illegal move"):
        session.game.play(colour, vertex)


@command("undo")
def undo(session: Session) -> None:
    with refusing_with("cannot undo"):
        session.game.undo()


@command("genmove")
def genmove(session: Session, colour: Colour) -> str:
    return make_move(session, colour).vertex


@command("reg_genmove")
def reg_genmove(session: Session, colour: Colour) -> str:
    return _think(session, colour).vertex


def make_move(session: Session, colour: Colour, **options: Any) -> "Decision":
    """Choose a move, play it and charge it to the clock. `options` go to `Engine.choose_move`."""
    asked_at = _asked_at(session)
    decision = _think(session, colour, **options)
    if decision.vertex != "resign":
        session.game.play(colour, decision.vertex)
    session.timekeeper.spend(colour, time.monotonic() - asked_at)
    return decision


def _asked_at(session: Session) -> float:
    """A clock starts when the command is read, unless it was sent ahead and had to queue behind another move."""
    return max(session.line.read_at, session.moved_at)


def _think(session: Session, colour: Colour, **options: Any) -> "Decision":
    game, engine = session.game, session.engine

    def should_stop() -> bool:
        return session.input.interrupts(session.line) or session.output.closed

    stones = sum(len(game.stones(each)) for each in Colour)
    limits = session.timekeeper.limits(colour, game.width * game.height, stones, _asked_at(session), time.monotonic())
    decision = engine.choose_move(game, colour, should_stop=should_stop, **limits._asdict(), **options)
    session.moved_at = time.monotonic()
    return decision
