"""How tensors lie in memory, and what every operation's kernel is given.

An image is stored row by row with its channels last, padded to whole Winograd tiles and with a margin of one point.
Channels are padded with zeros to a multiple of PANEL.
"""

from typing import Any, NamedTuple

import numpy as np

from goengine.jit.kernel import Array, Record, inline
from goengine.jit.matrices import PANEL
from goengine.jit.pointers import call
from goengine.jit.processor import LANES
from goengine.jit.vectors import load, splat, store

NOWHERE = -1

_PLACE = np.dtype([("offset", np.int64), ("stride", np.int64)], align=True)
LAYOUT = np.dtype(
    [
        *((name, np.int64) for name in ("width", "height", "tile", "tiles_across", "tiles_down")),
        ("scalar_count", np.int64),
        ("row", np.int64),  # points in a padded row
        ("points", np.int64),  # in a padded image
        ("shared", np.int64),  # where the tensors end, and `Work.shared` begins
        ("scratch", np.int64),  # where `Work.scratch` begins
        ("floats", np.int64),  # of memory, for one thread
        *((f"{name}_at", _PLACE) for name in ("scalars", "policy", "pass", "outcome", "score", "ownership")),
        ("score_scales", np.float64, 3),
    ],
    align=True,
)

_STEP_BYTES = 320
_STEP_FIELDS = [
    ("kernel", np.int64),  # its address
    ("stages", np.int64),  # Every part of one stage ends before the next stage begins.
    ("is_split", np.int64),  # whether threads can each take a part of a stage
    ("is_image", np.int64),
    ("source", np.int64),  # offsets into memory
    ("target", np.int64),
    ("extra", np.int64),  # the layer's second input, or NOWHERE
    ("depth", np.int64),  # channels of the source
    ("stride", np.int64),  # floats between two points of the source
    ("channels", np.int64),  # of the target, padded
    ("weights", np.int64),  # an offset into the weights
]


def step_type(*details: tuple[str, Any]) -> np.dtype[Any]:
    """Return the record of a step, with an operation's own fields after those that all steps have."""
    fields = [*_STEP_FIELDS, *details]
    return np.dtype([*fields, ("spare", np.uint8, _STEP_BYTES - np.dtype(fields, align=True).itemsize)], align=True)


STEP = step_type()


class Work(NamedTuple):
    """One evaluation's memory. A step's kernel takes (constant, work, step, stage, part, parts)."""

    layout: Record
    weights: Array
    planes: Array  # an int64 of bits for each point, row by row
    memory: Array  # the tensors
    shared: Array  # what one stage of a step leaves for the next
    scratch: Array  # this thread's own


class Backward(NamedTuple):
    """The memory of a backward pass, with a row for each position.

    A gradient's kernel takes (constant, backward, step, back, turned). The last three are the layer's step with offsets
    into `memories`; with offsets into `flows`; and the latter with source and target swapped, for `turned_weights`. It
    adds to the gradients of the layer's inputs in `flows`, and to those of its weights in `total`.
    """

    layout: Record
    weights: Array
    turned_weights: Array
    planes: Array
    memories: Array
    flows: Array
    scratch: Array
    total: Array  # at the weights' own offsets


def round_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit


def padded(channels: int) -> int:
    return round_up(channels, PANEL)


def pad_to(array: Array, *shape: int) -> Array:
    """Return an array with zeros added, so that its last axes have these lengths."""
    kept = array.ndim - len(shape)
    if array.shape[kept:] == shape:
        return array
    return np.pad(array, [(0, 0)] * kept + [(0, n - m) for n, m in zip(shape, array.shape[kept:], strict=True)])


@inline
def run_step(work: Work, step: Record) -> None:
    """Run all of a step on this thread."""
    for stage in range(step.stages):
        call(step.kernel, (work, step, stage, 0, 1))


@inline
def cell(layout: Record, x: int, y: int) -> int:
    """Return how many points into an image the point (x, y) lies."""
    return (y + 1) * layout.row + x + 1


@inline
def cell_of(layout: Record, index: int) -> int:
    """Return how many points into an image the board's point with this number, counted row by row, lies."""
    y = np.uint32(index) // np.uint32(layout.width)
    return cell(layout, index - int(y) * layout.width, int(y))


@inline
def share(count: int, part: int, parts: int) -> tuple[int, int]:
    """Return where a part of `count` things starts and ends."""
    return count * part // parts, count * (part + 1) // parts


@inline
def copy_floats(memory: Array, target: int, source: int, count: int) -> None:
    if target != source:
        for at in range(0, count, LANES):
            store(memory, target + at, load(memory, source + at))


@inline
def zero_floats(memory: Array, target: int, count: int) -> None:
    for at in range(0, count, LANES):
        store(memory, target + at, splat(0.0))


@inline
def add_vector(array: Array, at: int, value: Record) -> None:
    store(array, at, load(array, at) + value)
