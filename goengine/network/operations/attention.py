"""A transformer's attention block, with rotary positions and grouped key heads.

The first stage takes one key head at a time through its products and its softmax, so that its keys and values stay in
the cache. The second multiplies all the heads' results by the output matrix.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from goengine.jit.formats import FLOAT32, INT16, Format, at_least_16_bits, is_format, store_as
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array
from goengine.jit.processor import LANES
from goengine.jit.tiles import CHUNK, COLUMNS, ROW, TILE_ROWS
from goengine.jit.vectors import (
    LOG2_E,
    exp2,
    fma,
    lane_maximum,
    lane_sum,
    load,
    maximum,
    rough_exp2,
    splat,
    store,
    transpose,
)
from goengine.network.fusion import fused
from goengine.network.kernels.products import (
    GROUP,
    INT16_LENGTH,
    MATRIX,
    MAX_ROWS,
    balance_of,
    chunk_stride,
    multiply_panels,
    multiply_rows,
    pack_columns,
    pack_matrix,
    pack_rows,
    place_evenly,
    place_points,
    rows_of_part,
    words_in,
)
from goengine.network.layout import Work, pad_to, padded, round_up, share, step_type, zero_floats
from goengine.network.operation import Layer, Shape, Step, Target, Tensor
from goengine.network.operations.normalisation import can_normalise, normalised

_SIZES = ("key_heads", "group", "key_width", "value_width", "head_columns", "keys")
_BUFFERS = ("head", "turned", "key_panels", "value_panels", "scores", "small")  # offsets into the scratch
_ATTENTION = step_type(
    ("epsilon", np.float64),
    ("first", MATRIX),
    ("second", MATRIX),
    *((name, np.int64) for name in (*_SIZES, *_BUFFERS, "rotations", "ones")),
)
_VALUE_LENGTH = (
    8000.0  # of a column of int16 values. It leaves the softmax's weights more bits than INT16_LENGTH would.
)
_LEAST_POWER = -60.0  # of 2, in the softmax; less could make denormals


@dataclass(frozen=True)
class Attention(Layer):
    """source + attention(x @ query, x @ key, x @ value) @ output, where x is the source after an RMS norm.

    Neighbouring query heads share a key head. At the point (x, y), the pair of channels 2p and 2p + 1 of a query or a
    key is turned by the angle frequencies[key head, p] @ (x, y).
    """

    query: Array  # in, head, channel
    key: Array  # in, key head, channel
    value: Array  # in, key head, channel
    output: Array  # head, channel, in
    frequencies: Array  # key head, pair, 2
    epsilon: float

    @property
    def adds_to(self) -> str:
        return self.source

    @property
    def uses_rounder(self) -> bool:
        return True

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        if not all(array.ndim == 3 and array.size for array in self.arrays.values()):
            return None
        shape = shapes[self.source]
        key_heads, pairs, _ = self.frequencies.shape
        heads, width, _ = self.output.shape
        wanted = {
            "query": (shape.channels, heads, 2 * pairs),
            "key": (shape.channels, key_heads, 2 * pairs),
            "value": (shape.channels, key_heads, width),
            "output": (heads, width, shape.channels),
            "frequencies": (key_heads, pairs, 2),
        }
        fits = heads % key_heads == 0 and wanted == {name: array.shape for name, array in self.arrays.items()}
        return shape if fits and can_normalise(self.source, shapes, self.epsilon) else None

    def step(self, target: Target) -> Step:
        form = target.form or FLOAT32
        depth, key_heads, width = self.key.shape
        heads = len(self.output)
        half = padded(width // 2)
        value_width = padded(self.value.shape[2])

        def by_halves(matrix: Array) -> Array:
            """Put the first channels of a head's pairs before the second ones, so that whole vectors are turned."""
            pairs = matrix.reshape(depth, -1, width // 2, 2).swapaxes(2, 3)
            return pad_to(pairs, half).reshape(depth, key_heads, -1)

        def inputs(rows: Array) -> Array:
            return normalised(rows, self.epsilon)

        def values(rows: Array) -> Array:
            """The heads' results are means of their values, so for rounding these stand in for them."""
            by_query = pad_to(self.value, value_width).repeat(heads // key_heads, 1)
            return inputs(rows) @ by_query.reshape(depth, -1)

        query = self.query * np.float32(LOG2_E / math.sqrt(width))
        by_head = np.concatenate([by_halves(self.key), pad_to(self.value, value_width), by_halves(query)], 2)
        columns = round_up(by_head.shape[2], COLUMNS)
        first, first_matrix = pack_matrix(target, pad_to(by_head, columns).reshape(depth, -1), inputs)
        output = pad_to(self.output, value_width, depth).reshape(-1, depth)
        second, second_matrix = pack_matrix(target, output, values, len(first))

        # A turn by x and then by y needs far smaller tables than one for every point.
        lines = [(x, 0) for x in range(target.width)] + [(0, y) for y in range(target.height)]
        angles = pad_to(np.einsum("hpa,la->hlp", self.frequencies, np.array(lines, float)), half)
        rotations = np.stack([np.cos(angles), np.sin(angles)], 2).astype(np.float32).ravel()
        weights = np.concatenate([first, second, rotations, np.ones(2 * half, np.float32)])

        area = target.width * target.height
        keys = padded(area)
        sizes = {
            "head": keys * columns,
            "turned": 2 * half * keys,
            "key_panels": (2 * half + 2) * round_up(keys, COLUMNS),
            "value_panels": (keys + 2) * round_up(value_width, COLUMNS),
            "scores": TILE_ROWS * (keys + CHUNK),
            "small": TILE_ROWS * max(keys, 2 * half),
        }
        end = max(round_up(area, TILE_ROWS) * padded(depth), GROUP * heads * value_width)  # after the packed rows
        details: dict[str, object] = {"epsilon": self.epsilon, "first": first_matrix, "second": second_matrix}
        for name, size in sizes.items():
            details[name] = end
            end += padded(size)
        details |= zip(_SIZES, (key_heads, heads // key_heads, 2 * half, value_width, columns, keys), strict=True)
        details |= {"rotations": len(first) + len(second), "ones": len(weights) - 2 * half}
        return Step(_forward, form, weights, _ATTENTION, details, 2, True, area * heads * value_width, end)

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        import torch

        image = tensors[self.source]
        _, height, width, _ = image.shape
        y, x = (torch.arange(side, device=image.device)[:, None, None] for side in (height, width))
        by_x, by_y = own["frequencies"].repeat_interleave(len(self.output) // len(self.frequencies), 0).unbind(2)
        angles = (y * by_y)[:, None] + x * by_x
        rotations = torch.cat([angles.cos(), angles.sin()], 3).flatten(2)
        matrices = (own[name].to(image.dtype) for name in ("query", "key", "value", "output"))
        return _in_torch(image, rotations, *matrices, self.epsilon)

    def gradient(self, target: Target) -> None:
        return None


@fused(2)
def _in_torch(
    image: Tensor, rotations: Tensor, query: Tensor, key: Tensor, value: Tensor, output: Tensor, epsilon: float
) -> Tensor:
    """`rotations` has, at each [y, x], each head's cosines and then its sines."""
    import torch

    count = len(output)
    inputs = normalised(image.float(), epsilon).to(image.dtype).flatten(1, 2)
    cos, sin = rotations.flatten(0, 1).unflatten(1, (count, 2, -1)).unbind(2)

    def project(matrix: Tensor) -> Tensor:
        heads = (inputs @ matrix.flatten(1)).unflatten(2, matrix.shape[1:])
        return heads.repeat_interleave(count // matrix.shape[1], 2) if matrix.shape[1] < count else heads

    def turned(heads: Tensor) -> Tensor:
        a = heads[..., 0::2]
        b = heads[..., 1::2]
        return torch.cat([a * cos - b * sin, a * sin + b * cos], 3).to(image.dtype)

    heads = (each.transpose(1, 2) for each in (turned(project(query)), turned(project(key)), project(value)))
    mixed = torch.nn.functional.scaled_dot_product_attention(*heads)
    return image + (mixed.transpose(1, 2).flatten(2) @ output.flatten(0, 1)).view_as(image)


@kernel
def _rotate(layout: Record, step: Record, rotations: Array, head: Array) -> None:
    """Turn the key and the queries at every point."""
    width = step.key_width
    half = width // 2
    for y in range(layout.height):
        for c in range(0, half, LANES):
            cos_y = load(rotations, (layout.width + y) * width + c)
            sin_y = load(rotations, (layout.width + y) * width + half + c)
            for x in range(layout.width):
                cos_x = load(rotations, x * width + c)
                sin_x = load(rotations, x * width + half + c)
                cos = cos_x * cos_y - sin_x * sin_y
                sin = fma(sin_x, cos_y, cos_x * sin_y)
                for index in range(step.group + 1):
                    at = (y * layout.width + x) * step.head_columns + index * width + (index > 0) * step.value_width + c
                    a = load(head, at)
                    b = load(head, at + half)
                    store(head, at, a * cos - b * sin)
                    store(head, at + half, fma(a, sin, b * cos))


@kernel
def _softmax(form: Format, scores: Array, rows: Array, area: int, keys: int, packed: Array) -> None:
    """Pack 2 ** (score - the highest) for each row of scores, and make the row's factor divide by their sum."""
    words = words_in(form, CHUNK)
    scale = min(0.9 * 2**31 / _VALUE_LENGTH / math.sqrt(area), INT16_LENGTH) if is_format(form, INT16) else 1.0
    tops = local_array(TILE_ROWS, np.float32)
    for index in range(len(rows)):
        for lane in range(0, CHUNK, LANES):
            store(scores, rows[index].place + area + lane, splat(-np.inf))
    for index in range(len(rows)):
        at = rows[index].place
        highest = other = load(scores, at + keys - LANES)
        for c in range(at, at + keys - LANES, 2 * LANES):
            highest = maximum(highest, load(scores, c))
            other = maximum(other, load(scores, c + LANES))
        tops[index] = lane_maximum(maximum(highest, other))
    for index in range(TILE_ROWS):
        row = rows[min(index, len(rows) - 1)]
        at = row.place
        highest = splat(tops[min(index, len(rows) - 1)])
        total = splat(0.0)
        for chunk in range(keys // CHUNK):
            for lane in range(0, CHUNK, LANES):
                power = maximum(load(scores, at + chunk * CHUNK + lane) - highest, splat(_LEAST_POWER))
                weight = exp2(power) if is_format(form, FLOAT32) else rough_exp2(power)
                total = total + weight
                to = (chunk * TILE_ROWS + index) * words + words_in(form, lane)
                store_as(form, packed, to, weight, splat(scale), splat(0.0))
        row.factor = np.float32(1) / (lane_sum(total) * np.float32(scale))


@inline
def _attend(form: Format, work: Work, step: Record, key_head: int) -> None:
    """Given a key head's keys, values and queries, put its query heads' results in `work.shared`."""
    wide = at_least_16_bits(form)  # In bytes, the softmax's many small weights would all round to zero.
    area = work.layout.width * work.layout.height
    scratch = work.scratch
    keys = step.keys
    width = step.key_width
    columns = step.head_columns
    value_width = step.value_width
    zero_floats(scratch, step.head + area * columns, (keys - area) * columns)
    for key in range(0, keys, LANES):
        for c in range(0, width, LANES):
            transpose(scratch, step.head + key * columns + c, columns, step.turned + c * keys + key, keys)
    pack_columns(form, scratch, step.turned, keys, width, keys, step.key_panels, INT16_LENGTH)
    pack_columns(wide, scratch, step.head + width, columns, keys, value_width, step.value_panels, _VALUE_LENGTH)

    ones = work.weights[step.weights + step.ones :][:width]
    small = scratch[step.small :]
    tile = local_array(TILE_ROWS, ROW)
    mixed = step.key_heads * step.group * value_width
    for query in range(step.group):
        for first in range(0, area, TILE_ROWS):
            rows = tile[: min(TILE_ROWS, area - first)]
            place_evenly(rows, step.head + first * columns + (query + 1) * width + value_width, columns)
            pack_rows(form, scratch, ones, rows, small, 0, 0.0)
            place_evenly(rows, step.scores, keys + CHUNK)
            left = (small, width // CHUNK, chunk_stride(form, 1), 1, 0)
            multiply_panels(form, left, rows, (scratch, step.key_panels, keys), scratch, False, 0)
            _softmax(wide, scratch, rows, area, keys, small)
            place_evenly(rows, first * mixed + (key_head * step.group + query) * value_width, mixed)
            left = (small, keys // CHUNK, chunk_stride(wide, 1), 1, 0)
            multiply_panels(wide, left, rows, (scratch, step.value_panels, value_width), work.shared, False, 0)


@kernel
def _forward(form: Format, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    layout = work.layout
    weights = work.weights[step.weights :]
    every_row = local_array(MAX_ROWS, ROW)
    if stage == 0:
        start, end = share(step.key_heads, part, parts)
        if start == end:
            return
        rows = every_row[: layout.width * layout.height]
        place_points(layout, rows, 0, step.source, step.stride)
        pack_rows(form, work.memory, weights[balance_of(step.first)], rows, work.scratch, step.depth, step.epsilon)
        columns = step.head_columns
        place_evenly(rows, step.head, columns)
        for key_head in range(start, end):
            multiply_rows(
                form, work.scratch, rows, (weights, step.first, key_head * columns, columns), work.scratch, (False, 0)
            )
            rotations = weights[step.rotations + key_head * (layout.width + layout.height) * step.key_width :]
            _rotate(layout, step, rotations, work.scratch[step.head :])
            _attend(form, work, step, key_head)
    else:
        mixed = step.second.chunks * CHUNK
        start, end = rows_of_part(layout, part, parts)
        for first in range(start, end, GROUP):
            rows = every_row[: min(GROUP, end - first)]
            place_evenly(rows, first * mixed, mixed)
            pack_rows(form, work.shared, weights[balance_of(step.second)], rows, work.scratch, 0, 0.0)
            place_points(layout, rows, first, step.target, step.channels)
            residual = (True, step.source - step.target)
            multiply_rows(form, work.scratch, rows, (weights, step.second, 0, step.channels), work.memory, residual)
