"""The game records of a run, by board size, and the mix of sizes that is asked of the labelling jobs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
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
_POSITIONS_PER_RECORD = 10  # at least
_POSITIONS_PER_CUT_RECORD = 4


@dataclass(frozen=True)
class Order:
    seed: int  # the run's
    number: int
    size: int
    count: int
    texts: list[bytes]  # records to start from
    is_fights: bool = False  # whether they are of full size, and are to be cut


class Games:
    def __init__(
        self, sources: Sequence[Path], most: int, sizes: Sequence[int], seed: int, all_sizes: bool = True
    ) -> None:
        """Read up to `most` games from each file. Without `sizes`, use the usual mix.

        With `all_sizes`, sizes that have no records are ordered too.
        """
        self._seed = seed
        self._shares = {size: SIZE_SHARES.get(size, 1) for size in sizes or SIZE_SHARES}
        self._training: dict[int, list[bytes]] = defaultdict(list)
        held_out: dict[int, list[bytes]] = defaultdict(list)
        for text in (text for source in sources for text in read_corpus(source, most)):
            size, *_ = stated_sizes(text) or [19]
            (held_out if is_held_out(text) else self._training)[size].append(text)
        usable = [size for size in self._shares if held_out[size] and self._training[size]]
        if not usable:
            raise GoError(f"too few games of the wanted sizes: one in {HELD_OUT} is held out, and none was")
        if not all_sizes:
            self._shares = {size: share for size, share in self._shares.items() if self._training[size]}
        self._cuts_fights = all_sizes and not sizes and FULL_SIZE in usable
        if self._cuts_fights:
            self._shares[_FIGHT_SIZE] = _FIGHT_SHARE
        self.main_size = max(usable, key=self._shares.__getitem__)
        self.held_out = held_out[self.main_size]
        np.random.default_rng(seed).shuffle(self.held_out)

    def order(self, number: int, points: int) -> Order:
        """Return a job for positions with about `points` points in all."""
        # Steps of the golden ratio spread evenly, so even a short run gets each size's share.
        edges = np.cumsum(list(self._shares.values()))
        size = list(self._shares)[np.searchsorted(edges, number * 0.6180339887 % 1 * edges[-1], "right")]
        count = max(points // sample_cost(size), 1)
        is_fights = self._cuts_fights and size == _FIGHT_SIZE
        texts = self._training[FULL_SIZE if is_fights else size]
        shuffled = np.random.default_rng([self._seed, number, 1]).permutation(len(texts))
        chosen = shuffled[: count // (_POSITIONS_PER_CUT_RECORD if is_fights else _POSITIONS_PER_RECORD) + 1]
        return Order(self._seed, number, size, count, [texts[index] for index in chosen], is_fights)
