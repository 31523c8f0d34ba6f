"""A network laid out for one board and one format: a step for each layer, packed weights, and a plan of memory."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, typeof, types

from goengine.jit.formats import FLOAT32, Format
from goengine.jit.kernel import Array, Record
from goengine.jit.matrices import PANEL
from goengine.jit.memory import aligned_zeros, new_record
from goengine.jit.pointers import address_of
from goengine.network.kernels.transforms import best_tile
from goengine.network.layers import OUTPUTS, Network
from goengine.network.layout import LAYOUT, NOWHERE, STEP, Work, padded
from goengine.network.operation import NO_WEIGHTS, Layer, Rounder, Target, round_to_nearest


class Program(NamedTuple):
    """Read-only, so threads share it. Each has its own memory, in a `Team`."""

    layout: Record
    steps: Array
    weights: Array


def tensor_view(network: Network, program: Program, memory: Array, name: str) -> Array:
    """Return a layer's result within one or more memories, as [..., y, x, channel] or [..., channel]."""
    layout = program.layout
    shape = network.shapes[name]
    step = program.steps[next(index for index, layer in enumerate(network.layers) if layer.name == name)]
    flat = memory[..., step["target"] :]
    if not shape.is_image:
        return flat[..., : shape.channels]
    image = flat[..., : layout["points"] * step["channels"]].reshape(
        *memory.shape[:-1], -1, layout["row"], step["channels"]
    )
    return image[..., 1 : layout["height"] + 1, 1 : layout["width"] + 1, : shape.channels]


def build_program(
    network: Network,
    width: int,
    height: int,
    form: Format | None = FLOAT32,
    keep: Collection[str] = (),
    rounder_of: Callable[[Layer], Rounder] = lambda layer: round_to_nearest,
    only: Collection[str] | None = None,
) -> Program:
    """Lay a network out, and compile the kernels that it needs.

    The trunk's products are in `form`, or `only` those of some layers. None is plain float32, which every backward
    kernel takes. The outputs, and the tensors in `keep`, can still be read when it has run.
    """
    layout = _new_layout(network, width, height)
    offsets, layout.shared = _plan_memory(network, layout.points, {*OUTPUTS, *keep})
    for name in ("scalars", *OUTPUTS):
        layout[f"{name}_at"] = offsets[name], padded(network.shapes[name].channels)

    records = np.zeros(len(network.layers), STEP)
    packed = []
    shared = scratch = end = 0
    for index, layer in enumerate(network.layers):
        own_form = form if layer.name in (network.trunk if only is None else only) else None
        step = layer.step(Target(width, height, int(layout.tile), own_form, rounder_of(layer)))
        source, *extra = layer.inputs
        is_image, depth = network.shapes[source]
        fields = {
            "kernel": _address(step.kernel, step.constant, step.record),
            "stages": step.stages,
            "is_split": step.is_split and is_image,
            "is_image": is_image,
            "source": offsets[source],
            "target": offsets[layer.name],
            "extra": offsets[extra[0]] if extra else NOWHERE,
            "depth": depth,
            "stride": padded(depth),
            "channels": padded(network.shapes[layer.name].channels),
            "weights": end,
        }
        record = records[index : index + 1].view(step.record)
        for name, value in {**fields, **step.details}.items():
            record[name] = value
        packed.append(step.weights)
        end += padded(step.weights.size)
        shared = max(shared, padded(step.shared))
        scratch = max(scratch, padded(step.scratch))
    layout.scratch = layout.shared + shared + PANEL
    layout.floats = layout.scratch + scratch + PANEL

    program = Program(layout, records, aligned_zeros(end + 1))
    for at in records["weights"][::-1]:
        weights = packed.pop()  # Each is freed once it is copied, so that two whole sets are never held.
        program.weights[at : at + weights.size] = weights
    return program


def _new_layout(network: Network, width: int, height: int) -> Record:
    layout = new_record(LAYOUT)
    layout.width = width
    layout.height = height
    layout.score_scales = network.score_scales
    layout.scalar_count = len(network.scalars)
    layout.tile = tile = best_tile(width, height)
    layout.tiles_across = -(-width // tile)
    layout.tiles_down = -(-height // tile)
    layout.row = layout.tiles_across * tile + 2
    layout.points = layout.row * (layout.tiles_down * tile + 2)
    return layout


@cache
def _address(kernel: Any, constant: Any, record: np.dtype[Any]) -> int:
    floats = NO_WEIGHTS
    work = typeof(Work(new_record(LAYOUT), floats, np.zeros(0, np.int64), floats, floats, floats))
    return address_of(kernel, constant, (work, from_dtype(record), types.int64, types.int64, types.int64))


def _plan_memory(network: Network, points: int, keep: set[str]) -> tuple[dict[str, int], int]:
    """Give each tensor an offset, reusing space so that it stays in the CPU's cache. Return the end too."""
    last_read = {name: layer.name for layer in network.layers for name in layer.inputs}
    offsets = {"planes": NOWHERE, "scalars": 0}
    end = padded(len(network.scalars)) + PANEL
    free: dict[tuple[int, bool], list[int]] = defaultdict(list)
    kinds: dict[str, tuple[int, bool]] = {}
    for layer in network.layers:
        shape = network.shapes[layer.name]
        size = padded(shape.channels) * (points if shape.is_image else 1) + PANEL
        kinds[layer.name] = kind = size, layer.keeps_margin
        spent = [name for name in dict.fromkeys(layer.inputs) if last_read[name] == layer.name and name in kinds]
        spent = [name for name in spent if name not in keep]
        if layer.adds_to in spent and kinds[layer.adds_to] == kind:
            offsets[layer.name] = offsets[layer.adds_to]
            spent.remove(layer.adds_to)
        elif free[kind]:
            offsets[layer.name] = free[kind].pop()
        else:
            offsets[layer.name] = end
            end += size
        for name in spent:
            free[kinds[name]].append(offsets[name])
    return offsets, end
