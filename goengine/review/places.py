"""Where vertices lie: distances, neighbours, clusters, and the names of a board's parts."""

from collections.abc import Collection, Iterable
from functools import cache

from goengine.board.game import Game
from goengine.board.points import MAX_SIZE, coordinates

_AREAS = (
    ("in the lower left", "on the lower side", "in the lower right"),
    ("on the left side", "in the centre", "on the right side"),
    ("in the upper left", "on the upper side", "in the upper right"),
)
_coordinates = cache(coordinates)


def _offsets(one: str, other: str) -> tuple[int, int]:
    if "pass" in (one, other):
        return MAX_SIZE, MAX_SIZE
    column, row = _coordinates(one)
    other_column, other_row = _coordinates(other)
    return abs(column - other_column), abs(row - other_row)


def distance(one: str, other: str) -> int:
    """Return how many lines lie between two vertices, a diagonal step counting as one. A pass is far from all."""
    return max(_offsets(one, other))


def gap(vertex: str, others: Iterable[str]) -> int:
    """Return the distance to the nearest of some vertices."""
    return min((distance(vertex, other) for other in others), default=MAX_SIZE)


def touch(some: Iterable[str], others: Collection[str]) -> bool:
    """Return whether any two of the vertices are neighbours along a line."""
    return any(sum(_offsets(one, other)) == 1 for one in some for other in others)


def around(game: Game, vertices: Collection[str], reach: int) -> list[str]:
    return [vertex for vertex in game.vertices() if gap(vertex, vertices) <= reach]


def clusters(vertices: Iterable[str], reach: int = 0) -> list[list[str]]:
    """Return the sets of vertices that are linked by steps of at most `reach`, or with 0 along the lines."""
    left = list(vertices)
    found = []
    while left:
        cluster = [left.pop(0)]
        for member in cluster:
            linked = [each for each in left if distance(each, member) <= reach or touch([each], [member])]
            cluster += linked
            left = [each for each in left if each not in linked]
        found.append(cluster)
    return found


def middle(vertices: Collection[str]) -> str:
    """Return the vertex that is nearest to all the others."""
    return min(vertices, key=lambda vertex: sum(sum(_offsets(vertex, other)) for other in vertices))


def area_name(game: Game, vertex: str) -> str:
    """Return the ninth of the board that holds a vertex, such as "in the upper left"."""
    column, row = _coordinates(vertex)
    return _AREAS[int(3 * (row + 0.5) / game.height)][int(3 * (column + 0.5) / game.width)]
