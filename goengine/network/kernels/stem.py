"""The convolution of the input planes. They are nearly all zero, so it adds a filter around each bit that is set."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.matrices import PANEL
from goengine.jit.processor import LANES
from goengine.jit.vectors import load, store
from goengine.network.layout import Backward, Work, cell, pad_to, padded, share, step_type, zero_floats
from goengine.network.operation import Step

_STEM = step_type(("side", np.int64))


def stem_step(filters: Array) -> Step:
    stamps = pad_to(filters, padded(filters.shape[3]))[::-1, ::-1].transpose(2, 0, 1, 3)
    return Step(_forward, None, stamps.ravel(), _STEM, {"side": len(filters)}, is_split=True)


def unpack_stem(total: Array, shape: tuple[int, ...]) -> Array:
    """Return the filters that are packed at the start of `total`."""
    side, _, depth, channels = shape
    packed = depth, side, side, padded(channels)
    return total[: math.prod(packed)].reshape(packed).transpose(1, 2, 0, 3)[::-1, ::-1, :, :channels]


@inline
def _stamp(
    layout: Record, step: Record, rows: tuple[int, int], planes: Array, filters: Array, memory: Array, reverse: bool
) -> None:
    """Add the filters to some rows of the image or, with `reverse`, the image to the filters, as gradients flow."""
    first, end = rows
    side = step.side
    reach = side // 2
    for y in range(max(first - reach, 0), min(end + reach, layout.height)):
        top = max(y - reach, first)
        bottom = min(y + reach + 1, end)
        for x in range(layout.width):
            left = max(x - reach, 0)
            length = (min(x + reach + 1, layout.width) - left) * step.channels
            bits = planes[y * layout.width + x]
            while bits:
                plane = trailing_zeros(bits)
                bits &= bits - 1
                stamp = step.weights + ((plane * side + top - y + reach) * side + left - x + reach) * step.channels
                to = step.target + cell(layout, left, top) * step.channels
                stamp_stride = side * step.channels
                row_stride = layout.row * step.channels
                for _ in range(top, bottom):
                    for run in range(0, length, PANEL):
                        for lane in range(0, PANEL, LANES):
                            total = load(memory, to + run + lane) + load(filters, stamp + run + lane)
                            if reverse:
                                store(filters, stamp + run + lane, total)
                            else:
                                store(memory, to + run + lane, total)
                    stamp += stamp_stride
                    to += row_stride


@kernel
def _forward(_: None, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    first, end = share(work.layout.height, part, parts)
    row = work.layout.row * step.channels
    zero_floats(work.memory, step.target + (first + 1) * row, (end - first) * row)
    _stamp(work.layout, step, (first, end), work.planes, work.weights, work.memory, False)


@kernel
def stem_backward(_: None, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    for sample in range(len(backward.planes)):
        rows = (0, backward.layout.height)
        _stamp(backward.layout, back, rows, backward.planes[sample], backward.total, backward.flows[sample], True)
