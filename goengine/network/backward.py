"""The backward pass on the CPU, for a few positions at once. Layers run outermost, so their weights stay in the cache.

There are two programs. `kept` keeps every tensor of the forward pass. `flow` lays out their gradients, and reuses
memory as inference does: a gradient is needed over the same steps as its tensor, in reverse. A gradient's way through
a convolution is itself a convolution, with the filter turned round; `turned` holds those steps and weights.
"""

from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.matrices import BLOCK_ROWS, PANEL, multiply_block
from goengine.jit.vectors import LANES, fma, load, maximum, splat, store, where_positive
from goengine.network.forward import (
    cell,
    convolve,
    gather_tiles,
    pointwise,
    run_step,
    size_factor,
    span,
    stamp_planes,
    zero_floats,
)
from goengine.network.layers import Function
from goengine.network.program import ACTIVATE, NOWHERE, POINTWISE, STEM, WINOGRAD, Program
from goengine.network.winograd import transform_gradient


@kernel
def forward_batch(kept: Program, planes: Array, memories: Array, scratch: Array) -> None:
    """The scalars must already be in the memories."""
    for index in range(len(kept.steps)):
        for sample in range(len(planes)):
            run_step(kept.layout, kept.steps[index], kept.weights, planes[sample], memories[sample], scratch)


@inline
def _add(array: Array, at: int, value: Record) -> None:
    store(array, at, load(array, at) + value)


@kernel
def _add_outer(step: Record, count: int, inputs: Array, outputs: Array, total: Array) -> None:
    """Add the transpose of [count x in] times [count x out] to [in x out]."""
    for row in range(0, step.depth, BLOCK_ROWS):
        for column in range(0, step.channels, PANEL):
            left, right = (inputs, row, 1, step.stride), (outputs, column, step.channels)
            product = (total, row * step.channels + column, step.channels)
            multiply_block(min(step.depth - row, BLOCK_ROWS), count, left, right, product, True, right)


@kernel
def _filter_gradient(
    layout: Record, step: Record, target: int, memories: Array, flows: Array, scratch: Array, total: Array
) -> None:
    tile, channels, tiles = layout.tile, step.channels, layout.tiles_across * layout.tiles_down
    count, row = len(memories) * tiles, layout.row * channels
    spacing, elements = count * max(channels, step.stride) + PANEL, (tile + 2) * (tile + 2)
    outputs = scratch[elements * spacing :]
    for sample in range(len(memories)):
        gather_tiles(
            layout, memories[sample][step.source :], step.stride, scratch[sample * tiles * step.stride :], spacing
        )
        flow = flows[sample]
        for index in range(tiles):
            x, y = index % layout.tiles_across * tile, index // layout.tiles_across * tile
            corner, to = target + cell(layout, x, y) * channels, (sample * tiles + index) * channels
            for c in range(0, channels, LANES):
                points = (flow, corner + c, row, channels)
                transform_gradient(tile, points, (outputs, to + c, (tile + 2) * spacing, spacing), False)
    for element in range(elements):
        at = step.weights + element * step.depth * channels
        _add_outer(step, count, scratch[element * spacing :], outputs[element * spacing :], total[at:])


@kernel
def _activate_back(
    layout: Record, step: Record, back: Record, weights: Array, memory: Array, flow: Array, total: Array
) -> None:
    channels, stride = step.channels, step.stride
    width, height = (layout.width, layout.height) if step.is_image else (1, 1)
    for y in range(height):
        first = cell(layout, 0, y) * step.is_image
        for c in range(0, channels, LANES):
            scale, bias = load(weights, step.weights + c), load(weights, step.weights + channels + c)
            shift = load(memory, step.extra + c) if step.extra != NOWHERE else splat(0.0)
            scale_sum = bias_sum = splat(0.0)
            for x in range(first, first + width):
                value = load(memory, step.source + x * stride + c) + shift
                gradient = load(flow, back.target + x * channels + c)
                if step.variant == Function.RELU.value:
                    gradient = where_positive(fma(value, scale, bias), gradient)
                scale_sum, bias_sum = fma(gradient, value, scale_sum), bias_sum + gradient
                _add(flow, back.source + x * stride + c, gradient * scale)
            _add(total, step.weights + c, scale_sum)
            _add(total, step.weights + channels + c, bias_sum)
            if step.extra != NOWHERE:
                _add(flow, back.extra + c, bias_sum * scale)


@kernel
def _pool_back(layout: Record, step: Record, back: Record, memory: Array, flow: Array) -> None:
    depth, stride, factor, one = step.depth, step.stride, size_factor(layout), splat(1.0)
    for c in range(0, depth, LANES):
        even = fma(load(flow, back.target + depth + c), splat(factor), load(flow, back.target + c))
        peak, most = load(flow, back.target + 2 * depth + c), load(memory, step.target + 2 * depth + c)
        if step.variant:
            even, peak = fma(peak, splat(factor * factor - 0.1), even), splat(0.0)
        even, ties = even / splat(layout.width * layout.height), splat(layout.width * layout.height)
        for y in range(layout.height):
            for x in range(layout.width):
                ties = ties - where_positive(most - load(memory, step.source + cell(layout, x, y) * stride + c), one)
        peak = peak / maximum(ties, one)  # Points that tie for the maximum share its gradient.
        for y in range(layout.height):
            for x in range(layout.width):
                at = cell(layout, x, y) * stride + c
                _add(flow, back.source + at, even + peak - where_positive(most - load(memory, step.source + at), peak))


@kernel
def backward_batch(
    kept: Program,
    flow_steps: Array,
    turned: Program,
    fresh: Array,
    planes: Array,
    memories: Array,
    flows: Array,
    scratch: Array,
    total: Array,
) -> None:
    """Given the outputs' gradients in `flows`, add the weights' gradients to `total`, at the weights' offsets.

    `fresh[step]` holds the offset and length of up to two gradients that begin at that step, and must be zeroed.
    """
    layout = kept.layout
    for index in range(len(kept.steps) - 1, -1, -1):
        step, back = kept.steps[index], flow_steps[index]
        first, rows = span(layout, step)
        if step.operation == WINOGRAD:
            _filter_gradient(layout, step, back.target, memories, flows, scratch, total)
        for sample in range(len(planes)):
            memory, flow = memories[sample], flows[sample]
            for which in range(2):
                zero_floats(flow, fresh[index, which, 0], fresh[index, which, 1])
            if step.operation == WINOGRAD:
                convolve(layout, turned.steps[index], turned.weights, flow, scratch)
            elif step.operation == POINTWISE:
                inputs = memory[step.source + first * step.stride :]
                outputs = flow[back.target + first * step.channels :]
                _add_outer(step, rows, inputs, outputs, total[step.weights :])
                pointwise(layout, turned.steps[index], turned.weights, flow)
            elif step.operation == ACTIVATE:
                _activate_back(layout, step, back, kept.weights, memory, flow, total)
            elif step.operation == STEM:
                stamp_planes(layout, back, planes[sample], total, flow, True)
            else:
                _pool_back(layout, step, back, memory, flow)
            if step.operation != ACTIVATE and back.extra != NOWHERE and back.extra != back.target:
                for at in range(first * step.channels, (first + rows) * step.channels, LANES):
                    _add(flow, back.extra + at, load(flow, back.target + at))
