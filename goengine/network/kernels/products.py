"""Large matrix products in any format: packing both operands, and the loop over tiles.

Weights get a scale for each column, once. Activations get one for each row as they are packed, so nothing has to be
calibrated. Bytes use their whole range. 16-bit integers are scaled by the length of the row or column instead, which by
the Cauchy-Schwarz inequality keeps every sum within 32 bits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from goengine.board.points import MAX_AREA
from goengine.jit.formats import (
    FLOAT32,
    INT8,
    INT16,
    LOWEST_BYTE,
    Format,
    is_format,
    load_words,
    per_word,
    store_as,
    sum_bytes,
    to_words,
)
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array
from goengine.jit.processor import LANES
from goengine.jit.tiles import CHUNK, COLUMNS, TILE_ROWS, multiply_tile
from goengine.jit.vectors import (
    fma,
    lane_maximum,
    lane_minimum,
    lane_sum,
    load,
    maximum,
    minimum,
    splat,
    square_root,
    store,
)
from goengine.network.layout import cell_of, pad_to, padded, round_up, share
from goengine.network.operation import Target

MAX_ROWS = round_up(MAX_AREA, TILE_ROWS)
GROUP = round_up(42, TILE_ROWS)  # rows that go through the weights together
INT16_LENGTH = 32000.0
TINY = 1e-12  # the least range that is scaled up

# A packed matrix: a float to multiply each input by, then the panels. `at` counts from the step's first weight.
MATRIX = np.dtype([("at", np.int64), ("chunks", np.int64), ("columns", np.int64)], align=True)


def pack_panels(form: Format, numbers: Array, scales: Array) -> Array:
    """Return the panels of a matrix [depth x columns] that stands for `numbers * scales`. Its depth is whole chunks."""
    columns = round_up(numbers.shape[1], COLUMNS)
    numbers = pad_to(numbers, columns)
    words = np.concatenate([to_words(form, numbers), pad_to(scales, columns)[None], numbers.sum(0)[None]], dtype="f4")
    return words.reshape(len(words), -1, COLUMNS).swapaxes(0, 1).ravel()


def column_scales(form: Format, matrix: Array) -> Array:
    """Return what one unit stands for in each column of a matrix."""
    if form is INT8:
        return np.maximum(np.abs(matrix).max(0), TINY) / 127
    if form is INT16:
        return np.maximum(np.linalg.norm(matrix, axis=0), TINY) / INT16_LENGTH
    return np.ones(matrix.shape[1], np.float32)


def pack_matrix(
    target: Target, matrix: Array, inputs: Callable[[Array], Array], at: int = 0
) -> tuple[Array, tuple[int, int, int]]:
    """Return the words of a matrix [in x out], and the MATRIX that describes them when they are put at `at`.

    `inputs` turns rows of the layer's source into those that the matrix is multiplied by, or into some like them.
    """
    form = target.form or FLOAT32
    depth = padded(len(matrix))
    matrix = pad_to(matrix, depth, padded(matrix.shape[1]))
    balance = np.ones(depth, np.float32)
    if form is INT8:
        # An input that has large weights is scaled up and its weights down, which shares out the rounding error.
        sizes = np.linalg.norm(matrix / column_scales(form, matrix), axis=1)
        balance = np.sqrt(np.maximum(sizes / max(sizes.mean(), TINY), 1e-3))
        matrix = matrix / balance[:, None]
    scales = column_scales(form, matrix)
    if form is INT8:
        matrix = target.rounder(at, matrix / scales, lambda rows: pad_to(inputs(rows), depth) * balance)
    elif form is INT16:
        matrix = np.rint(matrix / scales)
    return np.concatenate([balance, pack_panels(form, matrix, scales)]), (at, depth // CHUNK, matrix.shape[1])


@inline
def words_in(form: Format, numbers: int) -> int:
    return numbers // per_word(form)


@inline
def panel_words(form: Format, depth: int) -> int:
    return (words_in(form, depth) + 2) * COLUMNS


@inline
def rows_of_part(layout: Record, part: int, parts: int) -> tuple[int, int]:
    """Return the first point of the board that a part takes, and the one after its last. Parts hold whole tiles."""
    area = layout.width * layout.height
    first, end = share((area + TILE_ROWS - 1) // TILE_ROWS, part, parts)
    return first * TILE_ROWS, min(end * TILE_ROWS, area)


@inline
def byte_scale(lowest: Record, highest: Record) -> tuple[Any, Any]:
    """Return the scale and the zero that fit a range into bytes. The vectors bound it lane by lane, and include 0."""
    low = lane_minimum(lowest)
    scale = np.float32(254) / max(lane_maximum(highest) - low, np.float32(TINY))
    return scale, np.ceil(-low * scale) + np.float32(LOWEST_BYTE)


@inline
def chunk_stride(form: Format, count: int) -> int:
    """Return the words between two chunks of `count` packed rows."""
    return (count + TILE_ROWS - 1) // TILE_ROWS * TILE_ROWS * words_in(form, CHUNK)


@kernel
def pack_rows(
    form: Format, memory: Array, balance: Array, rows: Array, packed: Array, depth: int, epsilon: float
) -> None:
    """Pack the floats at each row's place, each multiplied by its one of `balance`, and fill in the rest of the ROW.

    With an `epsilon`, a row is also divided by its root mean square over `depth`.
    """
    stride = chunk_stride(form, len(rows))
    scales = local_array(TILE_ROWS, np.float32)
    for first in range(0, len(rows), TILE_ROWS):
        # A row's scale takes long to come, so a whole tile's are found before any is used. The last row also fills out
        # the last tile: what was there before might be denormal, and slow.
        for index in range(TILE_ROWS):
            row = rows[min(first + index, len(rows) - 1)]
            lowest = highest = squares = splat(0.0)
            for c in range(0, len(balance), LANES):
                value = load(memory, row.place + c)
                squares = fma(value, value, squares)
                lowest = minimum(lowest, value * load(balance, c))
                highest = maximum(highest, value * load(balance, c))
            scale = np.float32(1)
            if is_format(form, INT8):
                scale, row.zero = byte_scale(lowest, highest)
            elif is_format(form, INT16):
                scale = np.float32(INT16_LENGTH) / max(np.sqrt(lane_sum(squares)), np.float32(TINY))
            scales[index] = scale
            if epsilon:
                scale *= np.sqrt(lane_sum(squares) / np.float32(depth) + np.float32(epsilon))
            row.factor = np.float32(1) / scale
        for index in range(TILE_ROWS):
            row = rows[min(first + index, len(rows) - 1)]
            at = row.place
            to = (first + index) * words_in(form, CHUNK)
            scaling = splat(scales[index])
            zeros = splat(row.zero if is_format(form, INT8) else np.float32(0))
            for chunk in range(len(balance) // CHUNK):
                for lane in range(0, CHUNK, LANES):
                    value = load(memory, at + chunk * CHUNK + lane)
                    if is_format(form, INT8):
                        value = value * load(balance, chunk * CHUNK + lane)
                    store_as(form, packed, to + chunk * stride + words_in(form, lane), value, scaling, zeros)


@inline
def balance_of(matrix: Record) -> slice:
    """Return where a matrix's balance is among the weights."""
    return slice(matrix.at, matrix.at + matrix.chunks * CHUNK)


