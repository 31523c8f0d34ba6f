"""The evaluator of preset `alphago`: a node's value mixes its rollouts with the network's opinions below it.

The two are asynchronous. A node is expanded at once, with the tree policy's priors, and rollouts go on through it.
Every few visits a thread takes the highest node on its path that the network has not seen. While it runs the network,
the others go on searching; it then replaces the node's priors and folds the value into the path.
"""

from collections.abc import Callable
from functools import partial

from goengine.board.points import SYMMETRIES
from goengine.board.position import Position, advance
from goengine.jit.atomics import atomic_add, compare_and_set
from goengine.jit.kernel import Record, inline, kernel
from goengine.jit.memory import clear, copy
from goengine.jit.random import random_below
from goengine.network.inference import Runner, infer
from goengine.network.layers import Network
from goengine.playout.policies import Policies
from goengine.playout.state import start_from
from goengine.search.backup import expand, take_in, utility_of
from goengine.search.by_network import NetworkEvaluator, read_opinion
from goengine.search.by_rollouts import Simulator, new_replies, new_simulator, simulate
from goengine.search.selection import RAVE, find_moves, is_over, select
from goengine.search.tree import MAX_MOVES, Shape, Tree


@inline
def _blend(node: Record, network: Record, rollouts: Record, mix: float) -> None:
    node.utility = (1 - mix) * network.utility + mix * rollouts.utility
    node.utility_squared = (1 - mix) * network.utility_squared + mix * rollouts.utility_squared
    node.mean.result = (1 - mix) * network.mean.result + mix * rollouts.mean.result
    node.mean.score = (1 - mix) * network.mean.score + mix * rollouts.mean.score
    node.mean.score_squared = (1 - mix) * network.mean.score_squared + mix * rollouts.mean.score_squared
    node.mean.lead = (1 - mix) * network.mean.lead + mix * rollouts.mean.lead


@kernel
def _mix_path(tree: Tree, worker: Record) -> None:
    """A node that the network has not reached borrows its parent's opinion, so that siblings can be compared."""
    network = tree.sources[0].rollouts
    for depth in range(worker.depth + 1):
        sources = tree.sources[worker.path[depth]]
        if sources.network.visits:
            network = sources.network
        _blend(tree.nodes[worker.path[depth]], network, sources.rollouts, tree.header.settings.mix)


@kernel
def _back_up_rollout(tree: Tree, worker: Record) -> None:
    values, leaf = worker.evaluation.values, worker.path[worker.depth]
    utility = utility_of(tree.header, values)
    if tree.nodes[leaf].visits == 0:
        clear(tree.sources[leaf])
    for depth in range(worker.depth + 1):
        take_in(tree.sources[worker.path[depth]].rollouts, values, utility)
        if is_over(worker):  # The network is not asked about a finished game.
            take_in(tree.sources[worker.path[depth]].network, values, utility)
    _mix_path(tree, worker)
    for depth in range(worker.depth + 1):
        atomic_add(tree.nodes[worker.path[depth]], "visits", 1)
        atomic_add(tree.nodes[worker.path[depth]], "in_flight", -1)
    expand(tree, worker)


@inline
def _claim_unseen(tree: Tree, worker: Record) -> bool:
    """Take the worker back to the first expanded node of its path that no thread has shown to the network."""
    for depth in range(worker.depth + 1):
        index = worker.path[depth]
        if tree.nodes[index].edge_count and compare_and_set(tree.sources[index], "is_seen", 0, 1):
            copy(worker.position, tree.header.root)
            for step in range(depth):
                advance(worker.position, worker.moves[step], worker.position.to_move)
            worker.depth = depth
            return True
    return False


@kernel
def _consult(tree: Tree, worker: Record, runner: Runner) -> None:
    find_moves(tree, worker)
    symmetry = random_below(worker.random, SYMMETRIES)
    infer(runner, worker.position, worker.verdicts[:], symmetry, tree.header.settings.policy_temperature, 1)
    node, values = tree.nodes[worker.path[worker.depth]], worker.evaluation.values
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        tree.edges[index].prior = runner.opinion.policy[tree.edges[index].move]
    read_opinion(runner.opinion, worker)
    for depth in range(worker.depth + 1):
        take_in(tree.sources[worker.path[depth]].network, values, utility_of(tree.header, values))
    _mix_path(tree, worker)


@kernel
def _loop(tree: Tree, worker: Record, simulator: Simulator, runner: Runner) -> None:
    start_from(simulator.root, simulator.rollout_policy.weights, tree.header.root)
    to_wait = 0.0
    while select(tree, worker, RAVE):
        simulate(tree, worker, simulator, MAX_MOVES)
        _back_up_rollout(tree, worker)
        to_wait -= 1
        if to_wait <= 0 and _claim_unseen(tree, worker):
            _consult(tree, worker, runner)
            to_wait = tree.header.settings.rollouts


class MixtureEvaluator(NetworkEvaluator):
    shape = Shape(40, has_sources=True)

    def __init__(self, network: Network, policies: Policies, threads: int, precision: str) -> None:
        super().__init__(network, 0, threads, precision)
        self._policies, self._replies = policies, new_replies()

    def prepare(self, position: Position) -> float:
        new_simulator(self._policies)
        return super().prepare(position)

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        simulator = new_simulator(self._policies, self._replies)
        return partial(_loop, tree, worker, simulator, self._runner(tree.header.root, thread))

    def rescale(self, tree: Tree) -> None:
        """Plain averages cannot be rebuilt, so this preset has no moving score term."""

    def clear(self) -> None:
        self._replies = new_replies()
