"""The 3x3 convolution in int8, as one long matrix product. Winograd's transforms would swamp so few bits.

All nine taps go into one sum, so the whole image has one scale. It is packed three times, shifted by a point to the
left, not at all, and to the right; the taps above and below are then the same rows, read from another start.
"""

import numpy as np

from goengine.jit.formats import INT8, store_as
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import local_array
from goengine.jit.processor import LANES
from goengine.jit.tiles import CHUNK, ROW, TILE_ROWS
from goengine.jit.vectors import load, maximum, minimum, splat
from goengine.network.kernels.products import (
    MAX_ROWS,
    byte_scale,
    column_scales,
    multiply_panels,
    pack_panels,
    place_points,
    rows_of_part,
)
from goengine.network.layout import NOWHERE, Work, cell, copy_floats, pad_to, padded
from goengine.network.operation import Step, Target

_WORDS = CHUNK // INT8.per_word  # of a row, in one chunk
_SPARE_ROWS = 2 * TILE_ROWS + 8  # for the last tile, and for copies of whole vectors


def direct_step(filters: Array, target: Target) -> Step:
    depth = padded(filters.shape[2])
    taps = pad_to(filters, depth, padded(filters.shape[3])).reshape(9, depth, -1)
    scales = column_scales(INT8, taps.reshape(9 * depth, -1))
    weights = pack_panels(INT8, round_taps(taps / scales).reshape(9 * depth, -1), scales)
    rows = (target.height + 2) * target.width + _SPARE_ROWS
    return Step(_forward, None, weights, is_split=True, scratch=3 * depth // CHUNK * rows * _WORDS + CHUNK)


def round_taps(taps: Array) -> Array:
    """Round [tap, ...] to whole numbers, carrying each tap's error to the next.

    Neighbouring points have similar activations, so errors that cancel over a filter do little harm.
    """
    rounded = np.empty_like(taps)
    carried = np.zeros_like(taps[0])
    for tap in (0, 1, 2, 5, 8, 7, 6, 3, 4):  # round the edge, then the centre
        wanted = taps[tap] + carried
        rounded[tap] = np.rint(wanted).clip(-127, 127)
        carried = wanted - rounded[tap]
    return rounded


@kernel
def _forward(_: None, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    layout = work.layout
    first, end = rows_of_part(layout, part, parts)
    if first >= end:
        return
    memory = work.memory
    packed = work.scratch
    width = layout.width
    chunks = step.stride // CHUNK
    top = first // width - 1  # The margin supplies the rows beyond the board.
    lines = (end - 1) // width + 2 - top

    lowest = highest = splat(0.0)
    start = step.source + cell(layout, 0, top) * step.stride
    for line in range(lines):
        at = start + line * layout.row * step.stride
        for c in range(at, at + width * step.stride, LANES):
            value = load(memory, c)
            lowest = minimum(lowest, value)
            highest = maximum(highest, value)
    scale, zero = byte_scale(lowest, highest)
    scales = splat(scale)
    zeros = splat(zero)

    stride = (lines * width + _SPARE_ROWS) // 4 * 4 * _WORDS
    copy = chunks * stride
    for line in range(lines):
        for x in range(width):
            at = start + (line * layout.row + x) * step.stride
            to = copy + (line * width + x) * _WORDS
            for chunk in range(chunks):
                for lane in range(0, CHUNK, LANES):
                    value = load(memory, at + chunk * CHUNK + lane)
                    store_as(INT8, packed, to + chunk * stride + lane // 4, value, scales, zeros)
    copy_floats(packed, 2 * copy, copy + _WORDS, copy - LANES)
    copy_floats(packed, 0, copy - _WORDS, copy)
    for chunk in range(chunks):
        for line in range(lines):
            to = chunk * stride + line * width * _WORDS
            for lane in range(0, CHUNK, LANES):
                store_as(INT8, packed, to + lane // 4, splat(0.0), scales, zeros)
                store_as(INT8, packed, to + 2 * copy + (width - 1) * _WORDS + lane // 4, splat(0.0), scales, zeros)

    rows = local_array(MAX_ROWS, ROW)[: end - first]
    place_points(layout, rows, first, step.target, step.channels)
    for index in range(len(rows)):
        rows[index].factor = 1 / scale
        rows[index].zero = zero
    left = (packed[first % width * _WORDS :], 3 * chunks, stride, 3, width * _WORDS)
    right = (work.weights, step.weights, step.channels)
    multiply_panels(INT8, left, rows, right, memory, step.extra != NOWHERE, step.extra - step.target)
