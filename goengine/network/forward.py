"""The forward pass on the CPU: one position, one thread."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from goengine.jit.kernel import Array, Record, inline, kernel, paste
from goengine.jit.matrices import BLOCK_ROWS, PANEL, multiply_block
from goengine.jit.vectors import LANES, exp, fma, load, maximum, splat, store
from goengine.network.layers import Function
from goengine.network.program import ACTIVATE, NOWHERE, POINTWISE, STEM, WINOGRAD, Program
from goengine.network.winograd import transform_input, transform_output


@inline
def cell(layout: Record, x: int, y: int) -> int:
    """Return how many points into an image the point (x, y) lies."""
    return (y + 1) * layout.row + x + 1


@inline
def span(layout: Record, step: Record) -> tuple[int, int]:
    """Return the first point of a step's source, and the number of points from there to the last on the board."""
    if not step.is_image:
        return 0, 1
    return cell(layout, 0, 0), (layout.height - 1) * layout.row + layout.width


@inline
def tile_spacing(layout: Record, channels: int) -> int:
    """Return the floats between the [tiles x channels] matrices of two Winograd elements."""
    return layout.tiles_across * layout.tiles_down * channels + PANEL  # The spare line spreads them over cache sets.


@inline
def copy_floats(memory: Array, target: int, source: int, count: int) -> None:
    if target != source:
        for at in range(0, count, LANES):
            store(memory, target + at, load(memory, source + at))


@kernel
def multiply(
    step: Record, weights: Array, first: int, memory: Array, source: int, target: int, rows: int, add: bool
) -> None:
    """Multiply `rows` points at `source` by the matrix of weights at `first`."""
    depth, stride, channels = step.depth, step.stride, step.channels
    blocks = (rows + BLOCK_ROWS - 1) // BLOCK_ROWS
    least, longer = rows // blocks, rows % blocks
    # Weights come from far-off memory, so while one panel is in use each block fetches its share of a later one.
    share = (PANEL + blocks - 1) // blocks
    for column in range(0, channels, PANEL):
        panel, row = first + column * depth, 0
        for block in range(blocks):
            count = least + (block < longer)
            left = (memory, source + row * stride, stride, 1)
            product = (memory, target + row * channels + column, channels)
            ahead = (weights, panel + (2 * PANEL + block * share) * depth, share)
            multiply_block(count, depth, left, (weights, panel, PANEL), product, add, ahead)
            row += count


@kernel
def gather_tiles(layout: Record, image: Array, channels: int, tiles: Array, spacing: int) -> None:
    """Transform every tile of an image, into one matrix of [tiles x channels] for each Winograd element."""
    tile, row = layout.tile, layout.row * channels
    for y in range(layout.tiles_down):
        for x in range(layout.tiles_across):
            corner, to = (y * row + x * channels) * tile, (y * layout.tiles_across + x) * channels
            for c in range(0, channels, LANES):
                elements = (tiles, to + c, (tile + 2) * spacing, spacing)
                transform_input(tile, (image, corner + c, row, channels), elements, False)


@kernel
def convolve(layout: Record, step: Record, weights: Array, memory: Array, scratch: Array) -> None:
    tile, channels = layout.tile, step.channels
    spacing, tiles = tile_spacing(layout, max(channels, step.stride)), layout.tiles_across * layout.tiles_down
    gather_tiles(layout, memory[step.source :], step.stride, scratch[spacing:], spacing)
    for element in range((tile + 2) * (tile + 2)):
        # Each product overwrites the input of the one before, which halves what the cache must hold.
        at = element * spacing
        multiply(step, weights, step.weights + element * step.depth * channels, scratch, at + spacing, at, tiles, False)
    row = layout.row * channels
    if step.extra != NOWHERE:
        copy_floats(memory, step.target, step.extra, (layout.tiles_down * tile + 1) * row)
    for y in range(layout.tiles_down):
        for x in range(layout.tiles_across):
            at = (y * layout.tiles_across + x) * channels
            corner = step.target + cell(layout, x * tile, y * tile) * channels
            for c in range(0, channels, LANES):
                elements, points = (scratch, at + c, (tile + 2) * spacing, spacing), (memory, corner + c, row, channels)
                if step.extra == NOWHERE:
                    transform_output(tile, elements, points, False)
                else:
                    transform_output(tile, elements, points, True)


@paste
def pointwise(layout: Record, step: Record, weights: Array, memory: Array) -> None:
    first, rows = span(layout, step)
    source, target = step.source + first * step.stride, step.target + first * step.channels
    if step.extra != NOWHERE:
        copy_floats(memory, target, step.extra + first * step.channels, rows * step.channels)
    multiply(step, weights, step.weights, memory, source, target, rows, step.extra != NOWHERE)


