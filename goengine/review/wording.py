"""The phrases that the terminal, the SGF and the page share."""

from collections.abc import Collection, Sequence

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.rules import Rules
from goengine.records.record import Record
from goengine.records.settings import rules_name
from goengine.review.good_moves import good_moves, margin
from goengine.review.moves import MoveFigures, ReviewedMove, Snapshot, Try
from goengine.review.request import spans_of
from goengine.review.review import Review, find_turning_point

LINE_LENGTH = 10  # moves; the tail of a line rests on a visit or two


def lead(points: float) -> str:
    """Write Black's lead as a result is written."""
    return f"{'B' if points > 0 else 'W'}+{abs(points):.1f}" if round(points, 1) else "even"


def standing(snapshot: Snapshot) -> str:
    return f"Black's chances {snapshot.winrate:.0%}, lead {lead(snapshot.score_lead)}"


def line(vertices: Sequence[str]) -> str:
    return " ".join(vertices[:LINE_LENGTH])


def title(review: Review) -> str:
    names = [(review.name(colour), colour.name.title()) for colour in Colour]
    return " against ".join(name if name.startswith(colour) else f"{name} ({colour})" for name, colour in names)


def settings(game: Game) -> str:
    parts = [f"{game.width}x{game.height}", f"komi {game.komi:g}", f"{rules_name(game.rules) or 'custom'} rules"]
    return ", ".join(parts + [f"{game.handicap} handicap stones"] * bool(game.handicap))


def assumptions(record: Record, game: Game, chosen_rules: Rules | None) -> list[str]:
    """Say which of a game's settings neither the record nor the user gave."""
    notes = [] if record.komi is not None else [f"The record gives no komi; {game.komi:g} was assumed."]
    if not (record.rules or chosen_rules):
        notes.append(f"The record gives no rules; {rules_name(game.rules)} rules were assumed.")
    return notes


def facts(review: Review) -> str:
    info = review.record.info
    parts = [settings(review.start.game), f"{len(review.record.moves)} move{'s' * (len(review.record.moves) != 1)}"]
    return ", ".join(parts + [info[name] for name in ("RE", "DT") if name in info])


def move_list(record: Record, numbers: Collection[int]) -> str:
    """Name some of a game's moves, such as "moves 60, 100-110" or "Black's moves"."""
    if not numbers:
        return "one position"
    whose = ""
    colours = {record.moves[number - 1].colour for number in numbers}
    spans = spans_of(numbers)
    if len(colours) == 1 and len(numbers) > 2:
        (colour,) = colours
        own = [number for number, move in enumerate(record.moves, 1) if move.colour == colour]
        if len(own) == len(numbers):
            return f"{colour.name.title()}'s moves"
        chosen = set(numbers)
        runs = spans_of(index for index, number in enumerate(own) if number in chosen)
        if len(runs) < len(spans):
            whose = f"{colour.name.title()}'s "
            spans = [(own[first], own[last]) for first, last in runs]
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
    return f"{whose}move{'s' * (len(numbers) > 1)} {listed}"


def coverage(record: Record, numbers: Collection[int]) -> str:
    if len(numbers) == len(record.moves):
        return "This review covers the whole game."
    return f"This review covers only {move_list(record, numbers)}."


def move_name(move: ReviewedMove | MoveFigures) -> str:
    return f"{move.colour.name.title()} {move.number} ({move.vertex})"


def verdict(move: ReviewedMove) -> str:
    """Say what a move cost and what was better."""
    if move.is_handicap:
        return "White waits for the handicap stones." if move.colour == Colour.WHITE else "A handicap stone."
    if good_moves([move]):
        assert move.without
        other = move.without.line[0]
        return f"A good move that was hard to find, {margin(move):.1f} points better than the next best, {other}."
    if move.vertex == move.best:
        return "The engine's first choice."
    if round(move.points_lost, 1) == 0 and not move.is_costly:
        return f"As good as the engine's {move.best}."
    if move.is_mirage:
        return f"Seems to lose {move.points_lost:.1f} points against {move.best}, but the best reply gains little."
    reason = f" {why(move)}".rstrip()
    if move.loses_only_winrate:
        change = _chances(move.colour, move.before.winrate, move.after.winrate)
        return f"Loses win rate rather than points against {move.best}: it takes {change}.{reason}"
    return f"Loses {move.points_lost:.1f} points against {move.best}.{reason}"


def why(move: ReviewedMove) -> str:
    """Give a mistake's reason as a sentence, and say if the review is unsure of it."""
    if not move.reason:
        return ""
    sentence = f"It {move.reason}." if move.has_concrete_reason else f"{move.reason[0].upper()}{move.reason[1:]}."
    return sentence + " The review is unsure here: its searches contradict each other." * move.is_unsure


def try_verdict(tried: Try) -> str:
    """Compare the end of a tried line with the engine's choice and with the game's move."""
    mover = tried.before.colour
    best = tried.before.search.best.vertex
    if round(tried.points_lost, 1):
        sentences = [f"Loses {tried.points_lost:.1f} points against {best}."]
    elif tried.line[0] == best:
        sentences = ["Starts with the engine's first choice, and loses nothing."]
    else:
        sentences = [f"Loses no points against {best}."]
    if tried.played and tried.line[0] != tried.played.vertex and best != tried.played.vertex:
        gain = round(tried.played.points_lost - tried.points_lost, 1)
        amount = f"{abs(gain):.1f} points {'better' if gain > 0 else 'worse'} than" if gain else "as good as"
        sentences.append(f"That is {amount} the game's {tried.played.vertex}.")
    if reply := tried.weak_reply:
        sentences.append(
            f"But {mover.opponent.name.title()} can do better: {reply.best} in place of {reply.vertex}"
            f" gains {reply.points_lost:.1f} points."
        )
    return " ".join(sentences)


def try_title(tried: Try) -> str:
    return f"{tried.before.colour.name.title()} tries {' '.join(tried.line)} at move {tried.number}"


def try_summary(tried: Try) -> str:
    return f"{try_title(tried)}. {standing(tried.after)}. {try_verdict(tried)} Then: {line(tried.pv)}."


def turning_point(review: Review) -> str:
    move = find_turning_point(review.judgements(), review.record)
    return turning_point_at(move) if move else ""


def turning_point_at(move: MoveFigures) -> str:
    return f"Turning point: {move_name(move)} took {_chances(move.colour, move.winrate_before, move.winrate_after)}."


def _chances(colour: Colour, before: float, after: float) -> str:
    return f"{colour.name.title()}'s chances from {colour.view(before):.0%} to {colour.view(after):.0%}"


def player_table(review: Review) -> list[list[str]]:
    """Return a heading and a row for each player under review."""
    rows = [["Points lost a move", "Opening", "Middle", "Endgame", "All", "Agreement"]]
    for colour in review.colours:
        summary = review.summary(colour)
        losses = [
            "-" if loss is None else f"{loss:.1f}" for loss in (*summary.loss_by_phase.values(), summary.mean_loss)
        ]
        rows.append([review.name(colour), *losses, "-" if summary.agreement is None else f"{summary.agreement:.0%}"])
    return rows
