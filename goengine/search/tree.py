"""The search's nodes and edges, in preallocated arrays that threads share.

A node is a position, and the root is node 0. Its edges are its moves, a slice of one pool, likeliest first when the
node is expanded; an edge gets a child on its first visit. With transpositions, several edges may have one child, so an
edge counts its own visits. Every value is from Black's view.
"""

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, POINTS
from goengine.board.position import POSITION
from goengine.jit.kernel import Array, Record
from goengine.jit.memory import new_record
from goengine.search.settings import Settings

MAX_MOVES = MAX_AREA + 1
MAX_DEPTH = 500
MAX_VISITS = 2**32 - 2**20  # An edge counts in 32 bits.
BIAS_SLOTS = 1 << 14
OWNERSHIP_SCALE = 127  # Ownership is kept in a byte a point.

SETTINGS = np.dtype([(setting.name, np.float64) for setting in fields(Settings)], align=True)

# What is known of a position: its result from -1 to 1, the expected margin and its square, and the lead.
VALUES = np.dtype([(name, np.float64) for name in ("result", "score", "score_squared", "lead")], align=True)

NODE = np.dtype(
    [
        ("visits", np.int64),
        ("utility", np.float64),  # the mean over the subtree
        ("virtual_loss", np.int32),  # visits that have passed through and not yet come back
        ("claimed", np.int32),  # whether a thread is evaluating this leaf
        ("first_edge", np.int32),
        ("edge_count", np.int32),  # 0 in a leaf
        ("to_move", np.int16),
        ("bias_slot", np.int16),  # 0 if none
        ("bias_error", np.float32),  # what this node has put into that slot
        ("bias_weight", np.float32),
        ("no_result", np.float32),  # the chance of an endless repetition, by its own evaluation
        ("key", np.int64),  # by which a transposition finds it; 0 if none may
        ("utility_squared", np.float64),
        ("mean", VALUES),  # over the subtree
        ("own", VALUES),  # of this position alone
    ],
    align=True,
)
EDGE = np.dtype([("child", np.int32), ("visits", np.uint32), ("prior", np.float32), ("move", np.int32)], align=True)
BIAS = np.dtype([("error", np.float64), ("weight", np.float64)], align=True)
SLOT = np.dtype([("node", np.int32)], align=True)

# All moves as first, for each edge: the outcomes of all simulations in which its move was made then or later.
AMAF = np.dtype([("visits", np.float32), ("total", np.float32)], align=True)

# For each node whose values are a mixture: the two means that they are mixed from.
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
        ("visits_per_leaf", np.int64),  # A young tree has one leaf in flight for so many visits; 0 for no limit.
        ("score_centre", np.float64),  # where the dynamic score term is steepest
        ("settings", SETTINGS),
        ("root", POSITION),
        ("avoid_depth", np.int16),  # the greatest of `avoid_until`
        ("avoid_until", np.int16, (3, POINTS)),  # by colour and point, the depth from which a move may be tried
    ],
    align=True,
)

# What an evaluator says of a leaf.
EVALUATION = np.dtype(
    [
        ("values", VALUES),
        ("no_result", np.float64),
        ("move_count", np.int64),  # 0 leaves the node a leaf
        ("moves", np.int16, MAX_MOVES),
        ("priors", np.float32, MAX_MOVES),
        ("ownership", np.float32, POINTS),
    ],
    align=True,
)

# A visit in progress.
LEAF = np.dtype(
    [
        ("position", POSITION),
        ("depth", np.int64),
        ("is_transposed", np.int64),  # whether it ends at a node that other edges have searched more than its own
        ("path", np.int64, MAX_DEPTH + 1),  # nodes, from the root
        ("edges", np.int64, MAX_DEPTH),  # between them
        ("evaluation", EVALUATION),
        ("legality", np.uint8, POINTS),  # of each move
    ],
    align=True,
)


class Tree(NamedTuple):
    header: Record
    nodes: Array
    edges: Array
    ownership: Array  # by node and point, from the node's first evaluation
    table: Array  # nodes by their keys; a new one replaces the old one in its slot
    bias: Array
    amaf: Array
    sources: Array


class TreeShape(NamedTuple):
    """What an evaluator needs of a tree."""

    edges_per_node: int  # roughly, for dividing up the memory
    kept_moves: int = MAX_MOVES  # Below the root a node keeps this many of its likeliest moves, and the pass.
    has_amaf: bool = False
    has_sources: bool = False


def new_tree(size: int, shape: TreeShape, leaves: int) -> Tree:
    """Return a tree of about `size` bytes, with room for so many leaves in flight. Memory is taken as it is used."""
    edge_size = EDGE.itemsize + shape.has_amaf * AMAF.itemsize
    node_size = NODE.itemsize + POINTS + SLOT.itemsize + shape.has_sources * SOURCES.itemsize
    nodes = size // (node_size + shape.edges_per_node * edge_size)
    # There is always room for the root's children, and for what each thread adds before it sees that the tree is full.
    edges = min(max(nodes * shape.edges_per_node, 4 * (leaves + 2) * MAX_MOVES), 2**31 - 1)
    nodes = max(nodes, 4 * (leaves + MAX_MOVES))
    return Tree(
        header=new_record(HEADER),
        nodes=np.zeros(nodes, NODE),
        edges=np.zeros(edges, EDGE),
        ownership=np.zeros((nodes, POINTS), np.int8),
        table=np.zeros(nodes, SLOT),
        bias=np.zeros(BIAS_SLOTS, BIAS),
        amaf=np.zeros(edges * shape.has_amaf, AMAF),
        sources=np.zeros(nodes * shape.has_sources, SOURCES),
    )


def most_leaves(tree: Tree) -> int:
    """Return how many leaves a tree has room to have in flight."""
    return min(len(tree.edges) // (4 * MAX_MOVES) - 2, len(tree.nodes) // 4 - MAX_MOVES)


def edges_of(tree: Tree, index: int) -> Array:
    node = tree.nodes[index]
    return tree.edges[node["first_edge"] :][: node["edge_count"]]