@inline
def place_points(layout: Record, rows: Array, first: int, image: int, channels: int) -> None:
    """Point the rows at the points of an image, from the board's point number `first`."""
    for index in range(len(rows)):
        rows[index].place = image + cell_of(layout, first + index) * channels


@inline
def place_evenly(rows: Array, at: int, stride: int) -> None:
    for index in range(len(rows)):
        rows[index].place = at + index * stride


@kernel
def multiply_panels(
    form: Format,
    left: tuple[Array, int, int, int, int],
    rows: Array,
    right: tuple[Array, int, int],
    memory: Array,
    has_residual: bool,
    residual: int,
) -> None:
    """Multiply packed rows by panels, and store each row's results at its place in `memory`.

    `left` is (array, chunks, words between chunks, taps, words between taps), and `right` is (array, offset, columns).
    """
    packed, chunks, stride, taps, tap_stride = left
    weights, panel, columns = right
    size = panel_words(form, taps * chunks * CHUNK)
    tiles = (len(rows) + TILE_ROWS - 1) // TILE_ROWS
    # Weights come from far-off memory, so while one panel is in use each tile fetches its share of the next.
    pace = (COLUMNS + tiles - 1) // tiles
    for column in range(0, columns, COLUMNS):
        for tile in range(tiles):
            row = tile * TILE_ROWS
            multiply_tile(
                form,
                (packed, row * words_in(form, CHUNK), chunks, stride, taps, tap_stride),
                (rows, row, len(rows) - row),
                (weights, panel, size + tile * pace * (size // COLUMNS), pace),
                (memory, column, columns - column, has_residual, residual),
            )
        panel += size


@inline
def multiply_rows(
    form: Format,
    packed: Array,
    rows: Array,
    right: tuple[Array, Record, int, int],
    memory: Array,
    residual: tuple[bool, int],
) -> None:
    """Multiply packed rows by some columns of a matrix. `right` is (weights, MATRIX, first column, columns)."""
    weights, matrix, column, columns = right
    panel = matrix.at + matrix.chunks * CHUNK + column // COLUMNS * panel_words(form, matrix.chunks * CHUNK)
    left = (packed, matrix.chunks, chunk_stride(form, len(rows)), 1, 0)
    multiply_panels(form, left, rows, (weights, panel, columns), memory, residual[0], residual[1])


@kernel
def pack_columns(
    form: Format, memory: Array, source: int, stride: int, depth: int, columns: int, target: int, length: float
) -> None:
    """Make panels of floats [depth x columns], as `pack_panels` does of weights. `length` is an int16 column's."""
    for column in range(0, columns, LANES):
        top = source + column
        panel = target + column // COLUMNS * panel_words(form, depth) + column % COLUMNS
        largest = squares = splat(0.0)
        for row in range(depth):
            value = load(memory, top + row * stride)
            largest = maximum(largest, value * value)
            squares = fma(value, value, squares)
        size = square_root(largest) / splat(127.0) if is_format(form, INT8) else square_root(squares) / splat(length)
        size = maximum(size, splat(TINY))
        scale = splat(1.0) / size
        total = splat(0.0)
        for word in range(words_in(form, depth)):
            words = load_words(form, memory, top + word * per_word(form) * stride, stride, scale)
            store(memory, panel + word * COLUMNS, words)
            if is_format(form, INT8):
                total = total + sum_bytes(words)
        store(memory, panel + words_in(form, depth) * COLUMNS, size)
        store(memory, panel + (words_in(form, depth) + 1) * COLUMNS, total)
