"""The board: stones, chains, captures and simple ko, in one record.

Counting a chain's liberties exactly on every move is slow, and most questions are only "has it none?" or "has it one,
and where?". So a chain keeps a *tally* over every contact between one of its stones and an empty point: the number of
contacts, the sum of those points and the sum of their squares, packed in one integer. All the contacts are with the
same point exactly when their variance is zero. `features.liberties` counts exactly where that is needed.
"""

from typing import TypeAlias

import numpy as np

from goengine.board.points import BLACK, EDGE, EMPTY, MAX_AREA, PASS, POINTS, STRIDE, WHITE, reading_order
from goengine.jit.background import without_waiting
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.memory import new_record

Board: TypeAlias = Record
BOARD = np.dtype(
    [
        ("width", np.int64),
        ("height", np.int64),
        ("hash", np.int64),  # of the stones alone
        ("ko", np.int64),  # where `ko_colour` may not play now, or PASS
        ("ko_colour", np.int64),
        ("stones", np.int64, 3),  # on the board, by colour
        ("lost", np.int64, 3),  # stones taken off the board, by their colour
        ("empty_count", np.int64),
        ("tally", np.int64, POINTS),  # kept at the stone that stands for a chain
        ("chain_size", np.uint16, POINTS),  # likewise
        ("chain", np.uint16, POINTS),  # the stone that stands for this stone's chain; 0 where there is no stone
        ("next", np.uint16, POINTS),  # the stones of a chain form a ring
        ("slot", np.uint16, POINTS),  # where an empty point is in `empty`
        ("empty", np.uint16, MAX_AREA),  # the empty points, in no order
        ("colour", np.uint8, POINTS),  # EMPTY, BLACK, WHITE or EDGE
    ],
    align=True,
)

ZOBRIST = np.random.default_rng(19).integers(-(2**63), 2**63, (3, POINTS), np.int64)

# A 25x25 board has 1,200 pairs of neighbours, so the count fits 11 bits, the sum 20 and the squares 30.
_SUM_SHIFT = 11
_SQUARES_SHIFT = 31
_COUNT_MASK = (1 << _SUM_SHIFT) - 1
_SUM_MASK = (1 << _SQUARES_SHIFT - _SUM_SHIFT) - 1
CONTACT = np.array([1 + (point << _SUM_SHIFT) + (point**2 << _SQUARES_SHIFT) for point in range(POINTS)], np.int64)


def new_board(width: int, height: int) -> Board:
    """Return an empty board. The size is not checked."""
    board = new_record(BOARD)
    board.width, board.height = width, height
    colours = np.full(POINTS, EDGE, np.uint8)
    colours[reading_order(width, height)] = EMPTY
    without_waiting(set_stones)(board, colours)
    return board


@inline
def opponent(colour: int) -> int:
    return BLACK + WHITE - colour


@inline
def is_stone(colour: int) -> bool:
    return (colour == BLACK) | (colour == WHITE)


@inline
def neighbours(point: int) -> tuple[int, int, int, int]:
    return unsigned(point - STRIDE), unsigned(point - 1), unsigned(point + 1), unsigned(point + STRIDE)


@inline
def diagonals(point: int) -> tuple[int, int, int, int]:
    below = point - STRIDE
    above = point + STRIDE
    return unsigned(below - 1), unsigned(below + 1), unsigned(above - 1), unsigned(above + 1)


@inline
def end_point(board: Board) -> int:
    """Return a point past the last one on this board, to end a scan."""
    return (board.height + 1) * STRIDE


@inline
def in_atari(board: Board, chain: int) -> bool:
    tally = board.tally[chain]
    total = (tally >> _SUM_SHIFT) & _SUM_MASK
    return total * total == (tally & _COUNT_MASK) * (tally >> _SQUARES_SHIFT)


@inline
def pseudo_liberties(board: Board, chain: int) -> int:
    """Return a chain's contacts with empty points, which are at least as many as its liberties."""
    return board.tally[chain] & _COUNT_MASK


@inline
def last_liberty(board: Board, chain: int) -> int:
    """Return the liberty of a chain in atari."""
    tally = board.tally[chain]
    return ((tally >> _SUM_SHIFT) & _SUM_MASK) // (tally & _COUNT_MASK)


@inline
def is_suicide(board: Board, point: int, colour: int) -> bool:
    """Return whether a stone on `point`, which must be empty, would have no liberty."""
    for near in neighbours(point):
        if board.colour[near] == EMPTY:
            return False
    for near in neighbours(point):
        # A friend that is not in atari lends a liberty; an enemy that is in atari is captured.
        if board.colour[near] != EDGE and in_atari(board, board.chain[near]) != (board.colour[near] == colour):
            return False
    return True


