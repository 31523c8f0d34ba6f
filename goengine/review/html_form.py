"""Reviews as one page that needs no other file and no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from goengine.board.handicap import star_points
from goengine.board.points import Colour
from goengine.review import wording
from goengine.review.review import Review, Snapshot, worst_first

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
    snapshots = [review.start, *(each for move in review.moves for each in (move.before, move.after))]
    index = {snapshot: number for number, snapshot in enumerate(dict.fromkeys(snapshots))}
    mistakes, game = set(review.mistakes()), review.start.game
    moves = [
        {
            "number": move.number,
            "colour": move.colour.letter,
            "vertex": move.vertex,
            "name": wording.move_name(move),
            "before": index[move.before],
            "after": index[move.after],
            "best": move.best,
            "lost": round(move.points_lost, 1),
            "verdict": wording.verdict(move),
            "reason": move.reason,
            "mistake": move in mistakes,
        }
        for move in review.moves
    ]
    first = review.turning_point() or next(iter(worst_first(review.mistakes())), None)
    comments = [""]
    for node in review.record.tree().main_line():
        if node.properties.keys() & {"B", "W"}:
            comments.append("")
        comments[-1] += node.text("C") + "\n"
    return {
        "title": wording.title(review),
        "facts": f"{wording.facts(review)}. Reviewed with {review.evaluator}.",
        "notes": review.notes + [f"The review stops at {review.fault}."] * bool(review.fault),
        "turningPoint": wording.turning_point(review),
        "players": wording.player_table(review),
        "width": game.width,
        "height": game.height,
        "stars": star_points(game.width, game.height),
        "positions": [_position(snapshot) for snapshot in index],
        "moves": moves,
        "opensAt": review.moves.index(first) + 1 if first else 0,
        "comments": {number: text.strip() for number, text in enumerate(comments) if text.strip()},
    }


def _position(snapshot: Snapshot) -> dict[str, Any]:
    stones = {vertex: colour.letter for colour in Colour for vertex in snapshot.game.stones(colour)}
    ownership = snapshot.ownership()
    return {
        "stones": "".join(stones.get(vertex, ".") for vertex in ownership),
        "ownership": "".join(str(round(4 * value) + 4) for value in ownership.values()),  # from 0, White's, to 8
        "toMove": snapshot.colour.letter,
        "winrate": round(snapshot.winrate, 3),
        "lead": round(snapshot.score_lead, 1),
        "standing": wording.standing(snapshot),
        "line": snapshot.search.best.pv[: wording.LINE_LENGTH],
    }
