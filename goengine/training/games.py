"""The game records of a run, by board size, and the mix of sizes that is asked of the labelling jobs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

from goengine.errors import GoError
from goengine.records.corpus import HELD_OUT, is_held_out, read_corpus, stated_sizes
from goengine.training.samples import sample_cost

# Each size's weight in the labelling time. Sizes without records come from the student's own games.
SIZE_SHARES = {19: 72, 13: 9, 9: 13, 5: 0.3, 6: 0.3, 7: 0.7, 8: 0.5, 10: 0.5, 11: 1, 15: 1, 17: 1, 21: 0.7}
FULL_SIZE = 19
_FIGHT_SIZE = 12  # In the usual mix, this board holds the corners of full-size records.
_FIGHT_SHARE = 12
_SEKI_SHARES = {19: 3, 13: 2, 9: 5}
_DEFEAT_SHARE = 6


class Theme(Enum):
    GAMES = "games"
    FIGHTS = "fights"  # The records are of full size, and are to be cut.
    SEKIS = "sekis"
    DEFEATS = "defeats"


_POSITIONS_PER_RECORD = {Theme.GAMES: 10, Theme.FIGHTS: 4, Theme.SEKIS: 0.5, Theme.DEFEATS: 2}  # at least


@dataclass(frozen=True)
class Order:
    seed: int  # the run's
    number: int
    size: int
    count: int
    texts: list[bytes]  # records to start from
    theme: Theme = Theme.GAMES


class Games:
    def __init__(
        self, sources: Sequence[Path], most: int, sizes: Sequence[int], seed: int, all_sizes: bool = True
    ) -> None:
        """Read up to `most` games from each file. Without `sizes`, use the usual mix.

        With `all_sizes`, sizes that have no records are ordered too.
        """
        self._seed = seed
        shares = {size: SIZE_SHARES.get(size, 1) for size in sizes or SIZE_SHARES}
        self._training: dict[int, list[bytes]] = defaultdict(list)
        held_out: dict[int, list[bytes]] = defaultdict(list)
        for text in (text for source in sources for text in read_corpus(source, most)):
            size, *_ = stated_sizes(text) or [19]
            (held_out if is_held_out(text) else self._training)[size].append(text)
        usable = [size for size in shares if held_out[size] and self._training[size]]
        if not usable:
            raise GoError(f"too few games of the wanted sizes: one in {HELD_OUT} is held out, and none was")
        self._shares = {(size, Theme.GAMES): shares[size] for size in shares if all_sizes or self._training[size]}
        if all_sizes and not sizes:
            self._shares |= {(size, Theme.SEKIS): share for size, share in _SEKI_SHARES.items() if size in usable}
            if FULL_SIZE in usable:
                self._shares[_FIGHT_SIZE, Theme.FIGHTS] = _FIGHT_SHARE
                self._shares[FULL_SIZE, Theme.DEFEATS] = _DEFEAT_SHARE
        self.main_size = max(usable, key=shares.__getitem__)
        self.held_out = held_out[self.main_size]
        np.random.default_rng(seed).shuffle(self.held_out)

    def sample_shares(self) -> dict[int, float]:
        """Return each size's share of the positions that are ordered."""
        counts: dict[int, float] = defaultdict(float)
        for (size, _), share in self._shares.items():
            counts[size] += share / sample_cost(size)
        return {size: count / sum(counts.values()) for size, count in counts.items()}

    def order(self, number: int, points: int) -> Order:
        """Return a job for positions with about `points` points in all."""
        # Steps of the golden ratio spread evenly, so even a short run gets each size's share.
        edges = np.cumsum(list(self._shares.values()))
        size, theme = list(self._shares)[np.searchsorted(edges, number * 0.6180339887 % 1 * edges[-1], "right")]
        count = max(points // sample_cost(size), 1)
        texts = self._training[FULL_SIZE if theme is Theme.FIGHTS else size]
        shuffled = np.random.default_rng([self._seed, number, 1]).permutation(len(texts))
        chosen = shuffled[: int(count / _POSITIONS_PER_RECORD[theme]) + 1]
        return Order(self._seed, number, size, count, [texts[index] for index in chosen], theme)
