"""The shape around a point, as an integer.

      11
   6   3   7           A *square* has two bits of colour for each of 0 to 7, and then one bit for each of 0 to 3
9  1   *   2  10       that says whether it is a stone in atari. A *diamond* goes on with the colours of 8 to 11.
   4   0   5
       8
"""

import numpy as np

from goengine.board.board import Board, in_atari, is_stone
from goengine.board.points import BLACK, EDGE, EMPTY, STRIDE, WHITE
from goengine.jit.kernel import Array, inline, kernel, unsigned

_PLACES = [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1), (0, -2), (-2, 0), (2, 0), (0, 2)]
STEPS = np.array([x + y * STRIDE for x, y in _PLACES])
OPPOSITE = np.array([_PLACES.index((-x, -y)) for x, y in _PLACES])
# How many of the steps each shape has
SIDES = 4
SQUARE = 8
DIAMOND = 12

ATARI_SHIFT = 16
SQUARE_BITS = 20
DIAMOND_BITS = 28
COLOURS = (1 << ATARI_SHIFT) - 1
_LOW_BITS = 0x5505555  # of each colour

# By symmetry, where each step goes.
TURNS = np.array(
    [
        [_PLACES.index((b * y, a * x) if swap else (a * x, b * y)) for x, y in _PLACES]
        for swap in (False, True)
        for a in (1, -1)
        for b in (1, -1)
    ]
)


@inline
def diamond_point(board: Board, point: int, step: int) -> int:
    """Return the point at one of the 12 steps, or some point on the edge if that is off the board."""
    if step < SQUARE:
        return unsigned(point + STEPS[step])
    side = STEPS[step - SQUARE]
    return unsigned(point + side * (1 + (board.colour[unsigned(point + side)] != EDGE)))


@inline
def atari_bits(board: Board, point: int) -> int:
    bits = 0
    for step in range(SIDES):
        near = unsigned(point + STEPS[step])
        bits |= (is_stone(board.colour[near]) & in_atari(board, board.chain[near])) << ATARI_SHIFT + step
    return bits


@kernel
def square_at(board: Board, point: int) -> int:
    square = atari_bits(board, point)
    for step in range(SQUARE):
        square |= board.colour[point + STEPS[step]] << 2 * step
    return square


@inline
def diamond_at(board: Board, point: int, square: int) -> int:
    for step in range(SIDES):
        square |= board.colour[diamond_point(board, point, SQUARE + step)] << SQUARE_BITS + 2 * step
    return square


@inline
def seen_by(colour: int, pattern: int) -> int:
    """Return a pattern in which Black stands for `colour`."""
    differ = (pattern ^ pattern >> 1) & _LOW_BITS
    return pattern ^ 3 * differ * (colour == WHITE)


@inline
def is_sensible(square: int) -> bool:
    """Return whether Black's move in the middle of a square is neither suicide nor the filling of an own eye."""
    breathes = False
    enclosed = True
    enemies = 0
    on_edge = False
    for step in range(SIDES):
        side = square >> 2 * step & 3
        corner = square >> 2 * (SIDES + step) & 3
        weak = square >> ATARI_SHIFT + step & 1 == 1
        breathes |= (side == EMPTY) | ((side == BLACK) & (not weak)) | ((side == WHITE) & weak)
        enclosed &= (side == BLACK) | (side == EDGE)
        enemies = enemies + (corner == WHITE)
        on_edge = on_edge | (corner == EDGE)
    return breathes and not (enclosed and enemies + on_edge < 2)


def turned(patterns: Array) -> Array:
    """Return [symmetry, pattern]: the 8 images of each square or diamond. Bits beyond a diamond's stay as they are."""
    colour_shifts = np.array([2 * step + (SQUARE_BITS - ATARI_SHIFT) * (step >= SQUARE) for step in range(DIAMOND)])
    images = np.tile(patterns >> DIAMOND_BITS << DIAMOND_BITS, (len(TURNS), 1))
    for step in range(DIAMOND):
        images |= (patterns >> colour_shifts[step] & 3) << colour_shifts[TURNS[:, step], None]
        if step < SIDES:
            images |= (patterns >> ATARI_SHIFT + step & 1) << ATARI_SHIFT + TURNS[:, step, None]
    return images
