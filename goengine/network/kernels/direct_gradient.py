"""The backward pass of the 3x3 convolution in int8. Its source must not be negative.

The gradient of one tap's weights is the transpose of the source, shifted by that tap, times the target's gradient. The
sum runs over the points, so each word holds four of them, a quarter of the image apart. A shift is then only another
start. The margins are zero, and are summed with the rest. The last quarter may read three points past the source's end,
but they meet the margin of the gradient.
"""

from goengine.jit.formats import INT8, LOWEST_BYTE, load_words
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.matrices import BLOCK_ROWS, PANEL, multiply_block
from goengine.jit.processor import LANES
from goengine.jit.vectors import fma, lane_maximum, load, maximum, splat, square_root, store
from goengine.network.kernels.pointwise import pass_gradient_back, span
from goengine.network.kernels.products import TINY
from goengine.network.layout import Backward, padded
from goengine.network.operation import Target

_HIGHEST_BYTE = LOWEST_BYTE + 255
_LEAST_GRADIENT = 1e-15  # that is scaled up. Its square is not denormal.


def gradient_scratch(depth: int, target: Target) -> int:
    """Return a bound on the floats that `direct_backward` needs for the filters' gradient."""
    words = (target.width + target.tile + 1) * (target.height // 4 + 3) + 2
    return (words + PANEL + 1) * (padded(depth) + PANEL)


@inline
def _pack_source(image: Array, stride: int, points: int, quarter: int, words: int, packed: Array) -> float:
    """Pack an image as [panel][word][PANEL], with one scale. Return what one unit stands for."""
    highest = splat(TINY)
    for at in range(0, points * stride, LANES):
        highest = maximum(highest, load(image, at))
    unit = lane_maximum(highest) / _HIGHEST_BYTE
    scale = splat(1 / unit)
    for c in range(0, stride, LANES):
        to = c // PANEL * PANEL * words + c % PANEL
        for word in range(words):
            store(packed, to + word * PANEL, load_words(INT8, image, word * stride + c, quarter * stride, scale))
    return unit


@inline
def _pack_gradient(flow: Array, stride: int, quarter: int, packed: Array, units: Array) -> None:
    """Pack PANEL channels as [word][PANEL]. Each has its own unit, so that a faint channel still learns."""
    for c in range(0, PANEL, LANES):
        largest = splat(_LEAST_GRADIENT**2)
        for at in range(c, 4 * quarter * stride, stride):
            value = load(flow, at)
            largest = maximum(largest, value * value)
        unit = square_root(largest) / splat(127.0)
        store(units, c, unit)
        scale = splat(1.0) / unit
        for word in range(quarter):
            store(packed, word * PANEL + c, load_words(INT8, flow, word * stride + c, quarter * stride, scale))


@kernel
def _add_filters(layout: Record, step: Record, image: Array, flow: Array, scratch: Array, total: Array) -> None:
    """Add one position's gradient to the filters [tap][in][out], whose channels are padded."""
    first, points = span(layout, step)
    quarter = (points + 3) // 4
    words = quarter + 2 * first
    units = scratch
    block = units[PANEL:]
    gradient = block[PANEL * PANEL :]
    source = gradient[quarter * PANEL :]
    unit = _pack_source(image, step.stride, first + points, quarter, words, source)
    for column in range(0, step.channels, PANEL):
        _pack_gradient(flow[first * step.channels + column :], step.channels, quarter, gradient, units)
        for panel in range(0, step.stride, PANEL):
            for tap in range(9):
                start = panel * words + (tap // 3 * layout.row + tap % 3) * PANEL
                to = (tap * step.stride + panel) * step.channels + column
                for row in range(0, PANEL, BLOCK_ROWS):
                    rows = min(PANEL - row, BLOCK_ROWS)
                    left = (source, start + row, 1, PANEL)
                    product = (block, row * PANEL, PANEL)
                    ahead = (total, to, step.channels)
                    multiply_block(INT8, rows, quarter, left, (gradient, 0, PANEL), product, unit, False, ahead)
                for row in range(PANEL):
                    for c in range(0, PANEL, LANES):
                        at = to + row * step.channels + c
                        store(total, at, fma(load(block, row * PANEL + c), load(units, c), load(total, at)))


@kernel
def direct_backward(_: None, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    total = backward.total[step.weights :]
    for sample in range(len(backward.planes)):
        image = backward.memories[sample][step.source :]
        flow = backward.flows[sample][back.target :]
        _add_filters(backward.layout, step, image, flow, backward.scratch, total)
        pass_gradient_back(backward, back, turned, sample)
