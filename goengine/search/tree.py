"""The tree, in preallocated arrays that threads share.

A node is a position, and the root is node 0. Its edges are its moves, a slice of one pool, likeliest first when the
node is expanded; an edge gets a child on its first visit. A child always lies after its parent. Every value in the
tree is from Black's view.
"""

from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, POINTS
from goengine.board.position import POSITION
from goengine.jit.kernel import Array, Record
from goengine.jit.memory import new_record
from goengine.jit.random import RANDOM
from goengine.search.settings import SETTINGS

MAX_MOVES = MAX_AREA + 1
MAX_DEPTH = 500
BIAS_SLOTS = 1 << 14
ROOT_ROW = POINTS  # In the tables by the root's moves, this row is for the root itself.

# What is known of a position: its result from -1 to 1, the expected margin and its square, and the lead.
_VALUES = ("result", "score", "score_squared", "lead")
VALUES = np.dtype([(name, np.float64) for name in _VALUES], align=True)

NODE = np.dtype(
    [
        ("visits", np.int64),
        ("utility", np.float64),  # the mean over the subtree
        ("in_flight", np.int32),  # visits that have passed through and not yet come back
        ("claimed", np.int32),  # whether a thread is evaluating this leaf
        ("first_edge", np.int32),
        ("edge_count", np.int32),  # 0 in a leaf
        ("parent", np.int32),  # -1 if none
        ("to_move", np.int16),
        ("bias_slot", np.int16),  # 0 if none
        ("bias_error", np.float32),  # what this node has put into that slot
        ("bias_weight", np.float32),
        ("utility_squared", np.float64),
        ("mean", VALUES),  # over the subtree
        ("own", VALUES),  # of this position alone
    ],
    align=True,
)
EDGE = np.dtype([("child", np.int32), ("prior", np.float32), ("move", np.int32)], align=True)
BIAS = np.dtype([("error", np.float64), ("weight", np.float64)], align=True)

# Only preset `rave` has these, one for each edge: the outcomes of all simulations in which its move was made later.
SHARED = np.dtype([("visits", np.float32), ("total", np.float32)], align=True)

# Only preset `alphago` has these, one for each node: the two means that its values are mixed from.
_MEANS = np.dtype(
    [("visits", np.int64), ("utility", np.float64), ("utility_squared", np.float64), ("mean", VALUES)], align=True
)
SOURCES = np.dtype([("is_seen", np.int64), ("network", _MEANS), ("rollouts", _MEANS)], align=True)

HEADER = np.dtype(
    [
        ("node_count", np.int64),
        ("edge_count", np.int64),
        ("started", np.int64),  # visits, with those of the subtree that was kept
        ("visit_limit", np.int64),
        ("stop", np.int64),
        ("full", np.int64),
        ("leaves", np.int64),  # the most that all the threads hold at once
        ("score_centre", np.float64),  # where the dynamic score term is steepest
        ("settings", SETTINGS),
        ("root", POSITION),
        ("avoid_depth", np.int16),  # the greatest of `avoid_until`
        ("avoid_until", np.int16, (3, POINTS)),  # by colour and point, the depth from which a move may be tried
        ("is_detailed", np.int64),  # whether the four tables below are kept; see details.py
        ("move_leaves", np.int64, ROOT_ROW + 1),
        ("move_no_result", np.float64, ROOT_ROW + 1),
        ("move_ownership", np.float32, (ROOT_ROW + 1, POINTS)),
        ("move_ownership_squared", np.float32, (ROOT_ROW + 1, POINTS)),
    ],
    align=True,
)

# What an evaluator says of a leaf.
EVALUATION = np.dtype(
    [
        ("values", VALUES),
        ("no_result", np.float64),  # the chance of an endless repetition
        ("move_count", np.int64),  # 0 leaves the node a leaf
        ("moves", np.int16, MAX_MOVES),
        ("priors", np.float32, MAX_MOVES),
        ("ownership", np.float32, POINTS),
    ],
    align=True,
)

# One thread's visit in progress.
WORKER = np.dtype(
    [
        ("random", RANDOM),
        ("position", POSITION),  # at the leaf
        ("is_batched", np.int64),  # whether its thread has other visits in progress
        ("depth", np.int64),
        ("path", np.int64, MAX_DEPTH + 1),  # nodes, from the root to the leaf
        ("moves", np.int16, MAX_DEPTH),  # between them
        ("evaluation", EVALUATION),
        ("ownership_count", np.int64),
        ("ownership_sum", np.float64, POINTS),  # over this thread's leaves since the root changed
        ("verdicts", np.uint8, POINTS),  # the legality of each move at the leaf
    ],
    align=True,
)


class Tree(NamedTuple):
    header: Record
    nodes: Array
    edges: Array
    bias: Array
    shared: Array
    sources: Array


class Shape(NamedTuple):
    """What an evaluator needs of a tree."""

    edges_per_node: int  # roughly, for dividing up the memory
    has_shared: bool = False
    has_sources: bool = False
    leaves: int = 1  # that one thread may hold at once


def new_tree(size: int, shape: Shape, threads: int) -> Tree:
    """Return a tree of about `size` bytes. The system provides the memory only as it is used."""
    leaves = threads * shape.leaves
    node_size = NODE.itemsize + shape.has_sources * SOURCES.itemsize
    nodes = size // (node_size + shape.edges_per_node * (EDGE.itemsize + shape.has_shared * SHARED.itemsize))
    # There is always room for the root's children, and for what each thread adds before it sees that the tree is full.
    edges = min(max(nodes * shape.edges_per_node, 4 * (leaves + 1) * MAX_MOVES), 2**31 - 1)
    nodes = max(nodes, 4 * (leaves + MAX_MOVES))
    header = new_record(HEADER)
    header.leaves = leaves
    extras = np.zeros(edges * shape.has_shared, SHARED), np.zeros(nodes * shape.has_sources, SOURCES)
    return Tree(header, np.zeros(nodes, NODE), np.zeros(edges, EDGE), np.zeros(BIAS_SLOTS, BIAS), *extras)
