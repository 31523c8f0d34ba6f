"""The 3x3 convolution by Winograd's method, in float32 or int16. `transforms` has the mathematics.

Its three stages transform the tiles, multiply each element's matrix [tiles x in] by its weights, and transform back.
"""

import math

import numpy as np

from goengine.jit.formats import FLOAT32, INT16, Format, is_format, load_words, store_as
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.matrices import PANEL
from goengine.jit.processor import LANES
from goengine.jit.vectors import fma, lane_maximum, lane_sum, load, maximum, splat, store
from goengine.network.kernels.pointwise import add_outer, multiply, narrow_panels, pass_gradient_back
from goengine.network.kernels.products import INT16_LENGTH, TINY
from goengine.network.kernels.transforms import filter_transform, transform_gradient, transform_input, transform_output
from goengine.network.layout import NOWHERE, Backward, Work, cell, copy_floats, pad_to, padded, share, zero_floats
from goengine.network.operation import Step, Target


def winograd_step(form: Format, filters: Array, target: Target) -> Step:
    _, _, depth, channels = filters.shape
    transform = filter_transform(target.tile)
    if form is INT16:
        shape = padded(depth), padded(channels)
        elements = np.matmul(transform, pad_to(filters, *shape).reshape(9, -1), dtype=np.float32)
        units = np.array([_pair_rows(element, *shape) for element in elements], np.float32)
        words = narrow_panels(elements.reshape(-1, *shape)[:, : shape[0] // 2])
        weights = np.concatenate([words.ravel(), pad_to(units, padded(len(units)))])
    else:
        weights = transform @ narrow_panels(filters).reshape(9, -1)
    tiles = math.ceil(target.width / target.tile) * math.ceil(target.height / target.tile)
    spacing = tiles * padded(max(depth, channels)) + PANEL
    shared = 2 * (target.tile + 2) ** 2 * spacing
    return Step(_forward, form, weights.ravel(), stages=3, is_split=True, shared=shared, scratch=spacing)


def unpack_winograd(total: Array, shape: tuple[int, ...], tile: int) -> Array:
    """Return the gradient of the filters, given that of their elements at the start of `total`."""
    _, _, depth, channels = shape
    transform = filter_transform(tile)
    elements = total[: len(transform) * depth * padded(channels)].reshape(len(transform), -1)
    return (transform.T @ elements).reshape(3, 3, depth, -1)[..., :channels]


@inline
def _corner(layout: Record, tile: int) -> int:
    """Return the cell of a tile's first point."""
    y, x = divmod(tile, layout.tiles_across)
    return cell(layout, x * layout.tile, y * layout.tile)


@kernel
def _gather(layout: Record, image: Array, channels: int, tiles: Array, spacing: int, first: int, end: int) -> None:
    """Transform some tiles of an image, into one matrix [tiles x channels] for each element."""
    side = layout.tile
    row = layout.row * channels
    for tile in range(first, end):
        corner = (_corner(layout, tile) - cell(layout, 0, 0)) * channels  # with the margin
        for c in range(0, channels, LANES):
            elements = (tiles, tile * channels + c, (side + 2) * spacing, spacing)
            transform_input(side, (image, corner + c, row, channels), elements, False)


@kernel
def _scatter(
    layout: Record, image: Array, channels: int, tiles: Array, spacing: int, first: int, end: int, add: bool
) -> None:
    side = layout.tile
    row = layout.row * channels
    for tile in range(first, end):
        corner = _corner(layout, tile) * channels
        for c in range(0, channels, LANES):
            elements = (tiles, tile * channels + c, (side + 2) * spacing, spacing)
            if add:
                transform_output(side, elements, (image, corner + c, row, channels), True)
            else:
                transform_output(side, elements, (image, corner + c, row, channels), False)


@inline
def _to_int16(source: Array, at: int, rows: int, stride: int, target: Array) -> float:
    """Round a matrix to int16, scaled by a bound on the length of its rows. Return what one unit stands for."""
    longest = splat(0.0)
    for row in range(at, at + rows * stride, stride):
        squares = splat(0.0)
        for c in range(row, row + stride, LANES):
            value = load(source, c)
            squares = fma(value, value, squares)
        longest = maximum(longest, squares)
    unit = max(math.sqrt(lane_sum(longest)), TINY) / INT16_LENGTH
    scale = splat(1 / unit)
    for c in range(0, rows * stride, LANES):
        store_as(INT16, target, c >> 1, load(source, at + c), scale, splat(0.0))
    return unit


@kernel
def _forward(form: Format, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    layout = work.layout
    tiles = layout.tiles_across * layout.tiles_down
    elements = (layout.tile + 2) * (layout.tile + 2)
    spacing = tiles * max(step.channels, step.stride) + PANEL  # The spare line spreads the matrices over cache sets.
    # A product overwrites an input that has been used, which halves what the cache must hold.
    inputs = 0 if is_format(form, INT16) else spacing if parts == 1 else elements * spacing
    first, end = share(elements if stage == 1 else tiles, part, parts)
    if stage == 0:
        _gather(layout, work.memory[step.source :], step.stride, work.shared[inputs:], spacing, first, end)
        if step.extra != NOWHERE and part == 0:
            floats = (layout.tiles_down * layout.tile + 1) * layout.row * step.channels
            copy_floats(work.memory, step.target, step.extra, floats)
    elif stage == 1:
        for element in range(first, end):
            product = (work.shared, element * spacing, step.channels)
            if is_format(form, INT16):
                words = step.stride // 2
                unit = _to_int16(work.shared, element * spacing, tiles, step.stride, work.scratch)
                unit *= work.weights[step.weights + elements * words * step.channels + element]
                right = (work.weights, step.weights + element * words * step.channels, words)
                multiply(form, (work.scratch, 0, words, tiles), right, product, unit, False)
            else:
                right = (work.weights, step.weights + element * step.depth * step.channels, step.depth)
                multiply(
                    form, (work.shared, inputs + element * spacing, step.stride, tiles), right, product, 1.0, False
                )
    else:
        _scatter(
            layout, work.memory[step.target :], step.channels, work.shared, spacing, first, end, step.extra != NOWHERE
        )


@kernel
def _pair_rows(matrix: Array, rows: int, stride: int) -> float:
    """Round a matrix to int16 in place, two rows to a word, scaled by its longest column. Return the unit.

    There must be room for an even number of rows.
    """
    longest = splat(0.0)
    for c in range(0, stride, LANES):
        squares = splat(0.0)
        for at in range(c, rows * stride, stride):
            value = load(matrix, at)
            squares = fma(value, value, squares)
        longest = maximum(longest, squares)
    unit = max(math.sqrt(lane_maximum(longest)), TINY) / INT16_LENGTH
    scale = splat(1 / unit)
    zero_floats(matrix, rows * stride, rows % 2 * stride)
    for row in range(0, (rows + 1) // 2 * stride, stride):
        for c in range(0, stride, LANES):
            store(matrix, row + c, load_words(INT16, matrix, 2 * row + c, stride, scale))
    return unit


@kernel
def winograd_backward(form: Format, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    layout = backward.layout
    side = layout.tile
    tiles = layout.tiles_across * layout.tiles_down
    elements = (side + 2) * (side + 2)
    count = len(backward.planes) * tiles
    words = (count + 1) // 2
    spacing = 2 * words * max(step.channels, step.stride) + PANEL
    inputs = backward.scratch
    outputs = backward.scratch[elements * spacing :]
    for sample in range(len(backward.planes)):
        image = backward.memories[sample][step.source :]
        _gather(layout, image, step.stride, inputs[sample * tiles * step.stride :], spacing, 0, tiles)
        flow = backward.flows[sample][back.target :]
        for tile in range(tiles):
            corner = _corner(layout, tile) * step.channels
            to = (sample * tiles + tile) * step.channels
            for c in range(0, step.channels, LANES):
                points = (flow, corner + c, layout.row * step.channels, step.channels)
                transform_gradient(side, points, (outputs, to + c, (side + 2) * spacing, spacing), False)
    for element in range(elements):
        total = backward.total[step.weights + element * step.depth * step.channels :]
        left = inputs[element * spacing :]
        right = outputs[element * spacing :]
        if is_format(form, INT16):
            unit = _pair_rows(left, count, step.stride) * _pair_rows(right, count, step.channels)
            add_outer(form, step, words, left, right, unit, total)
        else:
            add_outer(FLOAT32, step, count, left, right, 1.0, total)
    for sample in range(len(backward.planes)):
        pass_gradient_back(backward, back, turned, sample)
