"""Boards and graphs in characters. In colour they use a few symbols; plain, they are ASCII."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from rich.text import Text

from goengine.board.game import Game
from goengine.board.handicap import star_points
from goengine.board.points import COLUMNS, Colour, coordinates, vertex_at
from goengine.review.lines import play_line

WOOD = "color(179)"
INK = {Colour.BLACK: "color(16)", Colour.WHITE: "color(231)"}
_MARGIN = 3  # lines shown around the points of interest
_MOST_NUMBER = 9  # A point has room for one digit.
_LEAST_SPAN = 8  # lines shown from an edge
_GRAPH_ROWS = 4  # on each side of zero
GRAPH_LABEL = 7  # columns


class DiagramMark(NamedTuple):
    plain: str
    coloured: str
    style: str


def draw_board(game: Game, coloured: bool, marks: Mapping[str, DiagramMark], around: Iterable[str] = ()) -> Text:
    """Draw the board, or on a large one only the part `around` some vertices."""
    places = [coordinates(vertex) for vertex in around if vertex != "pass"]
    columns, rows = (
        _span([place[axis] for place in places], side) for axis, side in enumerate((game.width, game.height))
    )
    stars = star_points(game.width, game.height) if min(game.width, game.height) > 9 else []
    text = Text(no_wrap=True)
    for row in reversed(rows):
        text.append(f"{row + 1:2} ", "dim")
        text.append(" " if coloured else "", f"on {WOOD}")
        for column in columns:
            vertex = vertex_at(column, row)
            if colour := game.stone_at(vertex):
                mark = DiagramMark("XO"[colour - 1], "●", INK[colour])
            else:
                mark = DiagramMark("+", "+", "color(94)") if vertex in stars else DiagramMark(".", "·", "color(94)")
            mark = marks.get(vertex, mark)
            style = mark.style if " on " in mark.style else f"{mark.style} on {WOOD}"
            text.append(mark.coloured if coloured else mark.plain, style)
            text.append(" ", f"on {WOOD}")
        text.append("\n")
    text.append(" " * (3 + coloured) + " ".join(COLUMNS[column] for column in columns), "dim")
    return text


def number_line(game: Game, colour: Colour, line: Sequence[str]) -> tuple[dict[str, DiagramMark], list[str]]:
    """Return a line's moves as numbered stones, and notes on its captures and on the moves that cannot be drawn."""
    marks: dict[str, DiagramMark] = {}
    notes = []
    for number, step in enumerate(play_line(game, colour, line[:_MOST_NUMBER]), 1):
        if step.vertex == "pass":
            notes.append(f"{number} passes.")
        elif step.vertex in marks or game.stone_at(step.vertex):
            notes.append(f"{number} at {marks[step.vertex].plain if step.vertex in marks else step.vertex}.")
        else:
            style = f"bold {INK[step.colour.opponent]} on {INK[step.colour]}"
            marks[step.vertex] = DiagramMark(str(number), str(number), style)
        if step.taken:
            stones = step.taken[0] if len(step.taken) == 1 else f"{len(step.taken)} stones"
            notes.append(f"{number} {'gives up' if step.vertex in step.taken else 'captures'} {stones}.")
    return marks, notes


def named_stones(game: Game, vertices: Iterable[str]) -> dict[str, DiagramMark]:
    """Return marks that set off the stones among some vertices."""
    return {
        vertex: DiagramMark("xo"[colour - 1], "●", f"{INK[colour]} on color(74)")
        for vertex in vertices
        if (colour := game.stone_at(vertex))
    }


def _span(indices: list[int], side: int) -> range:
    if not indices or side <= _LEAST_SPAN + 3:
        return range(side)
    low = min(min(indices) - _MARGIN, side - _LEAST_SPAN)
    high = max(max(indices) + _MARGIN, _LEAST_SPAN - 1)
    # An edge that is only just out of sight would make the third line look like the first.
    return range(0 if low <= 2 else low, side if high >= side - 3 else high + 1)


def draw_graph(
    first: int, leads: Sequence[float], winrates: Sequence[float], marked: Iterable[int], width: int, coloured: bool
) -> Text:
    """Draw Black's lead and win rate after each move from number `first`, and point at the `marked` moves."""
    count = len(leads)
    width = width if count > width else count * min(3, width // count)
    samples = [max(column * count // width, (column + 1) * count // width - 1) for column in range(width)]
    step = max(1, ceil(sorted(map(abs, leads))[int(0.9 * (count - 1))] / _GRAPH_ROWS))
    text = Text(no_wrap=True)
    for row in (*range(_GRAPH_ROWS, 0, -1), 0, *range(-1, -_GRAPH_ROWS - 1, -1)):
        if row == 0:
            axis = ["─" if coloured else "-"] * width
            for number in marked:
                axis[min(width - 1, (number - first) * width // count)] = "!"
            line = Text(f"{'even':>6} " + "".join(axis))
            line.highlight_words(["!"], "bold red")
            text.append_text(line + "\n")
            continue
        heights = [min(1, max(0, leads[index] / step * (1 if row > 0 else -1) - abs(row) + 1)) for index in samples]
        if any(heights) or abs(row) == 1:
            bars = (" ▁▂▃▄▅▆▇█" if row > 0 else " ▔▀▀█") if coloured else " .#" if row > 0 else " '#"
            text.append(f"{'B' if row > 0 else 'W'}+{abs(row) * step}".rjust(6) + " ", "dim")
            text.append(
                "".join(bars[round(height * (len(bars) - 1))] for height in heights), "blue" if row > 0 else "yellow"
            )
            text.append("\n")

    levels = "▁▂▃▄▅▆▇█" if coloured else "0123456789"
    text.append("chance ", "dim")
    text.append("".join(levels[min(len(levels) - 1, int(winrates[index] * len(levels)))] for index in samples), "cyan")
    ruler = ""
    interval = next(size for size in (1, 5, 10, 20, 50, 100, 500, 5000) if size * width >= 6 * count)
    for number in range(first, first + count):
        column = (number - first) * width // count
        if number % interval == 0 and column + len(str(number)) <= width:
            ruler = ruler.ljust(column) + str(number)
    text.append(f"\n  move {ruler}", "dim")
    return text
