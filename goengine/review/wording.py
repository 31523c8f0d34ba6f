"""The phrases that the terminal, the SGF and the page share."""

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.rules import Rules
from goengine.records.record import Record
from goengine.records.settings import rules_name
from goengine.review.review import Review, ReviewedMove, Snapshot

LINE_LENGTH = 10  # moves; the tail of a line rests on a visit or two


def lead(points: float) -> str:
    """Write Black's lead as a result is written."""
    return f"{'B' if points > 0 else 'W'}+{abs(points):.1f}" if round(points, 1) else "even"


def standing(snapshot: Snapshot) -> str:
    return f"Black wins {snapshot.winrate:.0%}, {lead(snapshot.score_lead)}"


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


def move_name(move: ReviewedMove) -> str:
    return f"{move.colour.name.title()} {move.number} ({move.vertex})"


def verdict(move: ReviewedMove) -> str:
    """Say what a move cost and what was better."""
    if move.is_handicap:
        return "White waits for the handicap stones." if move.colour == Colour.WHITE else "A handicap stone."
    if move.vertex == move.best:
        return "The engine's first choice."
    if round(move.points_lost, 1) == 0 and not move.is_costly:
        return f"As good as the engine's {move.best}."
    if move.is_mirage:
        return f"Seems to lose {move.points_lost:.1f} points against {move.best}, but the best reply gains little."
    reason = f" {move.reason[0].upper()}{move.reason[1:]}." if move.reason else ""
    return f"Loses {move.points_lost:.1f} points against {move.best}.{reason}"


def turning_point(review: Review) -> str:
    move = review.turning_point()
    if not move:
        return ""
    before, after = (move.colour.view(side.winrate) for side in (move.before, move.after))
    return (
        f"Turning point: {move_name(move)} took {move.colour.name.title()}'s chances from {before:.0%} to {after:.0%}."
    )


def player_table(review: Review) -> list[list[str]]:
    """Return a heading and a row for each player."""
    rows = [["Points lost a move", "Opening", "Middle", "Endgame", "All", "Agreement"]]
    for colour in Colour:
        summary = review.summary(colour)
        losses = [
            "-" if loss is None else f"{loss:.1f}" for loss in (*summary.loss_by_phase.values(), summary.mean_loss)
        ]
        rows.append([review.name(colour), *losses, "-" if summary.agreement is None else f"{summary.agreement:.0%}"])
    return rows
