"""A board that keeps, move by move, the square around each point and the weight that it gives a move there.

A weight is an integer, so that sums stay exact. Black's is in the low half of an int64 and White's in the high half,
and one addition updates both.
"""

import numpy as np

from goengine.board.board import BOARD, Board, end_point, in_atari, last_liberty, neighbours, opponent, play_inline
from goengine.board.points import BLACK, EDGE, EMPTY, MAX_AREA, MAX_SIZE, PASS, POINTS, STRIDE
from goengine.board.position import RECENT, Position
from goengine.features.liberties import add_new
from goengine.features.patterns import (
    ATARI_SHIFT,
    COLOURS,
    OPPOSITE,
    SQUARE,
    STEPS,
    atari_bits,
    diamond_at,
    seen_by,
    square_at,
)
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.memory import clear, copy, local_array

MAX_WEIGHT = 1 << 21  # so that a whole board's sum fits its half

STATE = np.dtype(
    [
        ("board", BOARD),
        ("last", np.int64),  # the last move, or PASS
        ("before_last", np.int64),
        ("total", np.int64),
        ("row_total", np.int64, MAX_SIZE + 3),
        ("weight", np.int64, POINTS),  # 0 where there is a stone
        ("square", np.int32, POINTS),  # its atari bits are kept up only at empty points
    ],
    align=True,
)


@inline
def share_of(colour: int, weights: int) -> int:
    return weights >> 32 * (colour - BLACK) & 0xFFFFFFFF


@inline
def set_weight(state: Record, point: int, weight: int) -> None:
    at = unsigned(point)
    change = weight - state.weight[at]
    state.weight[at] = weight
    state.row_total[unsigned(at // unsigned(STRIDE))] += change
    state.total += change


@inline
def reweigh(state: Record, weights: Array, point: int) -> None:
    """`weights` has both colours' weight for each square."""
    mask = -np.int64(state.board.colour[unsigned(point)] == EMPTY)
    set_weight(state, point, weights[np.uint32(state.square[unsigned(point)] & mask)] & mask)


@inline
def _renew_ataris(state: Record, weights: Array, point: int) -> None:
    state.square[unsigned(point)] = state.square[unsigned(point)] & COLOURS | atari_bits(state.board, point)
    reweigh(state, weights, point)


@inline
def _recolour(state: Record, weights: Array, point: int, change: int) -> None:
    for step in range(SQUARE):
        near = unsigned(point + STEPS[step])
        state.square[near] += change << 2 * OPPOSITE[step]
        reweigh(state, weights, near)


@kernel
def start(state: Record, weights: Array, board: Board) -> None:
    """Set a state from scratch, with no last moves."""
    clear(state)
    copy(state.board, board)
    for point in range(end_point(board)):
        if board.colour[point] != EDGE:
            state.square[point] = square_at(board, point)
            reweigh(state, weights, point)


@inline
def start_from(state: Record, weights: Array, position: Position) -> None:
    start(state, weights, position.board)
    last = position.past_move[(position.turn - 1) % RECENT] if position.turn else PASS
    state.last = last if position.board.colour[last] == opponent(position.to_move) else PASS
    state.before_last = position.past_move[(position.turn - 2) % RECENT] if position.turn > 1 else PASS


@kernel
def _capture(state: Record, weights: Array, point: int, colour: int) -> None:
    """Play a move next to a chain in atari. A capture frees other chains, whose last liberties must hear of it."""
    board = state.board
    stale = local_array(MAX_AREA, np.uint16)
    count = 0
    for near in neighbours(point):
        if board.colour[near] == opponent(colour) and in_atari(board, board.chain[near]):
            stone = near
            for _ in range(board.chain_size[board.chain[near]]):
                for captor in neighbours(stone):
                    if board.colour[captor] == colour and in_atari(board, board.chain[captor]):
                        count = add_new(stale, count, last_liberty(board, board.chain[captor]))
                stone = board.next[stone]
    first = board.empty_count - 1
    play_inline(board, point, colour)
    for index in range(first, board.empty_count):
        _recolour(state, weights, board.empty[index], -opponent(colour))
    for index in range(first, board.empty_count):
        _renew_ataris(state, weights, board.empty[index])
    for index in range(count):
        _renew_ataris(state, weights, stale[index])


@kernel
def make_move(state: Record, weights: Array, point: int, colour: int) -> None:
    """Pass, or play a move that is not a suicide."""
    board = state.board
    state.before_last = state.last
    state.last = point
    if point == PASS:
        board.ko = PASS
        return
    if state.square[unsigned(point)] >> ATARI_SHIFT:
        _capture(state, weights, point, colour)
    else:
        play_inline(board, point, colour)
    set_weight(state, point, 0)
    _recolour(state, weights, point, colour)
    for near in neighbours(point):
        if (board.colour[near] == opponent(colour)) & in_atari(board, board.chain[near]):
            _renew_ataris(state, weights, last_liberty(board, board.chain[near]))
    if in_atari(board, board.chain[unsigned(point)]):
        _renew_ataris(state, weights, last_liberty(board, board.chain[unsigned(point)]))


@inline
def response_pattern(state: Record, colour: int) -> int:
    """Return the diamond around the last move as `colour` sees it. `list_tactics` gives the bits above it."""
    square = state.square[unsigned(state.last)] & COLOURS | atari_bits(state.board, state.last)
    return seen_by(colour, diamond_at(state.board, state.last, square))
