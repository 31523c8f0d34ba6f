"""The first moves of a match's games: random, or taken from records. The same seed gives the same sequence."""

import hashlib
import random
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeAlias

from goengine.arena.settings import MatchSettings
from goengine.board.game import Game
from goengine.board.points import vertex_at
from goengine.errors import GoError
from goengine.records.corpus import read_corpus, stated_sizes
from goengine.records.reading import Record, parse_each

# The default lengths
RANDOM_MOVES = 2
RECORD_MOVES = 8

_MAX_REPEATS = 1000  # After so many random openings in a row that were not new, there are taken to be no more.

Opening: TypeAlias = tuple[str, ...]  # vertices, played in turn from Black


class Openings:
    """An endless sequence, which repeats an opening only when it has run out of new ones."""

    def __init__(
        self, settings: MatchSettings, source: Path | None = None, moves: int | None = None, seed: int = 0
    ) -> None:
        self._settings = settings
        self._seed = seed
        self._moves = (RECORD_MOVES if source else RANDOM_MOVES) if moves is None else moves
        self._texts = read_corpus(source) if source else None
        if next(iter(self), None) is None:
            raise GoError(f"{source} holds no {settings.size}x{settings.size} game that starts from an empty board")

    def __iter__(self) -> Iterator[Opening]:
        if not self._moves:
            return cycle([()])
        rng = random.Random(self._seed)
        return cycle(self._at_random(rng) if self._texts is None else self._from_records(self._texts, rng))

    def to_json(self) -> dict[str, Any]:
        """Return what decides the sequence, under the names of the options."""
        digest = hashlib.sha256()
        for text in self._texts or ():
            digest.update(text)
        source = f"sha256:{digest.hexdigest()[:16]}" if self._texts else None
        return {"--openings": source, "--opening-moves": self._moves, "--seed": self._seed}

    def _at_random(self, rng: random.Random) -> Iterator[Opening]:
        size = self._settings.size
        margin = 2 if size >= 9 else 1 if size >= 5 else 0  # A stone on the edge would give the game away.
        vertices = [vertex_at(x, y) for x in range(margin, size - margin) for y in range(margin, size - margin)]
        seen: set[Opening] = set()
        repeats = 0
        while repeats < _MAX_REPEATS:
            opening = self._safe_part(rng.sample(vertices, min(self._moves, len(vertices))))
            repeats = repeats + 1 if opening in seen else 0
            if not repeats:
                seen.add(opening)
                yield opening

    def _from_records(self, texts: list[bytes], rng: random.Random) -> Iterator[Opening]:
        # Records are parsed only as they are needed: an archive holds far more games than a match plays.
        size = self._settings.size
        seen: set[Opening] = {()}
        for text in rng.sample(texts, len(texts)):
            stated = stated_sizes(text)
            if stated and size not in stated:
                continue
            records = [record for record in parse_each(text) if isinstance(record, Record) and self._fits(record)]
            for record in rng.sample(records, len(records)):
                opening = self._safe_part(move.vertex for move in record.moves)
                if opening not in seen:
                    seen.add(opening)
                    yield opening

    def _fits(self, record: Record) -> bool:
        setups = [setup for played, setup in record.setups.items() if played < self._moves]
        return (
            record.width == record.height == self._settings.size
            and not any(setup.black or setup.white or setup.empty for setup in setups)
            and all(move.colour.letter == "BW"[turn % 2] for turn, move in enumerate(record.moves[: self._moves]))
        )

    def _safe_part(self, vertices: Iterable[str]) -> Opening:
        """Return the moves before the first pass, and before the first move that any rule set forbids."""
        game = Game(self._settings.size, rules="chinese-kgs")
        on_board = set(game.vertices())
        for vertex in islice(vertices, self._moves):
            if vertex not in on_board or not game.is_legal(game.to_move, vertex):
                break
            game.play(game.to_move, vertex)
        return tuple(move.vertex for move in game.moves)
