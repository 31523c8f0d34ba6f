"""Where handicap stones go, and how to tell them among a game's moves."""

from collections.abc import Iterable
from itertools import chain, pairwise

from goengine.board.points import Colour, coordinates, vertex_at
from goengine.errors import GoError


def opening_stones(moves: Iterable[tuple[Colour, str]]) -> list[int]:
    """Return the numbers, from 1, of the stones that Black plays before White's first. Two or more are a handicap.

    White may pass between them. If White then moves twice running, somebody is entering a position, and there are none.
    """
    numbers = []
    for number, ((colour, vertex), (next_colour, _)) in enumerate(pairwise(chain(moves, [(Colour.BLACK, "pass")])), 1):
        if colour == next_colour == Colour.WHITE:
            return []
        if vertex == "pass":
            continue
        if colour == Colour.WHITE:
            break
        numbers.append(number)
    return numbers


def max_fixed_handicap(width: int, height: int) -> int:
    if min(width, height) < 7:
        return 0
    return 9 if width % 2 and height % 2 and min(width, height) > 7 else 4


def fixed_handicap(count: int, width: int, height: int) -> list[str]:
    """Return the vertices that GTP prescribes for a fixed handicap."""
    if not 2 <= count <= max_fixed_handicap(width, height):
        raise GoError(f"a {width}x{height} board has no fixed handicap of {count} stones")
    left, bottom = (3 if size >= 13 else 2 for size in (width, height))
    right = width - 1 - left
    top = height - 1 - bottom
    middle = width // 2
    centre = height // 2
    corners = [(left, bottom), (right, top), (left, top), (right, bottom)]
    sides = [(left, centre), (right, centre), (middle, bottom), (middle, top)]
    places = corners[:count] if count <= 4 else (corners + sides)[: count // 2 * 2] + [(middle, centre)] * (count % 2)
    return [vertex_at(*place) for place in places]


def star_points(width: int, height: int) -> list[str]:
    most = max_fixed_handicap(width, height)
    return fixed_handicap(most, width, height) if most else []


def free_handicap(count: int, width: int, height: int) -> list[str]:
    """Choose vertices for any handicap: the fixed ones, then those with the most room around them."""
    if not 2 <= count < width * height:
        raise GoError(f"a {width}x{height} board cannot take a handicap of {count} stones")
    fixed = min(count, max_fixed_handicap(width, height))
    chosen = fixed_handicap(fixed, width, height) if fixed else []
    # The edge counts as a stone a little farther off than it is, so the third line fills before the second.
    room = {
        (x, y): (1.5 * min(x, y, width - 1 - x, height - 1 - y) + 0.5) ** 2 for x in range(width) for y in range(height)
    }
    for index in range(count):
        if index == len(chosen):
            chosen.append(vertex_at(*max(room, key=room.__getitem__)))
        column, row = coordinates(chosen[index])
        del room[column, row]
        room = {(x, y): min(value, (x - column) ** 2 + (y - row) ** 2) for (x, y), value in room.items()}
    return chosen
