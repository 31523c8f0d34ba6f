"""The evaluator of preset `rave`: a leaf is worth one learned rollout, and its priors come from the tree policy."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from goengine.board.board import opponent
from goengine.board.points import PASS, POINTS
from goengine.board.position import LEGAL, OCCUPIED, Position, area_komi
from goengine.jit.kernel import Array, Record, kernel, unsigned
from goengine.jit.memory import copy, new_record
from goengine.playout.learned import REPLY, ROLLOUT, RolloutPolicy, forget_moves, remember_reply, roll_out
from goengine.playout.policies import Policies, TreePolicy
from goengine.playout.softmax import SHEET, fill_chances, list_tree_features
from goengine.playout.state import STATE, make_move, start_from
from goengine.search.backup import average, utility_of
from goengine.search.selection import RAVE, count_leaf, find_moves, is_counted, is_ripe, rank_moves, select
from goengine.search.tree import MAX_MOVES, Shape, Tree

_KEPT_MOVES = 47  # below the root, beside the pass
_PASS_PRIOR = 0.01
_REPLY_VISITS = 30  # A move is a good reply once it has this many visits, and half of its parent's.


class Simulator(NamedTuple):
    """All that one thread needs for rollouts and for the tree policy."""

    rollout_policy: RolloutPolicy
    tree_policy: TreePolicy
    replies: Array  # shared by the threads
    root: Record  # a STATE
    rollout: Record
    sheet: Record


def new_simulator(policies: Policies, replies: Array | None = None) -> Simulator:
    scratch = map(new_record, (STATE, ROLLOUT, SHEET))
    return Simulator(policies.rollout, policies.tree, new_replies() if replies is None else replies, *scratch)


def new_replies() -> Array:
    return np.zeros((3, POINTS), REPLY)


@kernel
def _list_moves(tree: Tree, worker: Record, simulator: Simulator, room: int) -> None:
    sheet, policy = simulator.sheet, simulator.tree_policy
    list_tree_features(sheet, simulator.rollout.state, policy.numbers, worker.position.to_move)
    fill_chances(sheet, policy.weights, tree.header.settings.policy_temperature)
    sheet.chance[PASS] = _PASS_PRIOR
    find_moves(tree, worker)
    for point in range(POINTS):
        if sheet.chance[point] == 0 and worker.verdicts[point] == LEGAL:
            worker.verdicts[point] = OCCUPIED
    rank_moves(worker, sheet.chance, room)


@kernel
def simulate(tree: Tree, worker: Record, simulator: Simulator, room: int) -> None:
    """Evaluate the worker's leaf by a rollout, and list its likeliest `room` moves if it is to be expanded."""
    rollout, policy, position = simulator.rollout, simulator.rollout_policy, worker.position
    copy(rollout.state, simulator.root)
    for depth in range(worker.depth):
        node, child = tree.nodes[worker.path[depth]], tree.nodes[worker.path[depth + 1]]
        if child.visits >= _REPLY_VISITS and 2 * child.visits > node.visits:
            remember_reply(rollout.state, node.to_move, worker.moves[depth], simulator.replies)
        make_move(rollout.state, policy.weights, worker.moves[depth], node.to_move)
    worker.evaluation.move_count = 0
    if is_ripe(tree, worker):
        _list_moves(tree, worker, simulator, room)
    komi = area_komi(position)
    if is_counted(worker):
        forget_moves(rollout)
    else:
        roll_out(rollout, policy, position.to_move, simulator.replies, tree.header.settings.replies, worker.random)
        copy(position.board, rollout.state.board)
    count_leaf(worker, komi)


@kernel
def _share_outcome(tree: Tree, worker: Record, first_mover: Array) -> None:
    """All moves as first: a node's move gets the outcome if its player made it at any later time, before the other."""
    utility = np.float32(utility_of(tree.header, worker.evaluation.values))
    for depth in range(worker.depth, -1, -1):
        node = tree.nodes[worker.path[depth]]
        if depth < worker.depth:
            first_mover[worker.moves[depth]] = node.to_move
        first_mover[PASS] = opponent(node.to_move)
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            shared = tree.shared[np.uint32(index)]
            counts = np.float32(first_mover[unsigned(tree.edges[np.uint32(index)].move)] == node.to_move)
            shared.visits, shared.total = shared.visits + counts, shared.total + counts * utility


@kernel
def _loop(tree: Tree, worker: Record, simulator: Simulator) -> None:
    start_from(simulator.root, simulator.rollout_policy.weights, tree.header.root)
    while select(tree, worker, RAVE):
        simulate(tree, worker, simulator, _KEPT_MOVES if worker.depth else MAX_MOVES)
        _share_outcome(tree, worker, simulator.rollout.first_mover)
        average(tree, worker)


@kernel
def sum_rollouts(position: Position, worker: Record, simulator: Simulator, count: int, total: Array) -> int:
    """Add up the ownership at the end of `count` rollouts, and return how many moves they took."""
    rollout, policy, moves = simulator.rollout, simulator.rollout_policy, 0
    start_from(simulator.root, policy.weights, position)
    for _ in range(count):
        copy(rollout.state, simulator.root)
        moves += roll_out(rollout, policy, position.to_move, simulator.replies, 0.0, worker.random)
        copy(worker.position.board, rollout.state.board)
        count_leaf(worker, 0.0)
        for point in range(POINTS):
            total[point] += worker.evaluation.ownership[point]
    return moves


class RolloutEvaluator:
    shape = Shape(8, has_shared=True)
    advantage = 0.0

    def __init__(self, policies: Policies) -> None:
        self._policies, self._replies = policies, new_replies()

    def prepare(self, position: Position) -> float:
        new_simulator(self._policies)
        return 0.0

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        return partial(_loop, tree, worker, new_simulator(self._policies, self._replies))

    def rescale(self, tree: Tree) -> None:
        """Plain averages cannot be rebuilt, so this preset has no moving score term."""

    def clear(self) -> None:
        self._replies = new_replies()
