"""A problem's solution on the terminal: what was assumed, the answer, and numbered diagrams."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from goengine.board.game import Game
from goengine.board.points import COLUMNS, Colour, coordinates, vertex_at
from goengine.solver import wording
from goengine.solver.solution import Solution, Variation
from goengine.terminal.board import INK, WOOD

_STONES = {Colour.BLACK: "X", Colour.WHITE: "O"}


def show_solution(
    console: Console, title: str, game: Game, solution: Solution, notes: Sequence[str], tried: int
) -> None:
    """`tried` is the number of moves that the user gave."""

    def say(text: str, style: str = "") -> None:
        console.print(Text(text, style))

    mover = solution.best.first
    role = "defends" if mover == solution.defender else "attacks"
    console.print(Text(title, "bold"), soft_wrap=True)
    say(f"{mover.name.title()} moves, and {role} {wording.group(solution)}, in {':'.join(solution.region)}.")
    for note in notes:
        say(note)
    console.line()
    say(wording.answer(solution), "bold")
    say(wording.certainty(solution))
    console.line()
    console.print(diagram(game, solution, solution.best, console.color_system is not None))
    legend = "x, o: the stones at stake."
    say(f"{legend} The proof does not play on points marked -." if solution.enclosure else legend, "dim")
    if solution.line:
        say(f"Main line: {wording.moves(solution.best)}")
    say(wording.otherwise(solution))
    if solution.tried:
        console.line()
        say(wording.attempt(solution, solution.tried, tried), "bold")
        console.line()
        console.print(diagram(game, solution, solution.tried, console.color_system is not None))


def diagram(game: Game, solution: Solution, variation: Variation, coloured: bool) -> Text:
    """Draw the region with a line's moves numbered. A move on a point that was taken is listed under it."""
    cells = {vertex: (_STONES[colour], colour) for colour in Colour for vertex in game.stones(colour)}
    cells |= dict.fromkeys(solution.target, (_STONES[solution.defender].lower(), solution.defender))
    elsewhere = []
    for number, (player, vertex) in enumerate(variation.moves, 1):
        if vertex == "pass" or vertex in cells:
            elsewhere.append(f"{number} passes" if vertex == "pass" else f"{number} at {vertex}")
        else:
            cells[vertex] = str(number), player

    shown = [coordinates(vertex) for vertex in (*solution.region, *variation.line) if vertex != "pass"]
    columns, rows = (range(min(axis), max(axis) + 1) for axis in zip(*shown, strict=True))
    lines = []
    for row in reversed(rows):
        line = Text(f"{row + 1:2} ")
        for vertex in (vertex_at(column, row) for column in columns):
            is_open = not solution.enclosure or vertex in solution.enclosure
            mark, colour = cells.get(vertex, ("." if is_open else "-", None))
            style = f"bold {INK[colour]} on {WOOD}" if colour else f"color(94) on {WOOD}"
            line.append(f"{mark:>2} ", style if coloured else "")
        if not coloured:
            line.rstrip()
        lines.append(line)
    lines.append(Text("   " + " ".join(f"{COLUMNS[column]:>2}" for column in columns)))
    if elsewhere:
        lines.append(Text(", ".join(elsewhere)))
    return Text("\n").join(lines)
