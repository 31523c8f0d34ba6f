"""The way up: store a leaf's evaluation, and bring its ancestors up to date.

Threads do not lock a node's means. `recompute` rebuilds them from the children on every visit, so a write that loses
a race is repaired by the next; `average` may lose one sample in a great many.
"""

import math

import numpy as np

from goengine.board.board import end_point, in_atari, is_stone
from goengine.board.points import BLACK, PASS, POINTS, STRIDE
from goengine.board.position import RECENT, Position
from goengine.jit.atomics import atomic_add, exchange, release
from goengine.jit.kernel import Record, inline, kernel
from goengine.jit.memory import clear, copy
from goengine.jit.random import mix
from goengine.search.details import add_details
from goengine.search.tree import BIAS_SLOTS, Tree

_STATIC_WIDTH, _DYNAMIC_WIDTH = 2.0, 0.75  # of the score terms, in points per unit of the board's side
_BLUR = 1.4  # Averaging an arctangent over a normal score is much like widening it by this times the variance.
_BIAS_EXPONENT = 0.85


@inline
def utility_of(header: Record, values: Record) -> float:
    """Return the result plus two bounded score terms, so that points still matter in a game that is won or lost."""
    settings, area = header.settings, header.root.board.width * header.root.board.height
    blur = _BLUR * max(values.score_squared - values.score**2, 0.0)
    static = math.atan(values.score / math.sqrt(_STATIC_WIDTH**2 * area + blur))
    dynamic = math.atan((values.score - header.score_centre) / math.sqrt(_DYNAMIC_WIDTH**2 * area + blur))
    return values.result + (settings.static_score * static + settings.dynamic_score * dynamic) * 2 / math.pi


@kernel
def expand(tree: Tree, worker: Record) -> None:
    """Give the leaf its edges, and count its ownership."""
    evaluation, leaf = worker.evaluation, tree.nodes[worker.path[worker.depth]]
    if evaluation.move_count and leaf.edge_count == 0:
        leaf.first_edge = atomic_add(tree.header, "edge_count", evaluation.move_count)
        for index in range(evaluation.move_count):
            edge = tree.edges[leaf.first_edge + index]
            edge.child, edge.move, edge.prior = 0, evaluation.moves[index], evaluation.priors[index]
            if len(tree.shared):
                clear(tree.shared[leaf.first_edge + index])
        release(leaf, "edge_count", evaluation.move_count)
    release(leaf, "claimed", 0)
    worker.ownership_count += 1
    for point in range(end_point(worker.position.board)):
        worker.ownership_sum[point] += evaluation.ownership[point]
    if tree.header.is_detailed:
        add_details(tree.header, worker)


@inline
def take_in(node: Record, values: Record, utility: float) -> None:
    """Count one more visit into the means of a node, or of one of its sources."""
    mean, share = node.mean, 1 / (atomic_add(node, "visits", 1) + 1)
    node.utility += share * (utility - node.utility)
    node.utility_squared += share * (utility**2 - node.utility_squared)
    mean.result += share * (values.result - mean.result)
    mean.score += share * (values.score - mean.score)
    mean.score_squared += share * (values.score_squared - mean.score_squared)
    mean.lead += share * (values.lead - mean.lead)


@kernel
def average(tree: Tree, worker: Record) -> None:
    """End a visit the textbook way: each node on the path takes the leaf's values into its means."""
    values = worker.evaluation.values
    utility = utility_of(tree.header, values)
    for depth in range(worker.depth + 1):
        node = tree.nodes[worker.path[depth]]
        take_in(node, values, utility)
        atomic_add(node, "in_flight", -1)
    expand(tree, worker)


