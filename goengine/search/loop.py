"""The search's one loop: gather leaves, evaluate them, back their values up. Every thread runs it, outside the GIL."""

from typing import Any, NamedTuple

from goengine.board.board import opponent
from goengine.board.position import advance, copy_position
from goengine.jit.atomics import acquire, atomic_add, back_off, compare_and_set, release
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import clear
from goengine.search.selection import NO_EDGE
from goengine.search.transpositions import find_node, position_key, register_node
from goengine.search.tree import MAX_DEPTH, MAX_MOVES, Tree


@inline
def _never_assist(state: Any) -> bool:
    return False


class Steps(NamedTuple):
    """The kernels that an evaluator gives the loop. `state` is whatever it gave the thread."""

    choose: Any  # (tree, node, depth) -> the edge to follow
    evaluate: Any  # (tree, leaves, random, state): fill each leaf's evaluation
    back_up: Any  # (tree, leaf, random, state)
    assist: Any = _never_assist  # (state) -> whether it found some of another thread's evaluation to do


@kernel
def run_loop(steps: Steps, tree: Tree, leaves: Array, random: Record, state: Any) -> None:
    """Search in batches of up to `leaves`, until the search must stop and no visit is in flight."""
    tries = 0
    while True:
        count = 0
        while count < len(leaves) and _begin_visit(steps.choose, tree, leaves[count]):
            if leaves[count].is_transposed:
                steps.back_up(tree, leaves[count], random, state)
            else:
                count += 1
        if count:
            steps.evaluate(tree, leaves[:count], random, state)
            for index in range(count):
                steps.back_up(tree, leaves[index], random, state)
        elif _must_stop(tree.header) and acquire(tree.nodes[0], "virtual_loss") == 0:
            return
        tries = 0 if count or steps.assist(state) else back_off(tries)


@inline
def _must_stop(header: Record) -> bool:
    return bool(acquire(header, "stop") or header.full or acquire(header, "started") >= header.visit_limit)


@inline
def leaves_allowed(tree: Tree) -> int:
    """Return how many visits may be in flight. Many at once would search a young tree blindly."""
    header = tree.header
    visits = acquire(tree.nodes[0], "visits")
    left = header.visit_limit - visits
    return min(1 + visits // header.visits_per_leaf, left) if header.visits_per_leaf else left


@inline
def _begin_visit(choose: Any, tree: Tree, leaf: Record) -> bool:
    """Walk to a leaf that is this visit's alone. Return False if there is none to be had now."""
    header = tree.header
    # The visits in flight must all fit, and a new root's list of moves too.
    if header.node_count + header.leaves >= len(tree.nodes):
        header.full = True
    if header.edge_count + (header.leaves + 1) * MAX_MOVES >= len(tree.edges):
        header.full = True
    if _must_stop(header):
        return False
    limit = acquire(tree.nodes[0], "visits") + leaves_allowed(tree) if header.visits_per_leaf else header.visit_limit
    if atomic_add(header, "started", 1) < limit:
        if _descend(choose, tree, leaf):
            return True
        for depth in range(leaf.depth + 1):
            atomic_add(tree.nodes[leaf.path[depth]], "virtual_loss", -1)
    atomic_add(header, "started", -1)
    return False


@inline
def _descend(choose: Any, tree: Tree, leaf: Record) -> bool:
    """Follow the selection rule from the root, and claim the leaf. Return False if another visit is in the way."""
    position = leaf.position
    copy_position(position, tree.header.root)
    leaf.is_transposed = False
    index = 0
    for depth in range(MAX_DEPTH + 1):
        node = tree.nodes[index]
        leaf.path[depth] = index
        leaf.depth = depth
        atomic_add(node, "virtual_loss", 1)
        if leaf.is_transposed:
            return True
        if acquire(node, "edge_count") == 0 or depth == MAX_DEPTH:
            break
        leaf.edges[depth] = choose(tree, node, depth)
        if leaf.edges[depth] == NO_EDGE:
            return False
        edge = tree.edges[leaf.edges[depth]]
        advance(position, edge.move, position.to_move)
        if edge.child == 0 and not compare_and_set(edge, "child", 0, _child_for(tree, node, position, edge.move)):
            return False
        index = acquire(edge, "child")
        leaf.is_transposed = tree.nodes[index].key != 0 and edge.visits < tree.nodes[index].visits
    node = tree.nodes[index]
    if not compare_and_set(node, "claimed", 0, 1):
        return False
    if acquire(node, "edge_count") and leaf.depth < MAX_DEPTH:  # It was expanded between the look and the claim.
        release(node, "claimed", 0)
        return False
    return True


@inline
def _child_for(tree: Tree, parent: Record, position: Record, move: int) -> int:
    """Return the node of the position after a move: a transposition's, or else a new one."""
    key = position_key(position, move) if tree.header.settings.transpositions else 0
    index = find_node(tree, key) if key else 0
    if index == 0:
        index = atomic_add(tree.header, "node_count", 1)
        child = tree.nodes[index]
        clear(child)
        child.to_move = opponent(parent.to_move)
        child.key = key
        if key:
            register_node(tree, index)
    return index
