"""The evaluator of preset `rave`: a leaf is worth one learned rollout, and its priors come from the tree policy."""

import numpy as np

from goengine.board.board import opponent
from goengine.board.points import PASS, POINTS
from goengine.board.position import LEGAL, OCCUPIED, Position, area_komi
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.memory import copy
from goengine.playout.learned import forget_moves, remember_reply, roll_out
from goengine.playout.policies import Policies
from goengine.playout.simulator import Simulator, new_replies, new_simulator
from goengine.playout.softmax import fill_chances, list_tree_features
from goengine.playout.state import make_move, start_from
from goengine.search.backup import average, utility_of
from goengine.search.evaluators.evaluator import Evaluator
from goengine.search.leaves import count_leaf, find_moves, is_counted, is_expandable, rank_moves
from goengine.search.loop import Steps
from goengine.search.selection import choose_rave
from goengine.search.tree import MAX_MOVES, Tree, TreeShape

_KEPT_MOVES = 47
_PASS_PRIOR = 0.01
_REPLY_VISITS = 30  # A move is a good reply once it has this many visits, and half of its parent's.


@kernel
def _list_moves(header: Record, leaf: Record, simulator: Simulator, room: int) -> None:
    sheet = simulator.sheet
    list_tree_features(sheet, simulator.rollout.state, simulator.tree_policy.numbers, leaf.position.to_move)
    fill_chances(sheet, simulator.tree_policy.weights, header.settings.policy_temperature)
    sheet.chance[PASS] = _PASS_PRIOR
    find_moves(header, leaf)
    for point in range(POINTS):
        if sheet.chance[point] == 0 and leaf.legality[point] == LEGAL:
            leaf.legality[point] = OCCUPIED
    rank_moves(leaf, sheet.chance, room)


@kernel
def simulate(tree: Tree, leaf: Record, random: Record, simulator: Simulator, room: int) -> None:
    """Evaluate a leaf by a rollout, and list its likeliest `room` moves if it is to be expanded."""
    rollout = simulator.rollout
    policy = simulator.rollout_policy
    position = leaf.position
    copy(rollout.state, simulator.root)
    for depth in range(leaf.depth):
        node = tree.nodes[leaf.path[depth]]
        edge = tree.edges[leaf.edges[depth]]
        if edge.visits >= _REPLY_VISITS and 2 * edge.visits > node.visits:
            remember_reply(rollout.state, node.to_move, edge.move, simulator.replies)
        make_move(rollout.state, policy.weights, edge.move, node.to_move)
    leaf.evaluation.move_count = 0
    if is_expandable(tree, leaf):
        _list_moves(tree.header, leaf, simulator, room)
    komi = area_komi(position)
    if is_counted(leaf):
        forget_moves(rollout)
    else:
        roll_out(rollout, policy, position.to_move, simulator.replies, tree.header.settings.replies, random)
        copy(position.board, rollout.state.board)
    count_leaf(leaf, komi)


@kernel
def _update_amaf(tree: Tree, leaf: Record, first_mover: Array) -> None:
    """All moves as first: a node's move gets the outcome if its player made it at any later time, before the other."""
    utility = np.float32(utility_of(tree.header, leaf.evaluation.values))
    for depth in range(leaf.depth, -1, -1):
        node = tree.nodes[leaf.path[depth]]
        if depth < leaf.depth:
            first_mover[tree.edges[leaf.edges[depth]].move] = node.to_move
        first_mover[PASS] = opponent(node.to_move)
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            amaf = tree.amaf[np.uint32(index)]
            counts = np.float32(first_mover[unsigned(tree.edges[np.uint32(index)].move)] == node.to_move)
            amaf.visits += counts
            amaf.total += counts * utility


@inline
def _evaluate(tree: Tree, leaves: Array, random: Record, simulator: Simulator) -> None:
    for leaf in leaves:
        simulate(tree, leaf, random, simulator, _KEPT_MOVES if leaf.depth else MAX_MOVES)
        _update_amaf(tree, leaf, simulator.rollout.first_mover)


class RolloutEvaluator(Evaluator):
    steps = Steps(choose_rave, _evaluate, average)
    shape = TreeShape(8, _KEPT_MOVES, has_amaf=True)

    def __init__(self, policies: Policies) -> None:
        self._policies = policies
        self._replies = new_replies()

    def state(self, root: Position, thread: int) -> Simulator:
        simulator = new_simulator(self._policies, self._replies)
        start_from(simulator.root, simulator.rollout_policy.weights, root)
        return simulator

    def clear(self) -> None:
        self._replies = new_replies()
