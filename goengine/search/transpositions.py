"""Finding the node of a position that other moves have already led to.

Only positions after the same number of moves share a node, so the graph has no cycles. Their pasts differ, which
matters to ko and superko only if an earlier position can come back, and for that the last stone must be captured. So a
position is not shared where that could be done within CYCLE_MOVES moves, which covers every ko, sending two and
returning one, triple ko and eternal life. The root's moves are always checked against the game's own past.
"""

import numpy as np

from goengine.board.board import Board, neighbours
from goengine.board.points import EMPTY, PASS, POINTS
from goengine.board.position import Position, area_komi
from goengine.jit.atomics import acquire, release
from goengine.jit.kernel import inline, kernel
from goengine.jit.memory import local_array
from goengine.jit.random import mix
from goengine.search.tree import Tree

CYCLE_MOVES = 11
_MOST_POINTS = CYCLE_MOVES + 5


@inline
def _may_cycle(board: Board, point: int) -> bool:
    """Return whether a stone's chain and the empty space around it are few enough points to be refilled in a cycle."""
    points = local_array(_MOST_POINTS, np.int64)
    seen = local_array(POINTS, np.uint8)
    points[0] = point
    seen[point] = True
    count = 1
    for index in range(CYCLE_MOVES + 1):
        if index == count or count > CYCLE_MOVES:
            break
        for near in neighbours(points[index]):
            if not seen[near] and (board.colour[near] == EMPTY or board.chain[near] == board.chain[point]):
                seen[near] = True
                points[count] = near
                count += 1
    return count <= CYCLE_MOVES


@kernel
def position_key(position: Position, move: int) -> int:
    """Return the key of the position after a move, or 0 if it must not be shared."""
    if move == PASS or position.board.colour[move] == EMPTY or _may_cycle(position.board, move):
        return 0
    return mix(mix(position.board.hash, position.turn), round(2 * area_komi(position)))


@inline
def find_node(tree: Tree, key: int) -> int:
    """Return the node with a key, or 0."""
    index = acquire(tree.table[key % len(tree.table)], "node")
    return index if tree.nodes[index].key == key else 0


@inline
def register_node(tree: Tree, index: int) -> None:
    release(tree.table[tree.nodes[index].key % len(tree.table)], "node", index)
