"""The evaluator of preset `alphago`: a node's value mixes its rollouts with the network's values below it.

The two are asynchronous. A node is expanded at once, with the tree policy's priors, and rollouts go on through it.
Every few visits a thread takes the highest node on its path that the network has not seen. While it runs the network,
the others go on searching; it then replaces the node's priors and folds the value into the path.
"""

from typing import NamedTuple

import numpy as np

from goengine.board.points import SYMMETRIES
from goengine.board.position import Position, advance
from goengine.jit.atomics import compare_and_set
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import clear, copy
from goengine.jit.random import random_below
from goengine.network.inference import Runner, infer
from goengine.network.layers import Network
from goengine.playout.policies import Policies
from goengine.playout.simulator import Simulator
from goengine.search.backup import add_sample, end_visit, utility_of
from goengine.search.evaluators.network import NetworkEvaluator, read_prediction
from goengine.search.evaluators.rollouts import RolloutEvaluator, simulate
from goengine.search.leaves import find_moves, is_over
from goengine.search.loop import Steps
from goengine.search.selection import choose_rave
from goengine.search.tree import MAX_MOVES, Tree, TreeShape


class MixtureState(NamedTuple):
    simulator: Simulator
    runner: Runner
    rollouts_left: Array  # one number: until the network's next turn


@inline
def _blend(node: Record, network: Record, rollouts: Record, mix: float) -> None:
    node.utility = (1 - mix) * network.utility + mix * rollouts.utility
    node.utility_squared = (1 - mix) * network.utility_squared + mix * rollouts.utility_squared
    node.mean.result = (1 - mix) * network.mean.result + mix * rollouts.mean.result
    node.mean.score = (1 - mix) * network.mean.score + mix * rollouts.mean.score
    node.mean.score_squared = (1 - mix) * network.mean.score_squared + mix * rollouts.mean.score_squared
    node.mean.lead = (1 - mix) * network.mean.lead + mix * rollouts.mean.lead


@kernel
def _mix_path(tree: Tree, leaf: Record) -> None:
    """Mix each node's two means. One that the network has not reached borrows its parent's, as its siblings do."""
    network = tree.sources[0].rollouts
    for depth in range(leaf.depth + 1):
        sources = tree.sources[leaf.path[depth]]
        if sources.network.visits:
            network = sources.network
        _blend(tree.nodes[leaf.path[depth]], network, sources.rollouts, tree.header.settings.mix)


@inline
def _claim_unseen(tree: Tree, leaf: Record) -> bool:
    """Move the leaf back to the first expanded node of its path that no thread has shown to the network."""
    for depth in range(leaf.depth + 1):
        index = leaf.path[depth]
        if tree.nodes[index].edge_count and compare_and_set(tree.sources[index], "is_seen", 0, 1):
            copy(leaf.position, tree.header.root)
            for step in range(depth):
                advance(leaf.position, tree.edges[leaf.edges[step]].move, leaf.position.to_move)
            leaf.depth = depth
            return True
    return False


@kernel
def _ask_network(tree: Tree, leaf: Record, random: Record, runner: Runner) -> None:
    find_moves(tree.header, leaf)
    symmetry = random_below(random, SYMMETRIES)
    infer(runner, leaf.position, leaf.legality[:], symmetry, tree.header.settings.policy_temperature, 1)
    node = tree.nodes[leaf.path[leaf.depth]]
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        tree.edges[index].prior = runner.prediction.policy[tree.edges[index].move]
    read_prediction(runner.prediction, leaf)
    values = leaf.evaluation.values
    for depth in range(leaf.depth + 1):
        add_sample(tree.sources[leaf.path[depth]].network, values, utility_of(tree.header, values))
    _mix_path(tree, leaf)


@inline
def _evaluate(tree: Tree, leaves: Array, random: Record, state: MixtureState) -> None:
    for leaf in leaves:
        simulate(tree, leaf, random, state.simulator, MAX_MOVES)


@kernel
def _back_up(tree: Tree, leaf: Record, random: Record, state: MixtureState) -> None:
    values = leaf.evaluation.values
    utility = utility_of(tree.header, values)
    if tree.nodes[leaf.path[leaf.depth]].visits == 0:
        clear(tree.sources[leaf.path[leaf.depth]])
    for depth in range(leaf.depth + 1):
        add_sample(tree.sources[leaf.path[depth]].rollouts, values, utility)
        if is_over(leaf):  # The network is not asked about a finished game.
            add_sample(tree.sources[leaf.path[depth]].network, values, utility)
    _mix_path(tree, leaf)
    end_visit(tree, leaf)
    state.rollouts_left[0] -= 1
    if state.rollouts_left[0] <= 0 and _claim_unseen(tree, leaf):
        _ask_network(tree, leaf, random, state.runner)
        if tree.nodes[0].visits > 1:  # The root's turn is an extra one.
            state.rollouts_left[0] = tree.header.settings.rollouts


class MixtureEvaluator(NetworkEvaluator):
    steps = Steps(choose_rave, _evaluate, _back_up)
    shape = TreeShape(40, has_sources=True)

    def __init__(self, network: Network, policies: Policies, threads: int, precision: str) -> None:
        super().__init__(network, 0, threads, precision)
        self.visits_per_leaf = 0
        self._rollouts = RolloutEvaluator(policies)

    def state(self, root: Position, thread: int) -> MixtureState:
        return MixtureState(self._rollouts.state(root, thread), self._runner(root, thread), np.zeros(1))

    def clear(self) -> None:
        self._rollouts.clear()
