"""Features of a game's position, by vertex, for people to look at."""

from collections.abc import Sequence

import numpy as np

from goengine.board.game import Game, Move
from goengine.board.points import MAX_AREA, PASS, POINTS, Colour, reading_order, to_vertex
from goengine.board.position import fill_legality
from goengine.errors import GoError
from goengine.features.encoder import encode, new_encoder
from goengine.features.ladders import READER, is_captured
from goengine.features.liberties import find_liberties
from goengine.jit.memory import new_record


def planes_of(game: Game, names: Sequence[str], to_move: Colour | None = None) -> dict[str, list[str]]:
    """Return the vertices at which each named plane is 1."""
    position = game.position(to_move)
    grid = np.array(reading_order(game.width, game.height))
    legality = np.zeros(POINTS, np.uint8)
    bits = np.zeros(len(grid), np.int64)
    fill_legality(position, legality)
    encode(position, legality, grid, new_encoder(names, ()), bits, np.zeros(1, np.float32))
    return {name: [to_vertex(point) for point in grid[bits >> index & 1 == 1]] for index, name in enumerate(names)}


def liberties_of(game: Game, vertex: str) -> list[str]:
    """Return the liberties of the chain at a vertex."""
    if game.stone_at(vertex) is None:
        raise GoError(f"there is no stone at {vertex.upper()}")
    board = game.position().board
    found = np.zeros(MAX_AREA, np.int64)
    count = find_liberties(board, int(board.chain[game.point(vertex)]), found, MAX_AREA)
    return [to_vertex(point) for point in sorted(found[:count])]


def liberty_counts(game: Game) -> dict[str, int]:
    """Return the number of liberties of each stone's chain."""
    counts: dict[str, int] = {}
    for chain in game.chains():
        counts |= dict.fromkeys(chain, len(liberties_of(game, chain[0])))
    return counts


def read_ladder(game: Game, vertex: str) -> tuple[bool, list[Move]]:
    """Return whether the chain at a vertex is captured in a ladder, and the line that shows it.

    The defender moves first if the chain has one liberty, and otherwise the attacker.
    """
    liberties = len(liberties_of(game, vertex))
    defender = game.stone_at(vertex)
    assert defender is not None
    mover = defender if liberties == 1 else defender.opponent
    reader = new_record(READER)
    captured = is_captured(game.position().board, game.point(vertex), int(mover), PASS, reader)
    line = reader.line[: reader.length]
    return captured, [Move(mover.opponent if turn % 2 else mover, to_vertex(point)) for turn, point in enumerate(line)]


def vital_points(game: Game) -> list[str]:
    """Return the vital points of both players' nakade shapes."""
    found = {vertex for plane in planes_of(game, ("own_nakade", "enemy_nakade")).values() for vertex in plane}
    return [vertex for vertex in game.vertices() if vertex in found]
