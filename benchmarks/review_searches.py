"""The games that the review is measured on, and searches of them that are kept on disk."""

import hashlib
import json
import lzma
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.engine.engine import Engine
from goengine.files import write_json
from goengine.network.catalogue import BUILTIN
from goengine.records.corpus import is_held_out
from goengine.records.reading import Record, parse_records
from goengine.review.store import analysis_fields, read_analysis
from goengine.search.analysis import Analysis, Avoid

LEAST_MOVES = 100
FORMAT = 1


def sample(collection: Path, count: int, held_out: bool = False) -> list[Record]:
    """Return a collection's first games that state their komi: between kyu players and between dan players, in turn."""
    pairs = zip(_games(collection, "k", held_out), _games(collection, "d", held_out), strict=False)
    return list(islice((record for pair in pairs for record in pair), count))


def _games(collection: Path, grade: str, held_out: bool) -> Iterator[Record]:
    with lzma.open(collection) as lines:
        for line in filter(is_held_out, lines) if held_out else lines:
            (record,) = parse_records(line)
            has_grade = all(record.info.get(key, "").endswith(grade) for key in ("BR", "WR"))
            if has_grade and record.komi is not None and len(record.moves) >= LEAST_MOVES:
                yield record


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


class StoredEngine:
    """An engine on one thread that makes each search once, and keeps it in a folder with the CPU time that it took."""

    preset = "zero"

    def __init__(self, network: str | None, store: Path) -> None:
        self._network = network
        self.network_name = Path(network).name.split(".")[0] if network else f"builtin-{_digest(BUILTIN.read_bytes())}"
        self._folder = store / self.network_name
        self._folder.mkdir(parents=True, exist_ok=True)
        self.cpu_seconds = 0.0

    @cached_property
    def _engine(self) -> Engine:
        engine = Engine(self._network, threads=1, seed=1)
        engine.warm_up()
        return engine

    def analyze(
        self, game: Game, colour: Colour, *, visits: int, seconds: None = None, avoid: Sequence[Avoid] = ()
    ) -> Analysis:
        barred = [sorted(rule.vertices) for rule in avoid]
        key = json.dumps([game.history, game.komi, game.rules.to_json(), colour, visits, barred])
        path = self._folder / f"{_digest(key.encode())}.json"
        if not path.exists():
            engine = self._engine
            began = time.process_time()
            fields = analysis_fields(engine.analyze(game, colour, visits=visits, avoid=avoid))
            write_json(path, {"format": FORMAT, "seconds": time.process_time() - began, "analysis": fields})
        stored = json.loads(path.read_bytes())
        self.cpu_seconds += stored["seconds"]
        return read_analysis(stored["analysis"])
