"""The literal count: every stone is alive, and an empty region belongs to the only colour that it touches."""

import numpy as np

from goengine.board.board import Board, end_point, is_stone, neighbours
from goengine.board.points import BLACK, EMPTY, MAX_AREA, POINTS, WHITE
from goengine.jit.kernel import Array, kernel
from goengine.jit.memory import local_array


@kernel
def count_area(board: Board, ownership: Array) -> int:
    """Write 1 on Black's points, -1 on White's and 0 on the rest, and return the sum."""
    for point in range(end_point(board)):
        ownership[point] = np.int8(board.colour[point] == BLACK) - np.int8(board.colour[point] == WHITE)
    region = local_array(MAX_AREA, np.uint16)
    seen = local_array(POINTS, np.uint8)
    total = board.stones[BLACK] - board.stones[WHITE]
    for index in range(board.empty_count):
        seed = board.empty[index]
        if seen[seed]:
            continue
        region[0] = seed
        seen[seed] = True
        at = 0
        size = 1
        touches = 0
        while at < size:
            for near in neighbours(region[at]):
                touches |= board.colour[near] * is_stone(board.colour[near])
                if board.colour[near] == EMPTY and not seen[near]:
                    region[size] = near
                    seen[near] = True
                    size = size + 1
            at += 1
        owner = 1 if touches == BLACK else -1 if touches == WHITE else 0
        total += owner * size
        for at in range(size):
            ownership[region[at]] = owner
    return total
