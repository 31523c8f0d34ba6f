"""The replay window: the most recent samples, in memory and in numbered files."""

from pathlib import Path

import numpy as np

from goengine.archives import save_arrays
from goengine.board.points import SYMMETRIES
from goengine.training.samples import Samples, board_size, joined, load_arrays, rows, sample_cost, sample_count, turned

_PIECES = 16  # A batch is drawn in this many pieces, each from one file and under one symmetry.


class Window:
    def __init__(self, folder: Path, capacity: int) -> None:
        """Open a folder, and keep its newest `capacity` samples or a few more."""
        self._folder = folder
        self.capacity = capacity
        self._shards = {path: load_arrays(path) for path in sorted(folder.glob("[0-9]*.npz"))}

    def __len__(self) -> int:
        return sum(map(sample_count, self._shards.values()))

    def shards(self) -> list[Samples]:
        """Return the samples of each file, oldest first."""
        return [self._shards[path] for path in sorted(self._shards)]

    def add(self, number: int, samples: Samples) -> None:
        """`number` counts the jobs handed out, so the jobs that a killed run repeats replace their own file."""
        path = self._folder / f"{number:08}.npz"
        self._folder.mkdir(exist_ok=True)
        save_arrays(path, samples)
        self._shards[path] = samples
        while len(self) - sample_count(self._shards[oldest := min(self._shards)]) >= self.capacity:
            del self._shards[oldest]
            oldest.unlink()

    def batch(self, points: int, random: np.random.Generator) -> Samples:
        """Draw samples of one size with about `points` points in all, so that every sample is equally likely."""
        shards = self.shards()
        counts = np.array([sample_count(shard) for shard in shards])
        sizes = np.array([board_size(s) for s in shards])
        per_piece = np.array([max(points // sample_cost(size) // _PIECES, 1) for size in sizes])
        first = random.choice(len(shards), p=counts / per_piece / (counts / per_piece).sum())
        alike = counts * (sizes == sizes[first])
        pieces = []
        for index in random.choice(len(shards), _PIECES, p=alike / alike.sum()):
            piece = rows(shards[index], random.integers(counts[index], size=per_piece[first]))
            pieces.append(turned(piece, int(random.integers(SYMMETRIES))))
        return joined(pieces)
