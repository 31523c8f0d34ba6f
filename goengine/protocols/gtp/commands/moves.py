"""Commands that play, generate and take back moves."""

from typing import TYPE_CHECKING

from goengine.board.points import Colour
from goengine.protocols.gtp.registry import command, refusing_with
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, Vertex, parse_moves
from goengine.protocols.gtp.thinking import choose_move, confirm_move, make_move, propose_move

if TYPE_CHECKING:
    from goengine.board.game import Game

_MOST_USUAL_HANDICAP = 9


@command("play")
def play(session: Session, colour: Colour, vertex: Vertex) -> None:
    """GTP lets one colour move twice running, so turn order is not checked."""
    with refusing_with("illegal move"):
        session.game.play(colour, vertex)
    if _is_diagram(session.game):
        session.game.handicap = 0
    confirm_move(session)


def _is_diagram(game: "Game") -> bool:
    """Sabaki sends a diagram's black stones as a handicap and then plays the white ones, who are owed no points."""
    return game.handicap > _MOST_USUAL_HANDICAP and [move.colour for move in game.moves] == [Colour.WHITE] * 2


@command("gogui-play_sequence")
def play_sequence(session: Session, *words: str) -> None:
    moves = parse_moves(words)
    game = session.game.copy()
    with refusing_with("illegal move"):
        for colour, vertex in moves:
            game.play(colour, vertex)
    session.game = game


@command("undo")
def undo(session: Session) -> None:
    undo_several(session)


@command("gg-undo")
def undo_several(session: Session, count: int = 1) -> None:
    if count < 0:
        raise BadSyntax
    game = session.game.copy()
    with refusing_with("cannot undo"):
        for _ in range(count):
            game.undo()
    session.game = game


@command("genmove")
def genmove(session: Session, colour: Colour) -> str:
    return make_move(session, colour).vertex


@command("kgs-genmove_cleanup")
def genmove_cleanup(session: Session, colour: Colour) -> str:
    return make_move(session, colour, cleanup=True).vertex


@command("kata-search")
def search(session: Session, colour: Colour) -> str:
    return propose_move(session, colour).vertex


@command("kata-search_cancellable")
def search_cancellable(session: Session, colour: Colour) -> str:
    return propose_move(session, colour, cancellable=True).vertex


@command("reg_genmove")
def reg_genmove(session: Session, colour: Colour) -> str:
    return choose_move(session, colour).decision.vertex
