"""Light playouts: any legal move that does not fill one's own eye, until both players pass."""

from goengine.board.area import count_area
from goengine.board.board import Board, is_eye, is_playable, opponent, play_inline
from goengine.board.points import BLACK, PASS
from goengine.jit.kernel import Array, Record, kernel, unsigned
from goengine.jit.memory import copy
from goengine.jit.random import random_below


@kernel
def play_out(board: Board, colour: int, random: Record) -> None:
    """Play a board to the end, starting with `colour`. Only simple ko is kept, so a cap on moves ends any cycle."""
    passes = 0
    for _ in range(3 * board.width * board.height):
        # Take the first sensible move from a random place in the list of empty points.
        move = PASS
        index = random_below(random, board.empty_count)
        for _ in range(board.empty_count):
            point = board.empty[unsigned(index)]
            if not is_eye(board, point, colour) and is_playable(board, point, colour):
                move = point
                break
            index = index + 1 if index + 1 < board.empty_count else 0
        play_inline(board, move, colour)
        passes = passes + 1 if move == PASS else 0
        if passes == 2:
            return
        colour = opponent(colour)


@kernel
def sum_playouts(start: Board, board: Board, random: Record, ownership: Array, count: int) -> int:
    """Return Black's total margin over `count` playouts that Black begins. They are played on `board`."""
    total = 0
    for _ in range(count):
        copy(board, start)
        play_out(board, BLACK, random)
        total += count_area(board, ownership)
    return total
