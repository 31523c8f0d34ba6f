"""Commands that start a game, or set up or show its position."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from goengine.board import handicap
from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.protocols.gtp.registry import command, refusing_with
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, GtpError, Vertex, is_integer, parse_integer, parse_moves


@command("boardsize")
def boardsize(session: Session, size: str, height: int | None = None) -> None:
    """Takes N, W H or W:H."""
    first, colon, second = size.partition(":")
    width = parse_integer(first)
    if height is None:
        height = parse_integer(second) if colon else width
    elif colon:
        raise BadSyntax
    rectangular_boardsize(session, width, height)


@command("rectangular_boardsize")
def rectangular_boardsize(session: Session, width: int, height: int) -> None:
    with refusing_with("unacceptable size"):
        session.start(session.empty_game(width, height))


@command("clear_board")
def clear_board(session: Session) -> None:
    session.start(session.empty_game(session.game.width, session.game.height))


@command("fixed_handicap")
def fixed_handicap(session: Session, count: int) -> str:
    return _place_chosen(session, handicap.fixed_handicap, count)


@command("place_free_handicap")
def place_free_handicap(session: Session, count: int) -> str:
    return _place_chosen(session, handicap.free_handicap, count)


@command("set_free_handicap")
def set_free_handicap(session: Session, *vertices: Vertex) -> None:
    _need_empty_board(session)
    with refusing_with("bad vertex list"):
        session.game.place_handicap(vertices)


def _place_chosen(session: Session, choose: Callable[[int, int, int], list[str]], count: int) -> str:
    _need_empty_board(session)
    with refusing_with("invalid number of stones"):
        vertices = choose(count, session.game.width, session.game.height)
        session.game.place_handicap(vertices)
    return " ".join(vertices)


def _need_empty_board(session: Session) -> None:
    if session.game.chains():
        raise GtpError("board not empty")


@command("set_position")
def set_position(session: Session, *words: str) -> None:
    """Start from the stones given as COLOUR VERTEX pairs, with Black to move."""
    game = session.empty_game(session.game.width, session.game.height)
    game.set_up(*_black_and_white(words))
    session.start(game)


@command("gogui-setup")
def setup(session: Session, *words: str) -> None:
    stones = _black_and_white(words)
    _need_empty_board(session)
    session.game.set_up(*stones)


@command("gogui-setup_player")
def setup_player(session: Session, colour: Colour) -> None:
    if session.game.moves:
        raise GtpError("the player can only be set before the first move")
    session.game.set_up(to_move=colour)


def _black_and_white(words: Sequence[str]) -> tuple[list[str], list[str]]:
    stones: dict[str, Colour] = {vertex: colour for colour, vertex in parse_moves(words)}
    if len(stones) * 2 < len(words):
        raise GtpError("a vertex is given twice")
    black, white = ([vertex for vertex in stones if stones[vertex] == colour] for colour in Colour)
    return black, white


@command("loadsgf")
def loadsgf(session: Session, first: str, *rest: str) -> None:
    """GTP has no quoting, so all the words are the file's name, except for a number at the end."""
    words = [first, *rest]
    before_move = int(words.pop()) if rest and is_integer(rest[-1]) else None
    if before_move is not None and before_move < 1:
        raise BadSyntax
    komi = session.game.komi
    path = " ".join(words).strip('"')
    from goengine.records.reading import read_record

    with refusing_with("cannot load file"):
        if not os.path.isfile(path):  # Opening a pipe or a device could block for ever.
            raise GoError(f"{path} is not a file")
        record = read_record(Path(path))
        game = record.game(before_move, session.rules)
    if record.komi is None:
        game.komi = komi
    session.start(game)


@command("printsgf")
def printsgf(session: Session, *words: str) -> str | None:
    """Write the game to the file that the words name, or with none or "-" reply with it."""
    record = session.journal.sgf(session.game)
    name = " ".join(words).strip('"')
    if name in ("", "-"):
        return record.decode().strip()
    if os.path.isfile(name) and not name.lower().endswith(".sgf"):
        raise GtpError(f"cannot write {name}: it exists, and is not an SGF file")
    try:
        write_atomically(Path(name), record)
    except (OSError, ValueError) as error:
        raise GtpError(f"cannot write {name}: {getattr(error, 'strerror', 'it is not a file')}") from error
    return None


@command("list_stones")
def list_stones(session: Session, colour: Colour) -> str:
    return " ".join(session.game.stones(colour))


@command("showboard")
def showboard(session: Session) -> str:
    game = session.game
    prisoners = ", ".join(f"{colour.name.title()} {game.prisoners(colour)}" for colour in Colour)
    return f"\n{game}\n{game.to_move.name.title()} to move; komi {game.komi:g}; prisoners taken: {prisoners}"
