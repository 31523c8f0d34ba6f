"""Reviews as one page that needs no other file and no network.

The page knows no rule of Go: each position, and each capture in a line, is worked out here.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from goengine.board.game import Game
from goengine.board.handicap import star_points
from goengine.board.points import Colour
from goengine.review import annotations, remarks, wording
from goengine.review.lines import play_line
from goengine.review.moves import ReviewedMove, Snapshot, Try, worst_first
from goengine.review.ranks import rank_sentences
from goengine.review.review import Review

# Every release's page has these, in its first megabyte.
_MARKS = (b'<select id="games" aria-label="Game" hidden>', b'<p id="turning-point">', b'<table id="mistakes">')


def to_html(reviews: Sequence[Review]) -> bytes:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("goengine.review"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("review.html")
    return page.render(title=wording.title(reviews[0]), games=[_game(review) for review in reviews]).encode()


def is_review(path: Path) -> bool:
    """Return whether a file is a page that `to_html` wrote."""
    with path.open("rb") as file:
        start = file.read(1_000_000)
    return start.startswith(b"<!DOCTYPE html>") and all(mark in start for mark in _MARKS)


def _game(review: Review) -> dict[str, Any]:
    snapshots = [each for move in review.moves for each in (move.before, move.after)] or [review.start]
    snapshots += [tried.before for tried in review.tries]
    index = {snapshot: number for number, snapshot in enumerate(dict.fromkeys(snapshots))}
    game = review.start.game
    first = review.turning_point() or next(iter(worst_first(review.key_moves())), None)
    stop = review.fault and f"The review stops at {review.fault}."
    return {
        "title": wording.title(review),
        "facts": f"{wording.facts(review)}. Reviewed with {review.evaluator}.",
        "notes": [note for note in (*review.notes, review.coverage, stop) if note],
        "lessons": [
            {"number": each.move.number, "title": remarks.lesson_title(each, review), "text": remarks.lesson_text(each)}
            for each in review.lessons()
        ],
        "findings": [finding._asdict() for finding in remarks.findings(review)],
        "turningPoint": wording.turning_point(review),
        "players": wording.player_table(review),
        "ranks": " ".join(rank_sentences(review)),
        "names": {colour.letter: review.name(colour) for colour in review.colours},
        "width": game.width,
        "height": game.height,
        "stars": star_points(game.width, game.height),
        "positions": [_position(snapshot) for snapshot in index],
        "stops": _stops(review, index),
        "tries": [_try(tried) | {"before": index[tried.before]} for tried in review.tries],
        "opensAt": review.tries[0].number if review.tries else first.number if first else 0,
        "comments": _comments(review),
    }


def _stops(review: Review, index: dict[Snapshot, int]) -> list[dict[str, Any]]:
    """Return the places that the page steps through: each reviewed move, and the position before each run of them."""
    if not review.moves:
        return [_unreviewed(review, len(review.start.game.moves), index[review.start])]
    mistakes = set(review.mistakes())
    more = remarks.by_move(review)
    shown = {miss: each.move for each in review.key_lessons() for miss in each.misses if miss is not each.move}
    stops: list[dict[str, Any]] = []
    for move in review.moves:
        if not stops or stops[-1]["number"] != move.number - 1:
            stops.append(_unreviewed(review, move.number - 1, index[move.before]))
        doubt = _doubt(move) if move.colour in review.colours and move not in mistakes else ""
        positions = {"before": index[move.before], "after": index[move.after]}
        repeat = {"repeats": shown[move].colour.letter} if move in shown else {}
        facts = {"mistake": move in mistakes, "doubt": doubt}
        stops.append(_reviewed(move, more.get(move.number, "")) | positions | facts | repeat)
    return stops


def _unreviewed(review: Review, number: int, position: int) -> dict[str, Any]:
    stop: dict[str, Any] = {"number": number, "after": position}
    if number:
        colour, vertex = review.record.moves[number - 1]
        stop |= {"colour": colour.letter, "vertex": vertex}
    return stop


def _reviewed(move: ReviewedMove, remark: str) -> dict[str, Any]:
    return {
        "number": move.number,
        "colour": move.colour.letter,
        "vertex": move.vertex,
        "name": wording.move_name(move),
        "best": move.best,
        "lost": round(move.points_lost, 1),
        "verdict": wording.verdict(move) + remark,
        "reason": wording.why(move) + remark,
        "named": move.named,
        **(
            {"line": _line(move.before.game, move.colour, move.better_line[: wording.LINE_LENGTH])}
            if move.better
            else {}
        ),
    }


def _try(tried: Try) -> dict[str, Any]:
    return {
        "number": tried.number,
        "title": wording.try_title(tried),
        "verdict": wording.try_verdict(tried),
        "winrate": round(tried.after.winrate, 3),
        "lead": round(tried.after.score_lead, 1),
        "line": _line(tried.before.game, tried.before.colour, tried.line + tried.pv[: wording.LINE_LENGTH]),
    }


def _doubt(move: ReviewedMove) -> str:
    """Say why a move that seems costly does not count as a mistake; nothing, if it does not seem costly."""
    if move.is_mirage:
        return "the loss vanished after the best reply"
    return "only the quick pass saw this loss" if move.is_costly else ""


def _comments(review: Review) -> dict[int, str]:
    comments = [""]
    for node in review.record.tree().main_line():
        if annotations.is_move(node):
            comments.append("")
        comments[-1] += node.text("C") + "\n"
    return {number: text.strip() for number, text in enumerate(comments) if text.strip()}


def _position(snapshot: Snapshot) -> dict[str, Any]:
    stones = _stones(snapshot.game)
    ownership = snapshot.ownership()
    return {
        "stones": "".join(stones.get(vertex, ".") for vertex in ownership),
        "prisoners": _prisoners(snapshot.game),
        "ownership": "".join(str(round(4 * value) + 4) for value in ownership.values()),  # from 0, White's, to 8
        "toMove": snapshot.colour.letter,
        "quickVisits": None if snapshot.deep else snapshot.search.visits,
        "winrate": round(snapshot.winrate, 3),
        "lead": round(snapshot.score_lead, 1),
        "line": _line(snapshot.game, snapshot.colour, snapshot.line[: wording.LINE_LENGTH]),
    }


def _line(start: Game, colour: Colour, vertices: Sequence[str]) -> list[list[str]]:
    """Return, for each legal move of a line, its vertex and then the stones that it takes off."""
    return [[step.vertex, *step.taken] for step in play_line(start, colour, vertices)]


def _stones(game: Game) -> dict[str, str]:
    return {vertex: colour.letter for colour in Colour for vertex in game.stones(colour)}


def _prisoners(game: Game) -> dict[str, int]:
    return {colour.letter: game.prisoners(colour) for colour in Colour}
