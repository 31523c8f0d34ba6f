"""The evaluator of preset `zero` on a GPU: a thread gathers many leaves, and the network judges them in one call.

Each leaf stays in flight, as a loss, until its batch comes back, and that sends the next descent elsewhere.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, POINTS, SYMMETRIES
from goengine.board.position import Position, area_komi
from goengine.features.encoder import encode, fill_grid
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.random import random_below
from goengine.network.inference import Runner, read_outputs
from goengine.network.layers import OUTPUTS, Backend, Network
from goengine.network.layout import cell
from goengine.search.backup import recompute
from goengine.search.by_network import NetworkEvaluator, read_opinion
from goengine.search.cache import KEPT_MOVES, leaf_key, look_up, remember
from goengine.search.selection import PUCT, count_leaf, find_moves, is_counted, is_over, rank_moves, select
from goengine.search.tree import MAX_MOVES, WORKER, Shape, Tree

MAX_BATCH = 64
_VISITS_A_LEAF = 4  # A batch is kept to this share of the tree, or a young tree would be searched blindly.


class Batch(NamedTuple):
    """A row for each leaf."""

    workers: Array
    grids: Array
    planes: Array
    scalars: Array


@kernel
def _finish(tree: Tree, worker: Record, owner: Record) -> None:
    """Back a leaf up, and hand its ownership to the thread's own worker, which is the one that is reported."""
    if is_over(worker):
        worker.evaluation.move_count = 0
    recompute(tree, worker)
    owner.ownership_count += 1
    for point in range(POINTS):
        owner.ownership_sum[point] += worker.ownership_sum[point]
        worker.ownership_sum[point] = 0


@kernel
def _gather(tree: Tree, owner: Record, runner: Runner, cache: Array, batch: Batch) -> int:
    """Encode leaves that need the network, and return how many. The others are backed up at once."""
    count, board = 0, tree.header.root.board
    while count < min(1 + tree.nodes[0].visits // _VISITS_A_LEAF, len(batch.workers)):
        worker = batch.workers[count]
        worker.is_batched = count > 0
        if not select(tree, worker, PUCT):
            break
        # A finished game stays a leaf and costs no time. While its rivals are in flight it would take thousands of
        # visits, however bad it is, so then it waits for the device as they do.
        must_wait = is_over(worker) and tree.nodes[0].in_flight > 1
        if is_counted(worker) and not must_wait:
            count_leaf(worker, area_komi(worker.position))
        else:
            find_moves(tree, worker)
            if worker.depth == 0 or must_wait or not look_up(cache, leaf_key(worker), worker):
                grid, verdicts = batch.grids[count], worker.verdicts[:]
                fill_grid(board.width, board.height, random_below(owner.random, SYMMETRIES), grid)
                encode(worker.position, verdicts, grid, runner.encoder, batch.planes[count], batch.scalars[count])
                count += 1
                continue
        _finish(tree, worker, owner)
    return count


@kernel
def _read_row(runner: Runner, position: Position, verdicts: Array, grid: Array, row: Array, temperature: float) -> None:
    """Put a row of outputs where the CPU kernels would have left them, and read them as theirs are read."""
    layout = runner.program.layout
    memory = runner.team.memories[runner.thread]
    area = layout.width * layout.height
    for index in range(area):
        at = cell(layout, index % layout.width, index // layout.width)
        memory[layout.policy_at.offset + at * layout.policy_at.stride] = row[index]
        memory[layout.ownership_at.offset + at * layout.ownership_at.stride] = row[area + 7 + index]
    memory[layout.pass_at.offset] = row[area]
    for index in range(3):
        memory[layout.outcome_at.offset + index] = row[area + 1 + index]
        memory[layout.score_at.offset + index] = row[area + 4 + index]
    read_outputs(runner, position, verdicts, grid, temperature)


@kernel
def _scatter(tree: Tree, owner: Record, runner: Runner, cache: Array, batch: Batch, rows: Array) -> None:
    temperature = tree.header.settings.policy_temperature
    for index in range(len(rows)):
        worker = batch.workers[index]
        if is_counted(worker):
            count_leaf(worker, area_komi(worker.position))
        else:
            _read_row(runner, worker.position, worker.verdicts[:], batch.grids[index], rows[index], temperature)
            read_opinion(runner.opinion, worker)
            rank_moves(worker, runner.opinion.policy, KEPT_MOVES if worker.depth else MAX_MOVES)
            if worker.depth:
                remember(cache, leaf_key(worker), worker)
        _finish(tree, worker, owner)


class BatchEvaluator(NetworkEvaluator):
    shape = Shape(KEPT_MOVES, leaves=MAX_BATCH)

    def __init__(self, network: Network, cache_size: int, threads: int, backend: Backend) -> None:
        super().__init__(network, cache_size, threads, "float32")
        self._backend = backend
        self._batches: dict[int, Batch] = {}  # by thread

    def _new_batch(self, size: int) -> Batch:
        grids, planes = np.zeros((2, size, MAX_AREA), np.int64)
        return Batch(np.zeros(size, WORKER), grids, planes, np.zeros((size, len(self.network.scalars)), np.float32))

    def _evaluate(self, batch: Batch, count: int) -> Array:
        """Return a row for each leaf: the outputs end to end, in the order of OUTPUTS."""
        width, height = self._size
        planes = batch.planes[:count, : width * height].reshape(count, height, width)
        outputs = self._backend(planes, batch.scalars[:count])
        parts = [outputs[name][..., : shape.channels].reshape(count, -1) for name, shape in OUTPUTS.items()]
        return np.ascontiguousarray(np.concatenate(parts, 1))

    def prepare(self, position: Position) -> float:
        super().prepare(position)  # A device's first call on a new shape is slow.
        began = time.monotonic()
        self.opinion(position, 0)
        return time.monotonic() - began

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        if thread not in self._batches:
            self._batches[thread] = self._new_batch(MAX_BATCH)
        return partial(self._loop, tree, worker, self._runner(tree.header.root, thread), self._batches[thread])

    def _loop(self, tree: Tree, worker: Record, runner: Runner, batch: Batch) -> None:
        try:
            while count := _gather(tree, worker, runner, self._cache, batch):
                _scatter(tree, worker, runner, self._cache, batch, self._evaluate(batch, count))
        except BaseException:
            tree.header.stop = True  # The other threads would wait for these leaves for ever.
            raise

    def _infer(self, runner: Runner, position: Position, verdicts: Array, symmetry: int) -> None:
        batch = self._new_batch(1)
        fill_grid(*self._size, symmetry, batch.grids[0])
        encode(position, verdicts, batch.grids[0], runner.encoder, batch.planes[0], batch.scalars[0])
        _read_row(runner, position, verdicts, batch.grids[0], self._evaluate(batch, 1)[0], 1.0)
