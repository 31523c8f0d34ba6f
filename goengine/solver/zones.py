"""Relevance zones, after Shih, Wu, Wei and Wu (2022).

The zone of a won position is a set of points such that the winner also wins every position that is the same on them.
A move that is refuted by a zone which it is not in was as good as a pass, and so is every other move outside that zone.
"""

from goengine.jit.kernel import inline, kernel
from goengine.solver.graph import DEFENDER, PASS_BIT, Graph, beside, first_of, flood, size_of
from goengine.solver.state import State


@kernel
def _with_liberties(graph: Graph, zone: int, stones: int, anchors: int, empty: int, needed: int) -> int:
    """Add the chains of `stones` that touch a zone, each with so many liberties, or else with all that surrounds it."""
    done = 0
    while zone & stones & ~done:
        chain = flood(graph, first_of(zone & stones & ~done), stones)
        done |= chain
        zone |= chain
        if chain & anchors:
            continue
        liberties = beside(graph, chain) & empty
        if size_of(liberties) < needed:
            zone |= beside(graph, chain | liberties)  # What is beside the liberty decides whether taking it is a ko.
        else:
            while size_of(liberties & zone) < needed:
                zone |= first_of(liberties & ~zone)
    return zone


@inline
def _with_target(state: State, zone: int) -> int:
    return zone if zone & state.target else zone | first_of(state.target)


@kernel
def zone_of_win(graph: Graph, state: State, move: int, after: State, zone: int) -> int:
    """Widen the zone of the state `after` a winning move, so that the move is legal and has the same effect."""
    if move != PASS_BIT:
        captured = state.enemy & ~after.own
        empty = graph.points & ~(after.own | after.enemy)
        zone |= move | (captured | beside(graph, captured | move) if captured else 0)
        chain = flood(graph, move, after.enemy)
        zone = _with_liberties(graph, zone, chain, graph.anchors[state.mover], empty, 1)
        zone = _with_liberties(graph, zone, after.own, graph.anchors[after.mover], empty, 1)
    return _with_target(state, zone) if state.mover == DEFENDER else zone


@kernel
def zone_of_loss(graph: Graph, state: State, zone: int, suicides: int) -> int:
    """Widen a zone so that the mover cannot change it from outside, and so that its `suicides` there stay illegal."""
    empty = graph.points & ~(state.own | state.enemy)
    if state.mover != DEFENDER:
        zone = _with_target(state, zone)
    while True:
        zone = _with_liberties(graph, zone, state.enemy, graph.anchors[1 - state.mover], empty, 2)
        illegal = zone & suicides
        if not illegal:
            return zone
        suicides &= ~illegal
        zone |= beside(graph, flood(graph, illegal, state.own | illegal))
