"""A review, or a count, for a terminal. Everything is passed to rich as Text, so that no name is taken for markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.scoring import Count
from goengine.review import wording
from goengine.review.diagram import GRAPH_LABEL, INK, Mark, draw_board, draw_graph
from goengine.review.request import spans_of
from goengine.review.review import Review, ReviewedMove, Snapshot, Try, largest_swing, worst_first

BOARDS = 3
CANDIDATES = 5
_LEAST_TEXT_WIDTH = 28


def show_review(console: Console, review: Review) -> None:
    console.print(Text(wording.title(review), "bold"))
    console.print(Text(f"{review.source}: {wording.facts(review)}"))
    coverage = wording.coverage(review.record, review.numbers())
    console.print(Text(f"Reviewed with {review.evaluator}. {coverage}"))
    show_notes(console, [note for note in review.notes if note != coverage])
    singles = review.moves if len(review.moves) == 1 else review.singles()
    if len(review.moves) > len(singles):
        console.print()
        _show_game(console, review)
    positions = [(move.before, move) for move in singles] if review.moves else [(review.start, None)]
    tried = {each.before for each in review.tries}
    for snapshot, move in positions:
        if snapshot not in tried:
            console.print()
            _show_position(console, snapshot, move)
    for each in review.tries:
        console.print()
        _show_try(console, each)


def show_notes(console: Console, notes: Iterable[str]) -> None:
    for note in notes:
        console.print(Text(note, "dim"))


def show_count(console: Console, game: Game, count: Count) -> None:
    marks: dict[str, Mark] = {}
    for colour, territory in ((Colour.BLACK, count.black_territory), (Colour.WHITE, count.white_territory)):
        marks |= dict.fromkeys(territory, Mark(colour.letter.lower(), "▪", INK[colour]))
    dead = {colour: [stone for stone in game.stones(colour) if stone in count.dead] for colour in Colour}
    for colour, stones in dead.items():
        marks |= dict.fromkeys(stones, Mark("xo"[colour - 1], "x", f"bold {INK[colour]} on color(167)"))
    console.print(draw_board(game, _coloured(console), marks))
    key = "▪ territory, x dead stone" if _coloured(console) else "b, w: territory; x, o: dead stones"
    console.print(Text(key + "\n", "dim"))
    rows = [["", "Territory", "Living stones", "Prisoners"]]
    for colour, territory in ((Colour.BLACK, count.black_territory), (Colour.WHITE, count.white_territory)):
        alive = len(game.stones(colour)) - len(dead[colour])
        prisoners = game.prisoners(colour) + len(dead[colour.opponent])
        rows.append([colour.name.title(), str(len(territory)), str(alive), str(prisoners)])
    console.print(_table(rows, "lrrr"))
    console.print()
    for colour, stones in dead.items():
        console.print(Text(f"Dead {colour.name.lower()} stones: {' '.join(stones) or 'none'}"))
    if count.seki:
        console.print(Text("In seki: " + " ".join(vertex for vertex in game.vertices() if vertex in count.seki)))
    console.print(Text(f"Result: {count.result}", "bold"))


def _show_game(console: Console, review: Review) -> None:
    key_moves = review.key_moves()
    width = max(10, min(console.width, 120) - GRAPH_LABEL - 1)
    for first, last in spans_of(move.number for move in review.moves):
        if first < last:
            after = [move.after for move in review.moves if first <= move.number <= last]
            leads, winrates = [each.score_lead for each in after], [each.winrate for each in after]
            marked = [move.number for move in key_moves if first <= move.number <= last]
            console.print(draw_graph(first, leads, winrates, marked, width, _coloured(console)))
            console.print()
    console.print(_table(wording.player_table(review), "lrrrrr"))
    console.print()
    if not key_moves:
        console.print(Text("No clear mistake was found."))
        return
    rows = [["Move", "Played", "Best", "Lost", "Black's chances", "Why"]]
    for move in key_moves:
        chances = f"{move.before.winrate:.0%} to {move.after.winrate:.0%}"
        played = f"{move.colour.letter} {move.vertex}"
        lost = "win rate" if move.loses_only_winrate else f"{move.points_lost:.1f}"
        rows.append([str(move.number), played, move.best, lost, chances, move.reason])
    console.print(_table(rows, "rllrrl"))
    turning_point = review.turning_point()
    if turning_point:
        console.print(Text("\n" + wording.turning_point(review), "bold"))
    ranked = filter(None, (turning_point, largest_swing(key_moves), *worst_first(key_moves)))
    shown = list(dict.fromkeys(ranked))[:BOARDS]
    for move in sorted(shown, key=lambda move: move.number):
        marks = _played(move) | {move.best: _letter("A")}
        board = draw_board(move.before.game, _coloured(console), marks, around=(move.vertex, move.best))
        line = f"A is {move.best}. The line: {' '.join(move.pv[: wording.LINE_LENGTH])}"
        console.print()
        _side_by_side(console, board, _describe(console, move) + "\n\n" + line)


def _show_position(console: Console, snapshot: Snapshot, move: ReviewedMove | None) -> None:
    candidates = dict(zip("ABCDE", snapshot.search.candidates[:CANDIDATES], strict=False))
    marks = {candidate.vertex: _letter(letter) for letter, candidate in candidates.items()}
    words = Text(f"{snapshot.colour.name.title()} to play. {wording.standing(snapshot)}.")
    if move:
        marks |= _played(move)
        words += Text("\n\n") + _describe(console, move)
    _side_by_side(console, draw_board(snapshot.game, _coloured(console), marks), words)
    rows = [["", "Move", f"{snapshot.colour.name.title()} wins", "Lead", "Visits", "Line"]]
    for letter, candidate in candidates.items():
        values = [f"{candidate.winrate:.0%}", wording.lead(snapshot.colour.sign * candidate.score_lead)]
        label = "#" if move and move.vertex == candidate.vertex else letter
        rows.append(
            [label, candidate.vertex, *values, str(candidate.visits), " ".join(candidate.pv[: wording.LINE_LENGTH])]
        )
    console.print()
    console.print(_table(rows, "llrrrl"))
    if move:
        console.print(Text(f"\nAfter {move.vertex}: {' '.join(move.after.search.best.pv[: wording.LINE_LENGTH])}"))


def _show_try(console: Console, tried: Try) -> None:
    """Draw the line's first nine moves by number, and set its figures beside the game's move and the best one."""
    marks: dict[str, Mark] = {}
    repeats = []
    for number, step in enumerate(tried.steps[:9], 1):
        if step.vertex == "pass" or step.vertex in marks or tried.before.game.stone_at(step.vertex):
            place = marks[step.vertex].plain if step.vertex in marks else step.vertex
            repeats.append(f"{number} passes." if place == "pass" else f"{number} at {place}.")
        else:
            marks[step.vertex] = Mark(
                str(number), str(number), f"bold {INK[step.colour.opponent]} on {INK[step.colour]}"
            )
    board = draw_board(tried.before.game, _coloured(console), marks, around=tried.line)
    words = Text.assemble((wording.try_title(tried), "bold"), f"\n{wording.try_verdict(tried)}\n{' '.join(repeats)}")
    _side_by_side(console, board, words)
    best = tried.before.search.best
    choices = [("Tried", tried.line, tried.after, tried.points_lost, tried.pv)]
    if move := tried.played:
        choices.append(("Game", (move.vertex,), move.after, move.points_lost, move.after.search.best.pv))
    choices.append(("Best", (best.vertex,), tried.before, 0.0, best.pv[1:]))
    rows = [["", "Move", "Lost", "Lead", "Black's chances", "Then"]]
    for label, line, snapshot, lost, pv in choices:
        figures = [f"{lost:.1f}", wording.lead(snapshot.score_lead), f"{snapshot.winrate:.0%}"]
        rows.append(
            [label, " ".join(line[:2]) + " ..." * (len(line) > 2), *figures, " ".join(pv[: wording.LINE_LENGTH])]
        )
    console.print()
    console.print(_table(rows, "llrrrl"))


def _describe(console: Console, move: ReviewedMove) -> Text:
    where = "" if move.vertex == "pass" else ", on red" if _coloured(console) else ", at #"
    change = f"{wording.lead(move.before.score_lead)} becomes {wording.lead(move.after.score_lead)}."
    return Text.assemble((wording.move_name(move), "bold"), f"{where}\n{wording.verdict(move)}\n{change}")


def _played(move: ReviewedMove) -> dict[str, Mark]:
    return {move.vertex: Mark("#", "●", f"{INK[move.colour]} on color(196)")}


def _letter(letter: str) -> Mark:
    return Mark(letter, letter, "bold color(231) on color(28)")


def _side_by_side(console: Console, board: Text, words: Text) -> None:
    board_width = max(map(len, board.plain.splitlines()))
    if console.width - board_width < _LEAST_TEXT_WIDTH:
        console.print(words, board, sep="\n")
        return
    grid = Table.grid(padding=(0, 2))
    grid.add_column(width=board_width)
    grid.add_column(max_width=60)
    grid.add_row(board, words)
    console.print(grid)


def _table(rows: Sequence[Sequence[str]], alignment: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for index, (heading, side) in enumerate(zip(rows[0], alignment, strict=True)):
        wraps = side == "l" and index in (0, len(alignment) - 1)
        table.add_column(heading, justify="left" if side == "l" else "right", no_wrap=not wraps, overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    return table


def _coloured(console: Console) -> bool:
    return console.color_system is not None and console.encoding.startswith("utf")
