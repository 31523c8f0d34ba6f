"""Making room in the tree: keeping the subtree of the move played, and dropping what is least visited.

No search may be running.
"""

import numpy as np

from goengine.jit.kernel import Array, kernel
from goengine.jit.memory import copy
from goengine.search.tree import Tree

_GONE = -1


def keep_subtree(tree: Tree, root: int, least_visits: int = 0) -> None:
    """Make a node the root and drop all outside its subtree. Nodes with fewer than `least_visits` become leaves."""
    new_index = np.full(tree.header.node_count, _GONE, np.int32)
    _compact_nodes(tree, root, least_visits, new_index)
    _compact_edges(tree, np.argsort(tree.nodes["first_edge"][: tree.header.node_count]), new_index)


def make_room(tree: Tree) -> None:
    """Free most of the tree. A node that becomes a leaf keeps its visits and its means."""
    nodes = tree.nodes[1 : tree.header.node_count]
    visits, edges = nodes["visits"].copy(), nodes["edge_count"].copy()
    least = 2
    while True:
        kept = visits >= least
        children = np.minimum(visits[kept], edges[kept]).sum()  # at most
        if children <= len(tree.nodes) // 4 and edges[kept].sum() <= len(tree.edges) // 4:
            return keep_subtree(tree, 0, least)
        least += least // 2


@kernel
def _compact_nodes(tree: Tree, root: int, least_visits: int, new_index: Array) -> None:
    count = 0
    for index in range(root, len(new_index)):
        parent = _GONE if index == root or tree.nodes[index].parent < 0 else new_index[tree.nodes[index].parent]
        if index != root and (parent == _GONE or tree.nodes[parent].edge_count == 0):
            continue
        node = tree.nodes[count]
        if count != index:
            copy(node, tree.nodes[index])
            if len(tree.sources):
                copy(tree.sources[count], tree.sources[index])
        node.parent, new_index[index] = parent, count
        if index != root and node.visits < least_visits:
            node.edge_count = 0
            copy(node.own, node.mean)
            if len(tree.sources):
                tree.sources[count].is_seen = False
        count += 1
    tree.header.node_count = count


@kernel
def _compact_edges(tree: Tree, order: Array, new_index: Array) -> None:
    count = 0
    for index in order:
        node = tree.nodes[index]
        for offset in range(node.edge_count):
            old, new = tree.edges[node.first_edge + offset], tree.edges[count + offset]
            new.move, new.prior, new.child = old.move, old.prior, new_index[old.child] if old.child else 0
            if len(tree.shared) and count != node.first_edge:
                copy(tree.shared[count + offset], tree.shared[node.first_edge + offset])
        node.first_edge = count
        count += node.edge_count
    tree.header.edge_count = count