@inline
def _bias_slot(position: Position) -> int:
    """Hash the last two moves and the 5x5 points around the last. A network errs alike wherever these recur."""
    board, move = position.board, position.past_move[(position.turn - 1) % RECENT]
    if position.turn < 2 or move == PASS:
        return 0
    key = mix(mix(move, position.to_move * POINTS), position.past_move[(position.turn - 2) % RECENT])
    for row in range(move - 2 * STRIDE, move + 3 * STRIDE, STRIDE):
        for point in range(max(row - 2, 0), min(row + 3, POINTS)):
            colour = board.colour[point]
            key = mix(key, colour + 4 * (is_stone(colour) and in_atari(board, board.chain[point])))
    return 1 + key % (BIAS_SLOTS - 1)


@inline
def _plausibility(advantage: float, visits: int) -> float:
    """Return the chance that a child is truly above its siblings' mean, by Student's t with 3 degrees of freedom."""
    t = advantage * math.sqrt(0.5 * math.sqrt(visits))
    return 0.5 + (math.atan(t) + t / (1 + t * t)) / math.pi


@kernel
def _recompute_node(tree: Tree, node: Record) -> None:
    settings, sign = tree.header.settings, 1 if node.to_move == BLACK else -1
    end, visits, plain = node.first_edge, 0, 0.0
    while end < node.first_edge + node.edge_count and tree.edges[end].child:
        child = tree.nodes[tree.edges[end].child]
        end, visits, plain = end + 1, visits + child.visits, plain + child.visits * child.utility

    # Visits to moves that turned out badly say little about the position, so they count for less.
    total = utility = squared = result = score = score_squared = lead = 0.0
    for index in range(node.first_edge, end):
        child = tree.nodes[tree.edges[index].child]
        weight = np.float64(child.visits)
        if 0 < weight < visits:
            weight *= _plausibility(sign * (child.utility - plain / visits), child.visits) ** settings.value_weighting
        total += weight
        utility, squared = utility + weight * child.utility, squared + weight * child.utility_squared
        result, lead = result + weight * child.mean.result, lead + weight * child.mean.lead
        score, score_squared = score + weight * child.mean.score, score_squared + weight * child.mean.score_squared

    # Correct the node's own value by the mean error that search has found in positions like it.
    own = utility_of(tree.header, node.own)
    if node.bias_slot:
        slot = tree.bias[node.bias_slot]
        if visits and total:
            trust = np.float32(visits**_BIAS_EXPONENT)
            error = np.float32((utility / total - own) * trust)
            atomic_add(slot, "error", np.float64(error) - exchange(node, "bias_error", error))
            atomic_add(slot, "weight", np.float64(trust) - exchange(node, "bias_weight", trust))
        if slot.weight > 0.5:
            own += settings.bias_correction * slot.error / slot.weight

    share = 1 / (visits + 1)
    rest = (1 - share) / total if total else 0.0
    node.utility = share * own + rest * utility
    node.utility_squared = share * own * own + rest * squared
    node.mean.result = share * node.own.result + rest * result
    node.mean.score = share * node.own.score + rest * score
    node.mean.score_squared = share * node.own.score_squared + rest * score_squared
    node.mean.lead = share * node.own.lead + rest * lead


@kernel
def recompute(tree: Tree, worker: Record) -> None:
    """End a visit by rebuilding each node on the path from its own evaluation and its children's means."""
    leaf = tree.nodes[worker.path[worker.depth]]
    if leaf.visits == 0:
        copy(leaf.own, worker.evaluation.values)
        leaf.bias_slot = _bias_slot(worker.position)
    for depth in range(worker.depth, -1, -1):
        node = tree.nodes[worker.path[depth]]
        _recompute_node(tree, node)
        atomic_add(node, "visits", 1)
        atomic_add(node, "in_flight", -1)
    expand(tree, worker)


@kernel
def recompute_all(tree: Tree) -> None:
    """Rebuild every node, after the score's centre has moved or nodes have gone. No search may be running."""
    for index in range(len(tree.bias)):
        tree.bias[index].error = tree.bias[index].weight = 0
    for index in range(tree.header.node_count - 1, -1, -1):
        node = tree.nodes[index]
        node.bias_error = node.bias_weight = 0
        _recompute_node(tree, node)
