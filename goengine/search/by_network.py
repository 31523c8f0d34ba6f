"""The evaluator of preset `zero`: a network gives a leaf's value and the priors of its moves."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from goengine.board.board import end_point
from goengine.board.points import BLACK, POINTS, SYMMETRIES
from goengine.board.position import Position, area_komi, fill_verdicts
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import clone_record
from goengine.jit.random import random_below
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.program import build_program
from goengine.search.backup import recompute, recompute_all
from goengine.search.cache import KEPT_MOVES, leaf_key, look_up, new_cache, remember
from goengine.search.selection import PUCT, count_leaf, find_moves, is_counted, is_over, rank_moves, select
from goengine.search.tree import MAX_MOVES, Shape, Tree


@kernel
def read_opinion(opinion: Record, worker: Record) -> None:
    """Put a network's values and ownership into the worker's evaluation, from Black's view."""
    evaluation, board = worker.evaluation, worker.position.board
    values, sign = evaluation.values, 1 if worker.position.to_move == BLACK else -1
    values.result = sign * (opinion.win - opinion.loss)
    values.score = sign * opinion.score
    values.lead = sign * opinion.lead
    values.score_squared = opinion.score**2 + opinion.deviation**2
    evaluation.no_result = opinion.no_result
    for point in range(end_point(board)):
        evaluation.ownership[point] = np.float32(sign) * opinion.ownership[point]


@kernel
def _loop(tree: Tree, worker: Record, runner: Runner, cache: Array) -> None:
    while select(tree, worker, PUCT):
        if is_counted(worker):
            count_leaf(worker, area_komi(worker.position))
        else:
            find_moves(tree, worker)
            key = leaf_key(worker)
            if worker.depth == 0 or not look_up(cache, key, worker):
                symmetry = random_below(worker.random, SYMMETRIES)
                infer(runner, worker.position, worker.verdicts[:], symmetry, tree.header.settings.policy_temperature)
                read_opinion(runner.opinion, worker)
                rank_moves(worker, runner.opinion.policy, KEPT_MOVES if worker.depth else MAX_MOVES)
                if worker.depth:
                    remember(cache, key, worker)
        if is_over(worker):
            worker.evaluation.move_count = 0
        recompute(tree, worker)


class NetworkEvaluator:
    shape = Shape(KEPT_MOVES)
    advantage = 0.0

    def __init__(self, network: Network, cache_size: int) -> None:
        self.network, self._cache_size = network, cache_size
        self._cache = new_cache(cache_size)
        self._size = (0, 0)
        self._runners: list[Runner] = []

    def _runner(self, position: Position, thread: int) -> Runner:
        size = int(position.board.width), int(position.board.height)
        if size != self._size:
            self._runners.clear()  # first, so that two sets of weights are never held at once
            self._runners, self._size = [new_runner(self.network, build_program(self.network, *size))], size
        while len(self._runners) <= thread:
            self._runners.append(new_runner(self.network, self._runners[0].program))
        self._runners[thread].encoder.advantage = self.advantage
        return self._runners[thread]

    def prepare(self, position: Position) -> float:
        self._runner(position, 0)
        began = time.monotonic()
        self.opinion(position, 0)
        return time.monotonic() - began

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        return partial(_loop, tree, worker, self._runner(tree.header.root, thread), self._cache)

    def rescale(self, tree: Tree) -> None:
        recompute_all(tree)

    def opinion(self, position: Position, symmetry: int) -> tuple[Record, Array]:
        """Return the network's OPINION of a position, and the verdict on each move."""
        runner, verdicts = self._runner(position, 0), np.zeros(POINTS, np.uint8)
        fill_verdicts(position, verdicts)
        infer(runner, position, verdicts, symmetry, 1.0)
        return clone_record(runner.opinion), verdicts

    def clear(self) -> None:
        self._cache = new_cache(self._cache_size)
