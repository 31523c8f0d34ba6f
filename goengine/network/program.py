"""A network laid out for one size of board: steps for the kernels, packed weights, and a plan of memory.

An image is stored row by row with its channels last, padded to whole tiles and with a margin of one point. Channels
are padded to a multiple of PANEL. An Activation writes only the points on the board, so the margin of its image stays
zero, as a 3x3 convolution needs. A Convolution may leave anything outside the board.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from goengine.jit.kernel import Array, Record
from goengine.jit.matrices import PANEL
from goengine.jit.memory import aligned_zeros, new_record
from goengine.network.layers import OUTPUTS, Activation, Convolution, Layer, Network, Pooling, inputs_of
from goengine.network.winograd import best_tile, filter_transform

STEM, POINTWISE, WINOGRAD, ACTIVATE, POOL = range(5)
NOWHERE = -1

STEP = np.dtype(
    [
        ("operation", np.int64),
        ("is_image", np.int64),
        ("variant", np.int64),  # the size of the stem's filter, the Function, or whether pooling is quadratic
        ("source", np.int64),  # offsets into memory
        ("target", np.int64),
        ("extra", np.int64),  # the residual or the shift, or NOWHERE
        ("depth", np.int64),  # channels of the source that are read
        ("stride", np.int64),  # floats between two points of the source
        ("channels", np.int64),  # of the target, padded
        ("weights", np.int64),  # an offset into the weights
    ],
    align=True,
)
_PLACE = np.dtype([("offset", np.int64), ("stride", np.int64)], align=True)
LAYOUT = np.dtype(
    [
        *((name, np.int64) for name in ("width", "height", "tile", "tiles_across", "tiles_down")),
        ("scalar_count", np.int64),
        ("row", np.int64),  # points in a padded row
        ("points", np.int64),  # in a padded image
        ("scratch", np.int64),  # where transformed tiles go
        ("floats", np.int64),  # of memory, for one thread
        *((f"{name}_at", _PLACE) for name in ("scalars", *OUTPUTS)),
        ("score_scales", np.float64, 3),
    ],
    align=True,
)


class Program(NamedTuple):
    """Read-only, so threads share it. Each has its own memory, from `new_memory`."""

    layout: Record
    steps: Array
    weights: Array


def padded(channels: int) -> int:
    return -(-channels // PANEL) * PANEL


def new_memory(program: Program) -> Array:
    return aligned_zeros(int(program.layout.floats))


def tensor_view(network: Network, program: Program, memory: Array, name: str) -> Array:
    """Return a layer's result within one or more memories, as [..., y, x, channel] or [..., channel]."""
    layout, shape = program.layout, network.shapes[name]
    step = program.steps[next(index for index, layer in enumerate(network.layers) if layer.name == name)]
    flat = memory[..., step["target"] :]
    if not shape.is_image:
        return flat[..., : shape.channels]
    image = flat[..., : layout["points"] * step["channels"]].reshape(
        *memory.shape[:-1], -1, layout["row"], step["channels"]
    )
    return image[..., 1 : layout["height"] + 1, 1 : layout["width"] + 1, : shape.channels]


