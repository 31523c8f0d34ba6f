"""Colours, points and vertices.

A point is an index into the board's arrays; a vertex is its name, such as "D4". Kernels use points, and everything
from `Game` upwards uses vertices. Every board lies in the same frame, with A1 at the same point and edge all round.
"""

import re
from enum import IntEnum
from numbers import Number

from goengine.errors import GoError

MIN_SIZE = 2
MAX_SIZE = 25
MAX_AREA = MAX_SIZE * MAX_SIZE
STRIDE = MAX_SIZE + 1  # One column of edge serves as the right of one row and the left of the next.
POINTS = (MAX_SIZE + 2) * STRIDE + 2
PASS = 0  # A point on the edge, so it also stands for "no point".

SYMMETRIES = 8  # of a square board

EMPTY, BLACK, WHITE, EDGE = range(4)

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
_VERTEX = re.compile(r"([A-HJ-Z])([1-9][0-9]?)", re.IGNORECASE | re.ASCII)


class Colour(IntEnum):
    """A player. It prints as "black" or "white", and equals each name that `parse` takes for it."""

    BLACK = BLACK
    WHITE = WHITE

    @classmethod
    def parse(cls, name: "str | int") -> "Colour":
        """Accept a colour, or "b", "black", "w" or "white" in any case."""
        for colour in cls:
            if isinstance(name, str | Number) and colour == name:
                return colour
        raise GoError(f"{name!r} is not a colour")

    def __eq__(self, other: object) -> bool:
        return other.upper() in (self.letter, self.name) if isinstance(other, str) else int(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other if isinstance(other, str) else int(self) != other

    def __hash__(self) -> int:
        return int(self)

    def __str__(self) -> str:
        return self.name.lower()

    @property
    def opponent(self) -> "Colour":
        return Colour(BLACK + WHITE - self)

    @property
    def letter(self) -> str:
        return self.name[0]

    @property
    def sign(self) -> int:
        """What turns a value from Black's view into this player's."""
        return 1 if self == BLACK else -1

    def view(self, winrate: float) -> float:
        """Turn Black's win rate into this player's, or this player's into Black's."""
        return winrate if self == BLACK else 1 - winrate


def point_at(column: int, row: int) -> int:
    """Return the point in a column and a row, both from 0. Row 0 is the bottom."""
    return (row + 1) * STRIDE + column + 1


def vertex_at(column: int, row: int) -> str:
    """Return the vertex in a column and a row, both from 0. Row 0 is the bottom."""
    return f"{COLUMNS[column]}{row + 1}"


def coordinates(vertex: str) -> tuple[int, int]:
    """Return the column and row of a vertex other than "pass"."""
    match = _VERTEX.fullmatch(vertex)
    if not match:
        raise GoError(f"{vertex!r} is not a vertex")
    return COLUMNS.index(match[1].upper()), int(match[2]) - 1


def to_vertex(point: int) -> str:
    row, column = divmod(int(point), STRIDE)
    return "pass" if point == PASS else vertex_at(column - 1, row - 1)


def to_point(vertex: str, width: int, height: int) -> int:
    """Return the point of a vertex in any case. Raise GoError if the board has no such vertex."""
    if vertex.lower() == "pass":
        return PASS
    column, row = coordinates(vertex)
    if column >= width or row >= height:
        raise GoError(f"{vertex.upper()} is off the {width}x{height} board")
    return point_at(column, row)


def reading_order(width: int, height: int) -> list[int]:
    """Return a board's points as protocols and networks list them: top row first, left to right."""
    return [point_at(column, row) for row in reversed(range(height)) for column in range(width)]
