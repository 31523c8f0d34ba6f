"""A region as a graph, whose sets of points are the bits of one integer.

Everything outside the region is fixed. A chain that touches an outside stone of its own colour is *anchored*, and can
never be captured. Each empty point outside counts as a stone of one side or the other.
"""

from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import intrinsic

from goengine.board.scoring import around, connected
from goengine.jit.kernel import Record, inline, unsigned
from goengine.jit.memory import new_record

MAX_POINTS = 62
PASS_BIT = 1 << MAX_POINTS
ATTACKER, DEFENDER = range(2)

Graph: TypeAlias = Record
GRAPH = np.dtype(
    [
        ("points", np.int64),
        ("anchors", np.int64, 2),  # by side: the points beside its outside stones
        ("neighbours", np.int64, (8, 256)),  # of each value of each byte of a set
    ],
    align=True,
)


def nodes_of(points: Collection[int], target: Collection[int]) -> list[set[int]]:
    """Return the points that each bit stands for. A target that is one chain needs one bit: its capture is the end."""
    joined = [set(target)] if len([*connected(set(target))]) == 1 else []
    return [{point} for point in sorted(set(points).difference(*joined))] + joined


def new_graph(nodes: Sequence[set[int]], outside: Sequence[Collection[int]]) -> Graph:
    """`outside` has each side's points around the nodes."""
    graph = new_record(GRAPH)
    graph.points = (1 << len(nodes)) - 1
    graph.anchors[:] = [bits_of(nodes, around(each)) for each in outside]
    for index, node in enumerate(nodes):
        graph.neighbours[index // 8, np.arange(256) >> index % 8 & 1 == 1] |= bits_of(nodes, around(node) - node)
    return graph


def bits_of(nodes: Sequence[set[int]], points: Collection[int]) -> int:
    return sum(1 << index for index, node in enumerate(nodes) if not node.isdisjoint(points))


@intrinsic
def size_of(_: Any, bits: Any) -> Any:
    """Return the number of points in a set."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@inline
def first_of(bits: int) -> int:
    """Return the set that has only the first point of a set."""
    return bits & -bits


@inline
def beside(graph: Graph, bits: int) -> int:
    """Return the neighbours of a set's points."""
    result = 0
    for byte in range(8):
        result |= graph.neighbours[unsigned(byte), unsigned(bits >> 8 * byte & 255)]
    return result


@inline
def flood(graph: Graph, seeds: int, within: int) -> int:
    """Return the points of `within` that are joined to a seed through such points."""
    found = seeds & within
    while True:
        grown = found | beside(graph, found) & within
        if grown == found:
            return found
        found = grown
