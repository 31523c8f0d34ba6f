"""The evaluator of the network's search for a problem. A leaf's value is not who wins, but whose the stones become.

A network that sees no ko threats takes a ko for a clean result. So either player may retake a ko at once, at a price.
The first to do so is the only one who may, for the rest of that line. In place of a lead, a leaf has 1 if that was
Black and -1 if it was White, so a move's mean lead tells whether its result rests on a ko.
"""

from typing import Any, NamedTuple

import numpy as np

from goengine.board.board import end_point, opponent
from goengine.board.points import BLACK, EMPTY, PASS, POINTS, SYMMETRIES, WHITE
from goengine.board.position import Position
from goengine.jit.kernel import Array, Record, inline
from goengine.jit.random import random_below
from goengine.network.inference import Runner, infer
from goengine.network.layers import Network
from goengine.search.backup import recompute
from goengine.search.evaluators.network import NetworkEvaluator, evaluate_by_prediction, evaluate_without_network
from goengine.search.loop import Steps
from goengine.search.selection import choose_puct
from goengine.search.tree import Tree

_MOST_RETAKES = 3
_RETAKE_PRIOR = 0.3
_KO_PRICE = 0.6  # for all that is at stake, which is worth about 2


class FateState(NamedTuple):
    runner: Runner
    cache: Array
    weights: Array


@inline
def _retakes(position: Position, depth: int) -> tuple[int, int]:
    """Return who has retaken a ko at once in the last `depth` moves, or EMPTY, and how often."""
    player = EMPTY
    count = 0
    for turn in range(position.turn - depth + 1, position.turn):
        after = position.past_hash[turn + 1] if turn + 1 < position.turn else position.board.hash
        if after == position.past_hash[turn - 1] != position.past_hash[turn]:
            player = position.past_mover[turn]
            count += 1
    return player, count


@inline
def _add_move(evaluation: Record, point: int, prior: float) -> None:
    """Put a move into the list, which is likeliest first."""
    place = evaluation.move_count
    evaluation.move_count += 1
    while place > 0 and evaluation.priors[place - 1] < prior:
        evaluation.moves[place] = evaluation.moves[place - 1]
        evaluation.priors[place] = evaluation.priors[place - 1]
        place -= 1
    evaluation.moves[place] = point
    evaluation.priors[place] = prior


@inline
def _evaluate(tree: Tree, leaves: Array, random: Record, state: FateState) -> None:
    for leaf in leaves:
        position = leaf.position
        evaluation = leaf.evaluation
        if not evaluate_without_network(tree.header, leaf, state.cache):
            symmetry = random_below(random, SYMMETRIES)
            infer(state.runner, position, leaf.legality[:], symmetry, tree.header.settings.policy_temperature, 1)
            evaluate_by_prediction(state.runner.prediction, leaf, state.cache)
        retaker, count = _retakes(position, leaf.depth)
        may_retake = leaf.depth > 0 and retaker != opponent(position.to_move) and count < _MOST_RETAKES
        ko = position.board.ko
        if may_retake and ko != PASS and tree.header.avoid_until[position.to_move, ko] <= leaf.depth:
            _add_move(evaluation, ko, _RETAKE_PRIOR)
        evaluation.values.lead = (retaker == BLACK) - (retaker == WHITE)
        value = -_KO_PRICE * evaluation.values.lead
        for point in range(end_point(position.board)):
            value += state.weights[point] * evaluation.ownership[point]
        evaluation.values.result = value


class FateEvaluator(NetworkEvaluator):
    steps = Steps(choose_puct, _evaluate, recompute)

    def __init__(self, network: Network, cache_size: int, threads: int, precision: str) -> None:
        super().__init__(network, cache_size, threads, precision)
        self.visits_per_leaf = 0
        self.weights = np.zeros(POINTS, np.float32)  # what owning each point is worth

    def state(self, root: Position, thread: int) -> Any:
        return FateState(self._runner(root, thread), self._cache, self.weights)
