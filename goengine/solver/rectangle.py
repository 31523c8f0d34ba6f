"""A rectangle of a board's points."""

from collections.abc import Iterable
from typing import NamedTuple

from goengine.board.game import Game
from goengine.board.points import STRIDE, coordinates, point_at, to_vertex, vertex_at
from goengine.errors import GoError


class Rectangle(NamedTuple):
    """Its first and last columns and rows, from 0."""

    left: int
    bottom: int
    right: int
    top: int

    @classmethod
    def around(cls, points: Iterable[int]) -> "Rectangle":
        columns = [point % STRIDE - 1 for point in points]
        rows = [point // STRIDE - 1 for point in points]
        return cls(min(columns), min(rows), max(columns), max(rows))

    @classmethod
    def parse(cls, text: str, game: Game) -> "Rectangle":
        """Read two opposite corners, such as "A1:H7"."""
        corners = [corner.strip() for corner in text.split(":")]
        if len(corners) != 2:
            raise GoError(f"a region is two opposite corners, such as A1:H7, not {text!r}")
        for corner in corners:
            coordinates(corner)  # "pass" is no corner
        return cls.around([game.point(corner) for corner in corners])

    @property
    def corners(self) -> tuple[str, str]:
        return vertex_at(self.left, self.bottom), vertex_at(self.right, self.top)

    @property
    def points(self) -> set[int]:
        return {point_at(x, y) for x in range(self.left, self.right + 1) for y in range(self.bottom, self.top + 1)}

    def widened(self, game: Game, margin: int, reach: int = 0) -> "Rectangle":
        """Add a margin, and go on to any edge of the board that is then within `reach`."""
        last_column = game.width - 1
        last_row = game.height - 1
        return Rectangle(
            self.left - margin if self.left - margin > reach else 0,
            self.bottom - margin if self.bottom - margin > reach else 0,
            self.right + margin if self.right + margin < last_column - reach else last_column,
            self.top + margin if self.top + margin < last_row - reach else last_row,
        )


def vertices_of(points: Iterable[int]) -> tuple[str, ...]:
    """Return the vertices of points, top row first and left to right."""
    return tuple(map(to_vertex, sorted(points, key=lambda point: (-(point // STRIDE), point))))