@inline
def is_ko(board: Board, point: int, colour: int) -> bool:
    return point == board.ko and colour == board.ko_colour


@inline
def is_playable(board: Board, point: int, colour: int) -> bool:
    """Return whether a move on an empty point is legal under simple ko, without suicide."""
    return not is_ko(board, point, colour) and not is_suicide(board, point, colour)


@inline
def is_eye(board: Board, point: int, colour: int) -> bool:
    """Return whether an empty point is enclosed by `colour`, and the enemy has too few diagonals to make it false."""
    for near in neighbours(point):
        if board.colour[near] != colour and board.colour[near] != EDGE:
            return False
    enemies = on_edge = 0
    for corner in diagonals(point):
        enemies += board.colour[corner] == opponent(colour)
        on_edge |= board.colour[corner] == EDGE
    return enemies + on_edge < 2


@inline
def _merge(board: Board, chain: int, other: int) -> None:
    keep = unsigned(chain)
    drop = unsigned(other)
    if board.chain_size[keep] < board.chain_size[drop]:
        keep, drop = drop, keep
    stone = drop
    for _ in range(board.chain_size[drop]):
        board.chain[stone] = keep
        stone = board.next[stone]
    board.next[keep], board.next[drop] = board.next[drop], board.next[keep]
    board.chain_size[keep] += board.chain_size[drop]
    board.tally[keep] += board.tally[drop]


@inline
def _add_empty(board: Board, point: int) -> None:
    board.slot[point] = board.empty_count
    board.empty[unsigned(board.empty_count)] = point
    board.empty_count += 1


@kernel
def _capture(board: Board, chain: int) -> None:
    stone = unsigned(chain)
    colour = board.colour[stone]
    size = board.chain_size[stone]
    board.stones[colour] -= size
    board.lost[colour] += size
    for _ in range(size):
        board.colour[stone] = EMPTY
        board.chain[stone] = 0
        board.hash ^= ZOBRIST[colour, stone]
        _add_empty(board, stone)
        for near in neighbours(stone):
            board.tally[board.chain[near]] += CONTACT[stone]
        stone = board.next[stone]


@inline
def _place(board: Board, point: int, colour: int) -> None:
    """Put a stone on an empty point and join it to its neighbours, capturing nothing."""
    at = unsigned(point)
    board.empty_count -= 1
    moved = board.empty[unsigned(board.empty_count)]
    board.empty[board.slot[at]] = moved
    board.slot[moved] = board.slot[at]
    board.colour[at] = colour
    board.chain[at] = at
    board.next[at] = at
    board.chain_size[at] = 1
    board.hash ^= ZOBRIST[unsigned(colour), at]
    board.stones[unsigned(colour)] += 1
    tally = 0
    for near in neighbours(at):
        # No branches: where there is no stone the chain is 0, whose tally nobody reads.
        tally += CONTACT[near] * (board.colour[near] == EMPTY)
        board.tally[board.chain[near]] -= CONTACT[at]
    board.tally[at] = tally
    for near in neighbours(at):
        if board.colour[near] == colour and board.chain[near] != board.chain[at]:
            _merge(board, board.chain[near], board.chain[at])


@inline
def play_inline(board: Board, point: int, colour: int) -> None:
    """`play`, for the playouts, where the cost of a call shows."""
    board.ko = PASS
    if point == PASS:
        return
    _place(board, point, colour)
    before = board.empty_count
    for near in neighbours(point):
        if (board.tally[board.chain[near]] == 0) & (board.colour[near] == opponent(colour)):
            _capture(board, board.chain[near])
    chain = board.chain[unsigned(point)]
    if board.tally[chain] == 0:
        _capture(board, chain)
    elif board.empty_count == before + 1 and board.chain_size[chain] == 1 and board.tally[chain] & _COUNT_MASK == 1:
        board.ko = board.empty[before]
        board.ko_colour = opponent(colour)


@kernel
def play(board: Board, point: int, colour: int) -> None:
    """Pass, or play on an empty point. Legality is not checked; a suicide removes the player's own chain."""
    play_inline(board, point, colour)


@kernel
def set_stones(board: Board, colours: Array) -> None:
    """Replace the position by `colours`, which gives every point and the edge. Nothing is captured."""
    board.hash = board.ko = board.empty_count = board.stones[BLACK] = board.stones[WHITE] = 0
    for point in range(POINTS):
        board.chain[point] = 0
        board.colour[point] = EDGE if colours[point] == EDGE else EMPTY
        if colours[point] != EDGE:
            _add_empty(board, point)
    for point in range(POINTS):
        if is_stone(colours[point]):
            _place(board, point, colours[point])
