"""The searches of whole games, kept on disk so that a game need not be searched twice."""

import gzip
import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from goengine.board.points import Colour
from goengine.files import write_atomically
from goengine.review.moves import Snapshot
from goengine.review.ranks import add_ranks
from goengine.review.review import Review, game_key
from goengine.review.reviewer import conclude
from goengine.search.analysis import Analysis, Candidate

FORMAT = 1
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, TypeError, LookupError)


class Store:
    """A folder with a file for each game. `settings` names all else that a search depends on, such as the network."""

    def __init__(self, folder: Path, settings: str) -> None:
        self._folder = folder
        self._settings = settings

    def save(self, review: Review) -> None:
        """Raise OSError if the folder cannot be written to."""
        content = {
            "format": FORMAT,
            "evaluator": review.evaluator,
            "positions": [_snapshot_fields(snapshot) for snapshot in review.snapshots()],
            "moves": [list(map(_snapshot_fields, (move.better, move.passed, move.without))) for move in review.moves],
        }
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path(review, review.player), gzip.compress(json.dumps(content).encode()))

    def restore(self, review: Review) -> None:
        """Fill in a prepared review, if one of the same player or of both is here. A damaged file counts as none."""
        for player in dict.fromkeys((review.player, None)):
            with suppress(*_DAMAGE):
                content = json.loads(gzip.decompress(self._path(review, player).read_bytes()))
                if content["format"] == FORMAT:
                    _fill(review, content)
                    review.is_reused = True
                    return
            _empty(review)

    def _path(self, review: Review, player: Colour | None) -> Path:
        game = review.start.game
        facts = [game_key(review.record), game.komi, game.rules.to_json(), game.handicap, player, self._settings]
        return self._folder / f"{hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]}.json.gz"


def analysis_fields(analysis: Analysis) -> dict[str, Any]:
    return asdict(analysis) | {"ownership": [round(value, 3) for value in analysis.ownership]}


def read_analysis(fields: dict[str, Any]) -> Analysis:
    candidates = tuple(Candidate(**each | {"pv": tuple(each["pv"])}) for each in fields["candidates"])
    return replace(Analysis(**fields), colour=Colour(fields["colour"]), candidates=candidates)


def _snapshot_fields(snapshot: Snapshot | None) -> dict[str, Any] | None:
    return {"deep": snapshot.deep, "analysis": analysis_fields(snapshot.search)} if snapshot else None


def _searched(snapshot: Snapshot, fields: dict[str, Any]) -> Snapshot:
    snapshot.analysis = read_analysis(fields["analysis"])
    snapshot.deep = fields["deep"]
    return snapshot


def _fill(review: Review, content: dict[str, Any]) -> None:
    for snapshot, fields in zip(review.snapshots(), content["positions"], strict=True):
        _searched(snapshot, fields)
    for move, (better, passed, without) in zip(review.moves, content["moves"], strict=True):
        move.better = better and _searched(move.before.after(move.best), better)
        move.passed = passed and _searched(move.before.after("pass"), passed)
        move.without = without and _searched(Snapshot(move.before.game, move.colour), without)
    review.evaluator = content["evaluator"]
    add_ranks(review)
    conclude(review)


def _empty(review: Review) -> None:
    """Take back what a damaged file has filled in."""
    review.is_searched = False
    for snapshot in review.snapshots():
        snapshot.analysis = None
        snapshot.deep = False
    for move in review.moves:
        move.better = move.passed = move.without = move.cause = None
