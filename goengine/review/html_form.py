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
from goengine.errors import GoError
from goengine.review import wording
from goengine.review.review import Review, ReviewedMove, Snapshot, Try, worst_first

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
    first = review.turning_point() or next(iter(worst_first(review.mistakes())), None)
    return {
        "title": wording.title(review),
        "facts": f"{wording.facts(review)}. Reviewed with {review.evaluator}.",
        "notes": review.notes + [f"The review stops at {review.fault}."] * bool(review.fault),
        "turningPoint": wording.turning_point(review),
        "players": wording.player_table(review),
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
    stops: list[dict[str, Any]] = []
    for move in review.moves:
        if not stops or stops[-1]["number"] != move.number - 1:
            stops.append(_unreviewed(review, move.number - 1, index[move.before]))
        doubt = _doubt(move) if move.colour in review.colours and move not in mistakes else ""
        positions = {"before": index[move.before], "after": index[move.after]}
        stops.append(_reviewed(move) | positions | {"mistake": move in mistakes, "doubt": doubt})
    return stops


def _unreviewed(review: Review, number: int, position: int) -> dict[str, Any]:
    stop: dict[str, Any] = {"number": number, "after": position}
    if number:
        colour, vertex = review.record.moves[number - 1]
        stop |= {"colour": colour.letter, "vertex": vertex}
    return stop


def _reviewed(move: ReviewedMove) -> dict[str, Any]:
    return {
        "number": move.number,
        "colour": move.colour.letter,
        "vertex": move.vertex,
        "name": wording.move_name(move),
        "best": move.best,
        "lost": round(move.points_lost, 1),
        "verdict": wording.verdict(move),
        "reason": move.reason,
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
        if node.properties.keys() & {"B", "W"}:
            comments.append("")
        comments[-1] += node.text("C") + "\n"
    return {number: text.strip() for number, text in enumerate(comments) if text.strip()}


def _position(snapshot: Snapshot) -> dict[str, Any]:
    stones = _stones(snapshot.game)
    ownership = snapshot.ownership()
    best = snapshot.search.best
    return {
        "stones": "".join(stones.get(vertex, ".") for vertex in ownership),
        "prisoners": _prisoners(snapshot.game),
        "ownership": "".join(str(round(4 * value) + 4) for value in ownership.values()),  # from 0, White's, to 8
        "toMove": snapshot.colour.letter,
        "winrate": round(snapshot.winrate, 3),
        "lead": round(snapshot.score_lead, 1),
        "line": _line(snapshot.game, snapshot.colour, best.pv[: wording.LINE_LENGTH] or [best.vertex]),
    }


def _line(start: Game, colour: Colour, vertices: Sequence[str]) -> list[list[str]]:
    """Play a line as far as it is legal. Return, for each move, its vertex and then the stones that it takes off."""
    game = start.copy()
    stones = set(_stones(game))
    moves = []
    for vertex in vertices:
        prisoners = _prisoners(game)
        try:
            game.play(colour, vertex)
        except GoError:
            break
        stones |= {vertex} - {"pass"}
        taken = stones - _stones(game).keys() if _prisoners(game) != prisoners else set()
        stones -= taken
        moves.append([vertex, *sorted(taken)])
        colour = colour.opponent
    return moves


def _stones(game: Game) -> dict[str, str]:
    return {vertex: colour.letter for colour in Colour for vertex in game.stones(colour)}


def _prisoners(game: Game) -> dict[str, int]:
    return {colour.letter: game.prisoners(colour) for colour in Colour}
