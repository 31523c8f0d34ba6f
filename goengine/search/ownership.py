"""Means over a subtree of what each node keeps only for itself: ownership, its spread, and the chance of no result."""

import numpy as np

from goengine.board.board import end_point
from goengine.board.points import POINTS, Colour, reading_order
from goengine.jit.kernel import Array, inline, kernel
from goengine.jit.memory import local_array
from goengine.search.analysis import Details
from goengine.search.tree import OWNERSHIP_SCALE, Tree

_MOST_PENDING = 1000  # A node with less than one in this many of the visits stands for all that is below it.


@inline
def _add_node(tree: Tree, index: int, weight: float, sums: Array) -> float:
    owners = tree.ownership[index]
    narrow = np.float32(weight)
    for point in range(end_point(tree.header.root.board)):
        owner = np.float32(owners[point])
        sums[0, point] += narrow * owner
        sums[1, point] += narrow * owner * owner
    return weight * tree.nodes[index].no_result


@kernel
def _sum_subtree(tree: Tree, first: int, sums: Array) -> float:
    """Add the means of ownership and of its square to two rows, and return the mean chance of no result."""
    pending = local_array(_MOST_PENDING, np.int64)
    weights = local_array(_MOST_PENDING, np.float64)
    pending[0] = first
    weights[0] = 1
    count = 1
    no_result = 0.0
    while count:
        count -= 1
        index = pending[count]
        left = weights[count]
        node = tree.nodes[index]
        per_visit = left / max(node.visits, 1)
        for edge in tree.edges[node.first_edge : node.first_edge + node.edge_count]:
            weight = min(edge.visits * per_visit, left)
            left -= weight
            if weight * _MOST_PENDING > 1 and count < _MOST_PENDING:
                pending[count] = edge.child
                weights[count] = weight
                count += 1
            elif weight:
                no_result += _add_node(tree, edge.child, weight, sums)
        no_result += _add_node(tree, index, left, sums)
    return no_result


def read_details(tree: Tree, index: int, colour: Colour) -> Details:
    """Return the means over a node's subtree, from `colour`'s view."""
    board = tree.header["root"]["board"]
    sums = np.zeros((2, POINTS), np.float32)
    no_result = _sum_subtree(tree, index, sums)
    totals, squares = sums[:, reading_order(board["width"], board["height"])].astype(np.float64)
    mean = totals / OWNERSHIP_SCALE
    variance = squares / OWNERSHIP_SCALE**2 - mean**2
    return Details(
        ownership=tuple((colour.sign * mean).clip(-1, 1).tolist()),
        ownership_stdev=tuple(np.sqrt(variance.clip(0, 1)).tolist()),
        no_result=no_result,
    )
