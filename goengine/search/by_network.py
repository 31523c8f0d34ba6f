"""The evaluator of preset `zero`: a network gives a leaf's value and the priors of its moves."""

import time
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from goengine.board.board import end_point
from goengine.board.points import BLACK, POINTS, SYMMETRIES
from goengine.board.position import Position, area_komi, fill_verdicts
from goengine.errors import GoError
from goengine.features.encoder import set_profile
from goengine.features.profiles import Profile
from goengine.jit.atomics import acquire, atomic_add, compare_and_set
from goengine.jit.formats import Format
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import clone_record
from goengine.jit.random import random_below
from goengine.network.calibration import rounded_program
from goengine.network.forward import MAX_PARTS, assist, new_team
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.precision import choose_format
from goengine.search.backup import recompute, recompute_all
from goengine.search.cache import KEPT_MOVES, leaf_key, look_up, new_cache, remember
from goengine.search.selection import PUCT, count_leaf, find_moves, is_counted, is_over, rank_moves, select
from goengine.search.tree import MAX_MOVES, Shape, Tree

LEAST_SHARED_WEIGHTS = 2_000_000  # A smaller network's steps are too short for threads to share.
_VISITS_PER_LEAF = 16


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


@inline
def _take_lead(tree: Tree, runner: Runner, visits_per_leaf: int) -> int:
    """Help the other threads until the tree has room for one more leaf. Return into how many parts to cut its work."""
    threads = len(runner.team.jobs)
    while True:
        visits = tree.nodes[0].visits
        leaves = min(1 + visits // visits_per_leaf, max(tree.header.visit_limit - visits, 1))
        leading = acquire(runner.team.leaders, "leading")
        if leading < leaves and compare_and_set(runner.team.leaders, "leading", leading, leading + 1):
            return min((threads + leaves - 1) // leaves, MAX_PARTS)
        assist(runner.program, runner.team, runner.thread)


@kernel
def _loop(tree: Tree, worker: Record, runner: Runner, cache: Array, visits_per_leaf: int) -> None:
    """With `visits_per_leaf`, a young tree has only one leaf in flight for so many visits, and threads share it."""
    is_searching = True
    while is_searching:
        parts = _take_lead(tree, runner, visits_per_leaf) if visits_per_leaf else 1
        is_searching = select(tree, worker, PUCT)
        if is_searching:
            if is_counted(worker):
                count_leaf(worker, area_komi(worker.position))
            else:
                find_moves(tree, worker)
                key = leaf_key(worker)
                if worker.depth == 0 or not look_up(cache, key, worker):
                    symmetry = random_below(worker.random, SYMMETRIES)
                    temperature = tree.header.settings.policy_temperature
                    infer(runner, worker.position, worker.verdicts[:], symmetry, temperature, parts)
                    read_opinion(runner.opinion, worker)
                    rank_moves(worker, runner.opinion.policy, KEPT_MOVES if worker.depth else MAX_MOVES)
                    if worker.depth:
                        remember(cache, key, worker)
            if is_over(worker):
                worker.evaluation.move_count = 0
            recompute(tree, worker)
        if visits_per_leaf:
            atomic_add(runner.team.leaders, "leading", -1)
    while acquire(runner.team.leaders, "leading"):
        assist(runner.program, runner.team, runner.thread)


class NetworkEvaluator:
    shape = Shape(KEPT_MOVES)
    advantage = 0.0

    def __init__(self, network: Network, cache_size: int, threads: int, precision: str) -> None:
        self.network = network
        self._cache_size = cache_size
        self._cache = new_cache(cache_size)
        self._threads = threads
        self._precision = precision
        self._size = (0, 0)
        self._runners: list[Runner] = []

    @cached_property
    def form(self) -> Format:
        """The arithmetic in use. Finding it out may be slow."""
        return choose_format(self.network, self._precision)

    def _runner(self, position: Position, thread: int) -> Runner:
        size = int(position.board.width), int(position.board.height)
        if size != self._size:
            self._size = (0, 0)
            self._runners.clear()  # first, so that two sets of weights are never held at once
            program = rounded_program(self.network, *size, self.form)
            team = new_team(program, self._threads)
            self._runners = [new_runner(self.network, program, team, index) for index in range(self._threads)]
            self._size = size
        self._runners[thread].encoder.advantage = self.advantage
        return self._runners[thread]

    def prepare(self, position: Position) -> float:
        self._runner(position, 0)
        began = time.monotonic()
        self.opinion(position, 0)
        return time.monotonic() - began

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        is_shared = self._threads > 1 and self.network.weight_count >= LEAST_SHARED_WEIGHTS
        runner = self._runner(tree.header.root, thread)
        return partial(_loop, tree, worker, runner, self._cache, _VISITS_PER_LEAF if is_shared else 0)

    def rescale(self, tree: Tree) -> None:
        recompute_all(tree)

    def opinion(self, position: Position, symmetry: int, profile: Profile | None = None) -> tuple[Record, Array]:
        """Return the network's OPINION of a position, and the verdict on each move. Raise GoError if it overflows."""
        runner = self._runner(position, 0)
        if profile:
            runner = new_runner(self.network, runner.program, runner.team)
            set_profile(runner.encoder, profile, self._size[0] * self._size[1])
        verdicts = np.zeros(POINTS, np.uint8)
        fill_verdicts(position, verdicts)
        self._infer(runner, position, verdicts, symmetry)
        if runner.opinion.has_overflowed:
            raise GoError(f"the network {self.network.name} is damaged: its outputs overflow")
        return clone_record(runner.opinion), verdicts

    def _infer(self, runner: Runner, position: Position, verdicts: Array, symmetry: int) -> None:
        infer(runner, position, verdicts, symmetry, 1.0, 1)

    def clear(self) -> None:
        self._cache = new_cache(self._cache_size)
