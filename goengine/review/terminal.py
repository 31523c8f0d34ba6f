"""A review, or a count, for a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.scoring import Count
from goengine.review import remarks, wording
from goengine.review.diagram import GRAPH_LABEL, INK, DiagramMark, draw_board, draw_graph
from goengine.review.layout import is_coloured, show_heading, show_paragraph, table
from goengine.review.ranks import rank_sentences
from goengine.review.request import spans_of
from goengine.review.review import Review
from goengine.review.terminal_lines import show_lines, show_position, show_try

REUSED = "This game was searched before; --again searches it anew."


def show_review(console: Console, review: Review) -> None:
    console.print(Text(wording.title(review), "bold"))
    console.print(Text(f"{review.source}: {wording.facts(review)}"))
    console.print(Text(f"Reviewed with {review.evaluator}. {wording.coverage(review.record, review.numbers())}"))
    show_notes(console, review.notes + [REUSED] * review.is_reused)
    singles = review.singles()
    if len(review.moves) > len(singles):
        console.print()
        _show_overview(console, review)
        _show_lessons(console, review)
    positions = [(move.before, move) for move in singles] if review.moves else [(review.start, None)]
    tried = {each.before for each in review.tries}
    for snapshot, move in positions:
        if snapshot not in tried:
            console.print()
            show_position(console, snapshot, move)
    for each in review.tries:
        console.print()
        show_try(console, each)
    for finding in remarks.findings(review):
        console.print()
        show_paragraph(console, finding.text)


def show_notes(console: Console, notes: Iterable[str]) -> None:
    for note in notes:
        console.print(Text(note, "dim"))


def show_count(console: Console, game: Game, count: Count) -> None:
    marks: dict[str, DiagramMark] = {}
    for colour, territory in ((Colour.BLACK, count.black_territory), (Colour.WHITE, count.white_territory)):
        marks |= dict.fromkeys(territory, DiagramMark(colour.letter.lower(), "▪", INK[colour]))
    dead = {colour: [stone for stone in game.stones(colour) if stone in count.dead] for colour in Colour}
    for colour, stones in dead.items():
        marks |= dict.fromkeys(stones, DiagramMark("xo"[colour - 1], "x", f"bold {INK[colour]} on color(167)"))
    console.print(draw_board(game, is_coloured(console), marks))
    key = "▪ territory, x dead stone" if is_coloured(console) else "b, w: territory; x, o: dead stones"
    console.print(Text(key + "\n", "dim"))
    rows = [["", "Territory", "Living stones", "Prisoners"]]
    for colour, territory in ((Colour.BLACK, count.black_territory), (Colour.WHITE, count.white_territory)):
        alive = len(game.stones(colour)) - len(dead[colour])
        prisoners = game.prisoners(colour) + len(dead[colour.opponent])
        rows.append([colour.name.title(), str(len(territory)), str(alive), str(prisoners)])
    console.print(table(rows, "lrrr"))
    console.print()
    for colour, stones in dead.items():
        console.print(Text(f"Dead {colour.name.lower()} stones: {' '.join(stones) or 'none'}"))
    if count.seki:
        console.print(Text("In seki: " + " ".join(vertex for vertex in game.vertices() if vertex in count.seki)))
    console.print(Text(f"Result: {count.result}", "bold"))


def _show_overview(console: Console, review: Review) -> None:
    key_moves = review.key_moves()
    width = max(10, min(console.width, 120) - GRAPH_LABEL - 1)
    for first, last in spans_of(move.number for move in review.moves):
        if first < last:
            after = [move.after for move in review.moves if first <= move.number <= last]
            leads = [each.score_lead for each in after]
            winrates = [each.winrate for each in after]
            marked = [move.number for move in key_moves if first <= move.number <= last]
            console.print(draw_graph(first, leads, winrates, marked, width, is_coloured(console)))
            console.print()
    console.print(table(wording.player_table(review), "lrrrrr"))
    if sentences := rank_sentences(review):
        console.print(Text("\n".join(["", *sentences])))
    if turning_point := wording.turning_point(review):
        show_heading(console, turning_point)


def _show_lessons(console: Console, review: Review) -> None:
    lessons = review.lessons()
    if not lessons:
        console.print(Text("\nNo clear mistake was found."))
    for index, lesson in enumerate(lessons, 1):
        show_heading(console, f"Lesson {index}: {remarks.lesson_title(lesson, review)}")
        show_paragraph(console, remarks.lesson_text(lesson))
        show_lines(console, lesson.move)
    if others := [lesson for lesson in review.key_lessons() if lesson not in lessons]:
        show_heading(console, "The other key mistakes")
    for lesson in others:
        show_paragraph(console, remarks.lesson_title(lesson, review))
        show_paragraph(console, remarks.lesson_text(lesson), indent=4)
