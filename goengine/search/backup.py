"""The way up: store a leaf's evaluation, and bring its ancestors up to date.

Threads do not lock a node's means. `recompute` rebuilds them from the children on every visit, so a write that loses
a race is repaired by the next; `average` may lose one sample in a great many.
"""

import math
from typing import Any

import numpy as np

from goengine.board.board import end_point, in_atari, is_stone
from goengine.board.points import PASS, POINTS, STRIDE
from goengine.board.position import RECENT, Position
from goengine.jit.atomics import atomic_add, exchange, release
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import clear, copy
from goengine.jit.random import mix
from goengine.search.leaves import is_over
from goengine.search.selection import sign_of
from goengine.search.tree import BIAS_SLOTS, OWNERSHIP_SCALE, Tree

# The widths of the score terms, in points per unit of the board's side.
_STATIC_WIDTH = 2.0
_DYNAMIC_WIDTH = 0.75
_BLUR = 1.4  # Averaging an arctangent over a normal score is much like widening it by this times the variance.
_BIAS_EXPONENT = 0.85


@kernel
def utility_of(header: Record, values: Record) -> float:
    """Return the result plus two bounded score terms, so that points still matter in a game that is won or lost."""
    settings = header.settings
    area = header.root.board.width * header.root.board.height
    blur = _BLUR * max(values.score_squared - values.score**2, 0.0)
    static = math.atan(values.score / math.sqrt(_STATIC_WIDTH**2 * area + blur))
    dynamic = math.atan((values.score - header.score_centre) / math.sqrt(_DYNAMIC_WIDTH**2 * area + blur))
    return values.result + (settings.static_score * static + settings.dynamic_score * dynamic) * 2 / math.pi


@kernel
def _expand(tree: Tree, leaf: Record) -> None:
    """Give the leaf's node its ownership and, if the evaluator listed moves, its edges."""
    evaluation = leaf.evaluation
    node = tree.nodes[leaf.path[leaf.depth]]
    if node.visits == 0:
        node.no_result = evaluation.no_result
        owners = tree.ownership[leaf.path[leaf.depth]]
        for point in range(end_point(leaf.position.board)):
            owners[point] = (
                np.int32(evaluation.ownership[point] * np.float32(OWNERSHIP_SCALE) + np.float32(128.5)) - 128
            )
    if evaluation.move_count and node.edge_count == 0 and not is_over(leaf):
        node.first_edge = atomic_add(tree.header, "edge_count", evaluation.move_count)
        for index in range(evaluation.move_count):
            edge = tree.edges[node.first_edge + index]
            clear(edge)
            edge.move = evaluation.moves[index]
            edge.prior = evaluation.priors[index]
            if len(tree.amaf):
                clear(tree.amaf[node.first_edge + index])
        release(node, "edge_count", evaluation.move_count)


@inline
def _count_visit(tree: Tree, leaf: Record, depth: int) -> None:
    """Turn the virtual loss of a node on the path into a visit, to it and to the edge that led there."""
    node = tree.nodes[leaf.path[depth]]
    if depth < leaf.depth or not leaf.is_transposed:
        atomic_add(node, "visits", 1)
    if depth:
        atomic_add(tree.edges[leaf.edges[depth - 1]], "visits", 1)
    atomic_add(node, "virtual_loss", -1)


@inline
def end_visit(tree: Tree, leaf: Record) -> None:
    """Expand the leaf and count the visit, once the means on its path are up to date."""
    _expand(tree, leaf)
    for depth in range(leaf.depth, -1, -1):
        _count_visit(tree, leaf, depth)
    release(tree.nodes[leaf.path[leaf.depth]], "claimed", 0)


@inline
def _move_means(node: Record, values: Record, utility: float, visits: int) -> None:
    share = 1 / (visits + 1)
    node.utility += share * (utility - node.utility)
    node.utility_squared += share * (utility**2 - node.utility_squared)
    node.mean.result += share * (values.result - node.mean.result)
    node.mean.score += share * (values.score - node.mean.score)
    node.mean.score_squared += share * (values.score_squared - node.mean.score_squared)
    node.mean.lead += share * (values.lead - node.mean.lead)


@inline
def add_sample(source: Record, values: Record, utility: float) -> None:
    """Count one more evaluation into one of a node's sources."""
    _move_means(source, values, utility, atomic_add(source, "visits", 1))


@inline
def average(tree: Tree, leaf: Record, random: Record, state: Any) -> None:
    """End a visit the textbook way: each node on the path takes the leaf's values into its means."""
    values = leaf.evaluation.values
    utility = utility_of(tree.header, values)
    for depth in range(leaf.depth + 1):
        node = tree.nodes[leaf.path[depth]]
        _move_means(node, values, utility, node.visits)
    end_visit(tree, leaf)


@inline
def _bias_slot(position: Position) -> int:
    """Hash the last two moves and the 5x5 points around the last. A network errs alike wherever these recur."""
    board = position.board
    move = position.past_move[(position.turn - 1) % RECENT]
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
    settings = tree.header.settings
    end = node.first_edge
    visits = 0
    plain = 0.0
    while end < node.first_edge + node.edge_count and tree.edges[end].child:
        edge = tree.edges[end]
        visits += edge.visits
        plain += edge.visits * tree.nodes[edge.child].utility
        end += 1

    # Visits to moves that turned out badly say little about the position, so they count for less.
    total = utility = squared = result = score = score_squared = lead = 0.0
    for index in range(node.first_edge, end):
        child = tree.nodes[tree.edges[index].child]
        count = tree.edges[index].visits
        weight = np.float64(count)
        if 0 < count < visits:
            weight *= _plausibility(sign_of(node) * (child.utility - plain / visits), count) ** settings.value_weighting
        total += weight
        utility += weight * child.utility
        squared += weight * child.utility_squared
        result += weight * child.mean.result
        lead += weight * child.mean.lead
        score += weight * child.mean.score
        score_squared += weight * child.mean.score_squared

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

    share = 1 / (visits + 1) if total else 1.0
    rest = (1 - share) / total if total else 0.0
    node.utility = share * own + rest * utility
    node.utility_squared = share * own * own + rest * squared
    node.mean.result = share * node.own.result + rest * result
    node.mean.score = share * node.own.score + rest * score
    node.mean.score_squared = share * node.own.score_squared + rest * score_squared
    node.mean.lead = share * node.own.lead + rest * lead


@inline
def recompute(tree: Tree, leaf: Record, random: Record, state: Any) -> None:
    """End a visit by rebuilding each node on the path from its own evaluation and its children's means."""
    node = tree.nodes[leaf.path[leaf.depth]]
    if not leaf.is_transposed:
        if node.visits == 0:
            copy(node.own, leaf.evaluation.values)
            node.bias_slot = _bias_slot(leaf.position)
        _recompute_node(tree, node)
        _expand(tree, leaf)
    for depth in range(leaf.depth, -1, -1):
        if depth < leaf.depth:
            _recompute_node(tree, tree.nodes[leaf.path[depth]])
        _count_visit(tree, leaf, depth)
    if not leaf.is_transposed:
        release(node, "claimed", 0)


@kernel
def recompute_all(tree: Tree, order: Array) -> None:
    """Rebuild nodes that are listed each after its parents, once the score's centre has moved or nodes have gone."""
    for index in range(len(tree.bias)):
        clear(tree.bias[index])
    for index in range(len(order) - 1, -1, -1):
        node = tree.nodes[order[index]]
        node.bias_error = node.bias_weight = 0
        _recompute_node(tree, node)
