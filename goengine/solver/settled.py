"""Positions that need no reading: the target is pass-alive, or it has no room for two eyes."""

import numpy as np

from goengine.jit.kernel import inline, kernel
from goengine.jit.memory import local_array
from goengine.solver.graph import ATTACKER, DEFENDER, MAX_POINTS, Graph, beside, first_of, flood, size_of

_MOST_FALSE_EYES = 6  # A larger eye space is not worth testing for them.


@kernel
def proof_of_life(graph: Graph, target: int, defenders: int, empty: int) -> int:
    """Return the stones and eyes that make a target stone pass-alive, or 0. This is Benson's algorithm."""
    anchored = flood(graph, graph.anchors[DEFENDER], defenders)
    if anchored & target:
        return flood(graph, first_of(anchored & target), defenders)
    others = graph.points & ~defenders
    rest = others & ~flood(graph, graph.anchors[ATTACKER] | empty & ~beside(graph, defenders), others)
    eyes = local_array(MAX_POINTS, np.int64)
    count = 0
    while rest:
        eyes[count] = flood(graph, first_of(rest), others)
        rest &= ~eyes[count]
        count += 1
    alive = defenders
    while count >= 2 and alive & target:
        before = alive
        used = 0
        rest = alive & ~anchored
        while rest:
            chain = flood(graph, first_of(rest), defenders)
            rest &= ~chain
            liberties = beside(graph, chain)
            vital = 0
            for index in range(count):
                if eyes[index] & empty & ~liberties == 0:
                    vital += 1
                    used |= eyes[index]
            alive &= ~chain if vital < 2 else -1
        if alive == before:
            return alive | used
        spoiled = beside(graph, before & ~alive)
        kept = 0
        for index in range(count):
            eyes[kept] = eyes[index]
            kept += eyes[index] & spoiled == 0
        count = kept
    return 0


@inline
def _is_one_eye(graph: Graph, space: int) -> bool:
    return size_of(space) < 2 or (size_of(space) == 2 and beside(graph, space) & space != 0)


@kernel
def eye_space(graph: Graph, room: int, wall: int) -> int:
    """Return the points of `room` that might become eyes or the shared liberties of a seki. 0 proves death.

    `wall` is the attacker's anchored stones, and `room` all that the target can reach without crossing them. The
    attacker can fill any point beside the wall. A point that alone joins some of those to the rest is a false eye.
    """
    space = room & ~beside(graph, wall) & ~graph.anchors[ATTACKER]
    if room & graph.anchors[DEFENDER]:
        return space | room & graph.anchors[DEFENDER]
    untested = space if size_of(space) <= _MOST_FALSE_EYES else 0
    while untested and not _is_one_eye(graph, space):
        point = first_of(untested)
        untested &= ~point
        if beside(graph, point) & room & ~flood(graph, space & ~point, room & ~point):
            space &= ~point
    return 0 if _is_one_eye(graph, space) else space
