"""A whole board in characters: wood, lines and stones in colour, or else plain ASCII."""

from collections.abc import Mapping
from typing import NamedTuple

from rich.text import Text

from goengine.board.game import Game, Move
from goengine.board.handicap import star_points
from goengine.board.points import COLUMNS, Colour, vertex_at

WOOD = "color(179)"
INK = {Colour.BLACK: "color(16)", Colour.WHITE: "color(231)"}
_LINES = "color(94)"
_LAST_MOVE = "bold color(160)"
_CURSOR = "on color(39)"
_CROSSINGS = ("└┴┘", "├┼┤", "┌┬┐")
_LEFT = 4  # characters before the first column of points
_TOP = 1  # lines above the top row


class Mark(NamedTuple):
    """One character that stands in place of a point or a stone."""

    plain: str
    coloured: str
    style: str  # in rich's words; on wood, unless it has a background of its own


def letter_mark(letter: str) -> Mark:
    return Mark(letter, letter, "bold color(231) on color(28)")


def drawn_size(game: Game) -> tuple[int, int]:
    """Return the width and the height of a drawing, in characters."""
    return 2 * (_LEFT + game.width) - 1, 2 * _TOP + game.height


def vertex_under(game: Game, x: int, y: int) -> str | None:
    """Return the vertex at a character of the drawing, counted from its top left. A point has two characters."""
    column = (x - _LEFT) // 2
    row = game.height - 1 - (y - _TOP)
    return vertex_at(column, row) if 0 <= column < game.width and 0 <= row < game.height else None


def draw_board(game: Game, coloured: bool, marks: Mapping[str, Mark] | None = None, cursor: str | None = None) -> Text:
    """Draw the board with its coordinates all round, and the last move in brackets."""
    shown = _stones_and_stars(game) | dict(marks or {})
    last = game.history[-1].vertex if game.history and isinstance(game.history[-1], Move) else None
    letters = Text(" " * _LEFT + " ".join(COLUMNS[: game.width]), "dim" if coloured else "")
    lines = [letters]
    for row in reversed(range(game.height)):
        vertices = [vertex_at(column, row) for column in range(game.width)]
        gaps = [" ", *("─" if coloured else " " for _ in vertices[1:]), " "]
        if last in vertices:
            gaps[vertices.index(last) : vertices.index(last) + 2] = "()"
        wood = Text(style=f"{_LINES} on {WOOD}")
        for column, vertex in enumerate(vertices):
            mark = shown.get(vertex) or Mark(".", _crossing(game, column, row), "")
            wood.append(gaps[column], _LAST_MOVE if gaps[column] in "()" else "")
            wood.append(mark.coloured if coloured else mark.plain, f"{mark.style} {_CURSOR * (vertex == cursor)}")
        wood.append(gaps[-1], _LAST_MOVE)
        line = Text.assemble((f"{row + 1:2} ", "dim"), wood, (f" {row + 1}", "dim"))
        lines.append(line if coloured else Text(line.plain))
    return Text("\n", no_wrap=True).join([*lines, letters])


def _stones_and_stars(game: Game) -> dict[str, Mark]:
    stars = star_points(game.width, game.height)
    if len(stars) == 9 and min(game.width, game.height) < 15:
        stars = [*stars[:4], stars[-1]]
    marks = dict.fromkeys(stars, Mark("+", "╋", ""))
    for colour, letter in zip(Colour, "XO", strict=True):
        marks |= dict.fromkeys(game.stones(colour), Mark(letter, "●", INK[colour]))
    return marks


def _crossing(game: Game, column: int, row: int) -> str:
    return _CROSSINGS[(row > 0) + (row == game.height - 1)][(column > 0) + (column == game.width - 1)]
