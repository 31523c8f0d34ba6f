"""Changing the tree between searches: keeping the subtree of the move played, and dropping what is least visited."""

import numpy as np

from goengine.board.points import PASS, POINTS
from goengine.board.position import LEGAL, fill_legality
from goengine.jit.kernel import Array, kernel
from goengine.jit.memory import copy
from goengine.search.tree import EDGE, Tree, edges_of


def nodes_under(tree: Tree, root: int, least_visits: int = 0) -> Array:
    """Return a node and all below it, each after its parents. Those with fewer than `least_visits` become leaves."""
    order = np.zeros(tree.header.node_count, np.int64)
    return order[: _list_nodes(tree, root, least_visits, order, np.zeros(len(order), np.uint8))]


@kernel
def _list_nodes(tree: Tree, root: int, least_visits: int, order: Array, is_listed: Array) -> int:
    order[0] = root
    count = 1
    at = 0
    while at < count:
        node = tree.nodes[order[at]]
        if at and node.visits < least_visits:
            node.edge_count = 0
            copy(node.own, node.mean)
            if len(tree.sources):
                tree.sources[order[at]].is_seen = False
        for index in range(node.first_edge, node.first_edge + node.edge_count):
            child = tree.edges[index].child
            if child and not is_listed[child]:
                is_listed[child] = True
                order[count] = child
                count += 1
        at += 1
    return count


def keep_subtree(tree: Tree, root: int, least_visits: int = 0) -> None:
    """Make a node the root and drop all outside its subtree. Nodes with fewer than `least_visits` become leaves."""
    kept = nodes_under(tree, root, least_visits)
    kept[1:].sort()  # Each then moves to an earlier place, so none is overwritten before it has moved.
    new_index = np.zeros(tree.header.node_count, np.int32)
    new_index[kept] = np.arange(len(kept))
    for array in (tree.nodes, tree.ownership, tree.sources):
        if len(array):
            _move_rows(array.view(np.uint8).reshape(len(array), -1), kept)
    tree.header.node_count = len(kept)
    nodes = tree.nodes[: len(kept)]
    _move_edges(tree, np.argsort(nodes["first_edge"]), new_index)
    if tree.header.settings["transpositions"]:
        tree.table["node"] = 0
        tree.table["node"][nodes["key"] % len(tree.table)] = np.arange(len(nodes))


@kernel
def _move_rows(rows: Array, kept: Array) -> None:
    for index in range(len(kept)):
        if index != kept[index]:
            copy(rows[index], rows[kept[index]])


@kernel
def _move_edges(tree: Tree, order: Array, new_index: Array) -> None:
    count = 0
    for index in order:
        node = tree.nodes[index]
        for offset in range(node.edge_count):
            if count != node.first_edge:
                copy(tree.edges[count + offset], tree.edges[node.first_edge + offset])
                if len(tree.amaf):
                    copy(tree.amaf[count + offset], tree.amaf[node.first_edge + offset])
            edge = tree.edges[count + offset]
            edge.child = new_index[edge.child]
        node.first_edge = count
        count += node.edge_count
    tree.header.edge_count = count


def make_room(tree: Tree) -> None:
    """Free most of the tree. A node that becomes a leaf keeps its visits and its means."""
    nodes = tree.nodes[1 : tree.header.node_count]
    visits = nodes["visits"].copy()
    edges = nodes["edge_count"].copy()
    least = 2
    while True:
        kept = visits >= least
        children = np.minimum(visits[kept], edges[kept]).sum()  # at most
        if children <= len(tree.nodes) // 4 and edges[kept].sum() <= len(tree.edges) // 4:
            return keep_subtree(tree, 0, least)
        least += least // 2


def complete_root(tree: Tree, kept_moves: int) -> None:
    """Give a root that was an inner node the game's own legal moves: all of them, and no other.

    Those that were cut share the prior that is left, since asking the evaluator again would cost a visit.
    """
    legality = np.zeros(POINTS, np.uint8)
    fill_legality(tree.header.root, legality)
    root = tree.nodes[0]
    old = edges_of(tree, 0)
    is_missing = (legality == LEGAL) & (len(old) > kept_moves)
    is_missing[old["move"]] = False
    added = np.zeros(is_missing.sum(), EDGE)
    if len(added):
        added["move"] = np.flatnonzero(is_missing)
        added["prior"] = np.clip((1 - old["prior"].sum()) / len(added), 0, old["prior"][old["move"] != PASS].min())
    edges = np.concatenate([old, added])
    order = np.lexsort((-edges["prior"], edges["child"] == 0))  # The selection rules expect the tried moves first.
    order = order[legality[edges["move"][order]] == LEGAL]
    place = slice(tree.header.edge_count, tree.header.edge_count + len(order))
    if len(added) or len(order) < len(old):
        tree.edges[place] = edges[order]
        if len(tree.amaf):
            amaf = tree.amaf[root["first_edge"] :][: len(old)]
            tree.amaf[place] = np.concatenate([amaf, np.zeros(len(added), amaf.dtype)])[order]
        root["first_edge"] = place.start
        root["edge_count"] = len(order)
        tree.header.edge_count = place.stop
