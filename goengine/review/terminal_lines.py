"""The parts of a terminal's review that show lines on a board: a lesson, a position in depth, and a tried line."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from goengine.review import wording
from goengine.review.diagram import INK, DiagramMark, draw_board, named_stones, number_line
from goengine.review.layout import is_coloured, show_beside, show_figures, table
from goengine.review.moves import ReviewedMove, Snapshot, Try
from goengine.review.places import gap

_LEAST_LINE = 3  # moves that are drawn wherever they are
_LOCAL = 4  # lines; a later move that is farther from all the others starts another subject


def show_lines(console: Console, move: ReviewedMove) -> None:
    """Draw a mistake with its punishment, and the better line."""
    game = move.before.game
    named = named_stones(game, move.named)
    figures = []
    for title, line, searched in (
        (f"What {move.vertex} allows", (move.vertex, *move.punishment), move.after),
        (f"Better: {move.best}", move.better_line, move.before),
    ):
        local = _local_part(line, [vertex for vertex in line if vertex in move.reason.replace(",", " ").split()])
        marks, notes = number_line(game, move.colour, local)
        board = draw_board(game, is_coloured(console), named | marks, around=[*marks, *named])
        words = [f"{move.colour.name.title()} plays 1.", *notes, f"Lead: {wording.lead(searched.score_lead)}."]
        if named:
            words.append(f"The stones named are {'on blue' if is_coloured(console) else 'in small letters'}.")
        figures.append((board, Text.assemble((title, "bold"), "\n" + " ".join(words))))
    show_figures(console, figures)


def _local_part(line: Sequence[str], named: Sequence[str]) -> Sequence[str]:
    """Return a line as far as it stays with its subject, and at least as far as the moves that its reason names."""
    least = max([_LEAST_LINE, *(line.index(vertex) + 1 for vertex in named)])
    leaves = (index for index in range(least, len(line)) if gap(line[index], line[:index]) > _LOCAL)
    return line[: next(leaves, len(line))]


def show_position(console: Console, snapshot: Snapshot, move: ReviewedMove | None) -> None:
    """Show the best moves of a position, each by its own search, and the move that was played."""
    letters = dict(zip(snapshot.alternatives, "ABCDE", strict=False))
    marks = {vertex: DiagramMark(letter, letter, "bold color(231) on color(28)") for vertex, letter in letters.items()}
    words = Text(f"{snapshot.colour.name.title()} to play. {wording.standing(snapshot)}.")
    choices = dict(snapshot.alternatives)
    if move:
        marks[move.vertex] = DiagramMark("#", "●", f"{INK[move.colour]} on color(196)")
        letters[move.vertex] = "#"
        choices[move.vertex] = move.after
        where = "" if move.vertex == "pass" else ", on red" if is_coloured(console) else ", at #"
        words += Text.assemble("\n\n", (wording.move_name(move), "bold"), f"{where}\n{wording.verdict(move)}")
    show_beside(console, draw_board(snapshot.game, is_coloured(console), marks), words)
    rows = [["", "Move", "Black's chances", "Lead", "Visits", "Then"]]
    for vertex, after in choices.items():
        figures = [f"{after.winrate:.0%}", wording.lead(after.score_lead), str(after.search.visits)]
        rows.append([letters[vertex], vertex, *figures, wording.line(after.line)])
    console.print()
    console.print(table(rows, "llrrrl"))
    if move and move.cause:
        show_lines(console, move)


def show_try(console: Console, tried: Try) -> None:
    """Draw a tried line and what follows it, and set its figures beside the game's move and the best one."""
    before = tried.before
    marks, notes = number_line(before.game, before.colour, _local_part(tried.line + tried.pv, tried.line))
    board = draw_board(before.game, is_coloured(console), marks, around=marks)
    words = Text.assemble((wording.try_title(tried), "bold"), f"\n{wording.try_verdict(tried)}\n{' '.join(notes)}")
    show_beside(console, board, words)
    choices = [("Tried", tried.line, tried.after, tried.points_lost, tried.pv)]
    if move := tried.played:
        choices.append(("Game", (move.vertex,), move.after, move.points_lost, move.punishment))
    best = move.better_line if move else before.line
    choices.append(("Best", best[:1], before, 0.0, best[1:]))
    rows = [["", "Move", "Lost", "Lead", "Black's chances", "Then"]]
    for label, line, snapshot, lost, pv in choices:
        figures = [f"{lost:.1f}", wording.lead(snapshot.score_lead), f"{snapshot.winrate:.0%}"]
        rows.append([label, " ".join(line[:2]) + " ..." * (len(line) > 2), *figures, wording.line(pv)])
    console.print()
    console.print(table(rows, "llrrrl"))