@inline
def zero_floats(memory: Array, target: int, count: int) -> None:
    for at in range(0, count, LANES):
        store(memory, target + at, splat(0.0))


@inline
def stamp_planes(layout: Record, step: Record, planes: Array, filters: Array, memory: Array, reverse: bool) -> None:
    """Convolve the planes. They are nearly all zero, so add a plane's filter to the image around each bit that is set.

    With `reverse`, add the image to the filter instead, which is how gradients flow.
    """
    width, height, size, channels = layout.width, layout.height, step.variant, step.channels
    reach, row = size // 2, layout.row * channels
    for y in range(height):
        top, bottom = max(y - reach, 0), min(y + reach + 1, height)
        for x in range(width):
            left, right = max(x - reach, 0), min(x + reach + 1, width)
            bits = planes[y * width + x]
            while bits:
                plane = trailing_zeros(bits)
                bits &= bits - 1
                stamp = step.weights + ((plane * size + top - y + reach) * size + left - x + reach) * channels
                to = step.target + cell(layout, left, top) * channels
                for _ in range(top, bottom):
                    for run in range(0, (right - left) * channels, PANEL):
                        for lane in range(0, PANEL, LANES):
                            total = load(memory, to + run + lane) + load(filters, stamp + run + lane)
                            if reverse:
                                store(filters, stamp + run + lane, total)
                            else:
                                store(memory, to + run + lane, total)
                    stamp, to = stamp + size * channels, to + row


@kernel
def _activate(layout: Record, step: Record, weights: Array, memory: Array) -> None:
    channels, stride, function = step.channels, step.stride, step.variant
    width, height = (layout.width, layout.height) if step.is_image else (1, 1)
    floor = splat(0.0 if function == Function.RELU.value else -np.inf)
    for y in range(height):
        first = cell(layout, 0, y) * step.is_image
        for c in range(0, channels, LANES):
            scale, bias = load(weights, step.weights + c), load(weights, step.weights + channels + c)
            if step.extra != NOWHERE:
                bias = fma(load(memory, step.extra + c), scale, bias)
            source, target = step.source + first * stride + c, step.target + first * channels + c
            for x in range(width):
                value = maximum(fma(load(memory, source + x * stride), scale, bias), floor)
                if function == Function.MISH.value:
                    grown = exp(value)
                    grown = grown * (grown + splat(2.0))
                    value = value * grown / (grown + splat(2.0))  # x tanh(softplus(x)), with one exponential
                store(memory, target + x * channels, value)


@inline
def size_factor(layout: Record) -> float:
    return (math.sqrt(layout.width * layout.height) - 14) / 10


@kernel
def _pool(layout: Record, step: Record, memory: Array, scratch: Array) -> None:
    depth, stride = step.depth, step.stride
    for c in range(0, stride, LANES):
        total, most = splat(0.0), splat(-np.inf)
        for y in range(layout.height):
            for x in range(layout.width):
                value = load(memory, step.source + cell(layout, x, y) * stride + c)
                total, most = total + value, maximum(most, value)
        store(scratch, c, total)
        store(scratch, stride + c, most)
    factor = size_factor(layout)
    for c in range(depth):
        mean = scratch[c] / (layout.width * layout.height)
        memory[step.target + c] = mean
        memory[step.target + depth + c] = mean * factor
        memory[step.target + 2 * depth + c] = mean * (factor * factor - 0.1) if step.variant else scratch[stride + c]


@paste
def run_step(layout: Record, step: Record, weights: Array, planes: Array, memory: Array, scratch: Array) -> None:
    if step.operation == WINOGRAD:
        convolve(layout, step, weights, memory, scratch)
    elif step.operation == ACTIVATE:
        _activate(layout, step, weights, memory)
    elif step.operation == POINTWISE:
        pointwise(layout, step, weights, memory)
    elif step.operation == STEM:
        zero_floats(memory, step.target, layout.points * step.channels)
        stamp_planes(layout, step, planes, weights, memory, False)
    else:
        _pool(layout, step, memory, scratch)


@paste
def forward(program: Program, planes: Array, scalars: Array, memory: Array) -> None:
    """Run the network. `planes` holds an int64 of bits for each point, row by row; the outputs stay in `memory`."""
    layout = program.layout
    for index in range(layout.scalar_count):
        memory[layout.scalars_at.offset + index] = scalars[index]
    for index in range(len(program.steps)):
        run_step(layout, program.steps[index], program.weights, planes, memory, memory[layout.scratch :])