def build_program(network: Network, width: int, height: int, keep: Collection[str] = ()) -> Program:
    """Lay a network out. The outputs, and the tensors in `keep`, can still be read when it has run."""
    layout = new_record(LAYOUT)
    layout.width, layout.height, layout.score_scales = width, height, network.score_scales
    layout.scalar_count = len(network.scalars)
    layout.tile = tile = best_tile(width, height)
    layout.tiles_across, layout.tiles_down = -(-width // tile), -(-height // tile)
    layout.row = layout.tiles_across * tile + 2
    layout.points = layout.row * (layout.tiles_down * tile + 2)
    offsets, layout.scratch = _plan_memory(network, layout.points, {*OUTPUTS, *keep})
    widest = padded(max(shape.channels for shape in network.shapes.values() if shape.is_image))
    layout.floats = layout.scratch + ((tile + 2) ** 2 + 1) * (layout.tiles_across * layout.tiles_down * widest + PANEL)
    for name in ("scalars", *OUTPUTS):
        layout[f"{name}_at"] = offsets[name], padded(network.shapes[name].channels)

    steps = np.zeros(len(network.layers), STEP)
    sizes: list[int] = []
    for step, layer in zip(steps.view(np.recarray), network.layers, strict=True):
        _describe(step, layer, network, offsets)
        step.weights = sum(sizes)
        sizes.append(_weight_count(step, tile))
    program = Program(layout, steps, aligned_zeros(sum(sizes) + 1))
    for step, layer, size in zip(steps, network.layers, sizes, strict=True):
        program.weights[step["weights"] :][:size] = pack(layer, tile).ravel()
    return program


def _plan_memory(network: Network, points: int, keep: set[str]) -> tuple[dict[str, int], int]:
    """Give each tensor an offset, reusing space so that it stays in the CPU's cache. Return the end too."""
    last_read = {name: layer.name for layer in network.layers for name in inputs_of(layer)}
    offsets, end = {"planes": NOWHERE, "scalars": 0}, padded(len(network.scalars)) + PANEL
    free: dict[tuple[int, bool], list[int]] = defaultdict(list)
    kinds: dict[str, tuple[int, bool]] = {}
    for layer in network.layers:
        shape = network.shapes[layer.name]
        size = padded(shape.channels) * (points if shape.is_image else 1) + PANEL
        kinds[layer.name] = kind = size, isinstance(layer, Activation)
        spent = [name for name in dict.fromkeys(inputs_of(layer)) if last_read[name] == layer.name and name in kinds]
        spent = [name for name in spent if name not in keep]
        residual = layer.residual if isinstance(layer, Convolution) and layer.residual != layer.source else None
        if residual in spent and kinds[residual] == kind:
            offsets[layer.name] = offsets[residual]
            spent.remove(residual)
        elif free[kind]:
            offsets[layer.name] = free[kind].pop()
        else:
            offsets[layer.name], end = end, end + size
        for name in spent:
            free[kinds[name]].append(offsets[name])
    return offsets, end


def _describe(step: Record, layer: Layer, network: Network, offsets: dict[str, int]) -> None:
    source, *extra = inputs_of(layer)
    step.source, step.target, step.extra = offsets[source], offsets[layer.name], offsets[extra[0]] if extra else NOWHERE
    step.is_image, step.depth = network.shapes[source]
    step.stride, step.channels = padded(step.depth), padded(network.shapes[layer.name].channels)
    if isinstance(layer, Convolution):
        step.variant = len(layer.weights)
        step.operation = STEM if source == "planes" else WINOGRAD if step.variant == 3 else POINTWISE
    elif isinstance(layer, Activation):
        step.operation, step.variant = ACTIVATE, layer.function
        step.source += layer.start
    else:
        step.operation, step.variant = POOL, layer.quadratic


def _weight_count(step: Record, tile: int) -> int:
    per_channel = {
        STEM: step.variant**2 * step.depth,
        POINTWISE: step.depth,
        WINOGRAD: (tile + 2) ** 2 * step.depth,
        ACTIVATE: 2,
        POOL: 0,
    }
    return int(per_channel[step.operation] * step.channels)


def pack(layer: Layer, tile: int) -> Array:
    """Return a layer's weights in the order in which its kernel reads them."""
    if isinstance(layer, Pooling):
        return np.zeros(0, np.float32)
    weights = np.stack([layer.scale, layer.bias]) if isinstance(layer, Activation) else layer.weights
    if spare := -weights.shape[-1] % PANEL:
        weights = np.pad(weights, [(0, 0)] * (weights.ndim - 1) + [(0, spare)])
    if isinstance(layer, Activation):
        return weights
    if layer.source == "planes":
        return weights[::-1, ::-1].transpose(2, 0, 1, 3)
    size, _, depth, _ = weights.shape
    panels = weights.reshape(size * size, depth, -1, PANEL).transpose(0, 2, 1, 3).reshape(size * size, -1)
    return filter_transform(tile) @ panels if size == 3 else panels
