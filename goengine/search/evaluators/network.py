"""The evaluator of preset `zero`: a network, on the CPU, gives a leaf's value and the priors of its moves."""

import time
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from goengine.board.board import end_point
from goengine.board.points import BLACK, POINTS, SYMMETRIES
from goengine.board.position import Position, area_komi, fill_legality
from goengine.errors import GoError
from goengine.features.encoder import set_profile
from goengine.features.profiles import Profile
from goengine.jit.formats import Format
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import clone_record
from goengine.jit.random import random_below
from goengine.network.calibration import rounded_program
from goengine.network.forward import MAX_PARTS, assist, new_team
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.precision import choose_format
from goengine.search.backup import recompute
from goengine.search.cache import KEPT_MOVES, leaf_key, look_up, new_cache, remember
from goengine.search.evaluators.evaluator import Evaluator
from goengine.search.leaves import count_leaf, find_moves, is_counted, rank_moves
from goengine.search.loop import Steps, leaves_allowed
from goengine.search.selection import choose_puct
from goengine.search.tree import MAX_MOVES, Tree, TreeShape

LEAST_SHARED_WEIGHTS = 2_000_000  # A smaller network's steps are too short for threads to share.
_VISITS_PER_LEAF = 16  # Threads that a young tree has no leaf for share the evaluations of the others.


class NetworkState(NamedTuple):
    runner: Runner
    cache: Array


@kernel
def read_prediction(prediction: Record, leaf: Record) -> None:
    """Put a network's values and ownership into a leaf's evaluation, from Black's view."""
    evaluation = leaf.evaluation
    sign = 1 if leaf.position.to_move == BLACK else -1
    evaluation.values.result = sign * (prediction.win - prediction.loss)
    evaluation.values.score = sign * prediction.score
    evaluation.values.lead = sign * prediction.lead
    evaluation.values.score_squared = prediction.score**2 + prediction.deviation**2
    evaluation.no_result = prediction.no_result
    for point in range(end_point(leaf.position.board)):
        evaluation.ownership[point] = np.float32(sign) * prediction.ownership[point]


@inline
def evaluate_without_network(header: Record, leaf: Record, cache: Array) -> bool:
    """Evaluate a leaf by the count or from the cache, and return whether that could be done."""
    if is_counted(leaf):
        count_leaf(leaf, area_komi(leaf.position))
        return True
    find_moves(header, leaf)
    return leaf.depth > 0 and look_up(cache, leaf_key(leaf), leaf)


@inline
def evaluate_by_prediction(prediction: Record, leaf: Record, cache: Array) -> None:
    read_prediction(prediction, leaf)
    rank_moves(leaf, prediction.policy, KEPT_MOVES if leaf.depth else MAX_MOVES)
    if leaf.depth:
        remember(cache, leaf_key(leaf), leaf)


@inline
def _evaluate(tree: Tree, leaves: Array, random: Record, state: NetworkState) -> None:
    runner = state.runner
    for leaf in leaves:
        if not evaluate_without_network(tree.header, leaf, state.cache):
            parts = 1
            if tree.header.visits_per_leaf:
                parts = min(-(-len(runner.team.jobs) // max(leaves_allowed(tree), 1)), MAX_PARTS)
            symmetry = random_below(random, SYMMETRIES)
            infer(runner, leaf.position, leaf.legality[:], symmetry, tree.header.settings.policy_temperature, parts)
            evaluate_by_prediction(runner.prediction, leaf, state.cache)


@inline
def _assist(state: NetworkState) -> bool:
    return assist(state.runner.program, state.runner.team, state.runner.thread)


class NetworkEvaluator(Evaluator):
    steps = Steps(choose_puct, _evaluate, recompute, _assist)
    shape = TreeShape(KEPT_MOVES, KEPT_MOVES)

    def __init__(self, network: Network, cache_size: int, threads: int, precision: str) -> None:
        self.network = network
        if threads > 1 and network.weight_count >= LEAST_SHARED_WEIGHTS:
            self.visits_per_leaf = _VISITS_PER_LEAF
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

    def state(self, root: Position, thread: int) -> Any:
        return NetworkState(self._runner(root, thread), self._cache)

    def prepare(self, position: Position) -> float:
        self.state(position, 0)
        began = time.monotonic()
        self.prediction(position, 0)
        return time.monotonic() - began

    def prediction(self, position: Position, symmetry: int, profile: Profile | None = None) -> tuple[Record, Array]:
        """Return the PREDICTION for a position, and each move's legality. Raise GoError if it overflows."""
        runner = self._runner(position, 0)
        if profile:
            runner = new_runner(self.network, runner.program, runner.team)
            set_profile(runner.encoder, profile, self._size[0] * self._size[1])
        legality = np.zeros(POINTS, np.uint8)
        fill_legality(position, legality)
        self._infer(runner, position, legality, symmetry)
        if runner.prediction.has_overflowed:
            raise GoError(f"the network {self.network.name} is damaged: its outputs overflow")
        return clone_record(runner.prediction), legality

    def _infer(self, runner: Runner, position: Position, legality: Array, symmetry: int) -> None:
        infer(runner, position, legality, symmetry, 1.0, 1)

    def clear(self) -> None:
        self._cache = new_cache(self._cache_size)
