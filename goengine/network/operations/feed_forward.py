"""A transformer's feed-forward block, with SwiGLU."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from goengine.jit.formats import FLOAT32, Format
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import local_array
from goengine.jit.processor import LANES
from goengine.jit.tiles import COLUMNS, ROW
from goengine.jit.vectors import load, store
from goengine.network.fusion import fused
from goengine.network.kernels.products import (
    GROUP,
    MATRIX,
    balance_of,
    multiply_rows,
    pack_matrix,
    pack_rows,
    place_evenly,
    place_points,
    rows_of_part,
)
from goengine.network.layout import Work, pad_to, padded, step_type
from goengine.network.operation import Layer, Shape, Step, Target, Tensor
from goengine.network.operations.activation import silu
from goengine.network.operations.normalisation import can_normalise, normalised

_FEED_FORWARD = step_type(("epsilon", np.float64), ("first", MATRIX), ("second", MATRIX))
_PAIRS = GROUP * COLUMNS  # floats of one panel's results


@dataclass(frozen=True)
class FeedForward(Layer):
    """source + (silu(x @ hidden) * (x @ gate)) @ output, where x is the source after an RMS norm."""

    hidden: Array  # in, width
    gate: Array
    output: Array  # width, in
    epsilon: float

    @property
    def adds_to(self) -> str:
        return self.source

    @property
    def uses_rounder(self) -> bool:
        return True

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        shape = shapes[self.source]
        width = self.output.size // shape.channels
        fits = self.hidden.shape == self.gate.shape == self.output.shape[::-1] == (shape.channels, width)
        return shape if fits and width and can_normalise(self.source, shapes, self.epsilon) else None

    def step(self, target: Target) -> Step:
        form = target.form or FLOAT32
        depth = len(self.hidden)
        width = padded(len(self.output))
        # Each panel has a vector of hidden units and the vector of their gates.
        halves = [pad_to(matrix, width).reshape(depth, -1, LANES) for matrix in (self.hidden, self.gate)]
        first, first_matrix = pack_matrix(target, np.stack(halves, 2).reshape(depth, -1), self._normalised)
        second, second_matrix = pack_matrix(target, self.output, self._gated, len(first))
        details = {"epsilon": self.epsilon, "first": first_matrix, "second": second_matrix}
        scratch = _PAIRS + GROUP * (width + LANES + max(width, padded(depth)))
        weights = np.concatenate([first, second])
        return Step(_forward, form, weights, _FEED_FORWARD, details, is_split=True, scratch=scratch)

    def _normalised(self, rows: Array) -> Array:
        return normalised(rows, self.epsilon)

    def _gated(self, rows: Array) -> Array:
        inputs = self._normalised(rows)
        hidden = inputs @ self.hidden
        return hidden * (1 + np.tanh(hidden / 2)) / 2 * (inputs @ self.gate)

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        image = tensors[self.source]
        return _in_torch(image, *(own[name].to(image.dtype) for name in ("hidden", "gate", "output")), self.epsilon)

    def gradient(self, target: Target) -> None:
        return None


@fused()
def _in_torch(image: Tensor, hidden: Tensor, gate: Tensor, output: Tensor, epsilon: float) -> Tensor:
    import torch

    inputs = normalised(image.float(), epsilon).to(image.dtype)
    return image + (torch.nn.functional.silu(inputs @ hidden) * (inputs @ gate)) @ output


@kernel
def _forward(form: Format, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    weights = work.weights[step.weights :]
    width = step.first.columns // 2
    stride = width + LANES  # The spare vector spreads the rows over cache sets.
    pairs = work.scratch
    hidden = work.scratch[_PAIRS:]
    packed = hidden[GROUP * stride :]
    group = local_array(GROUP, ROW)
    start, end = rows_of_part(work.layout, part, parts)
    for first in range(start, end, GROUP):
        rows = group[: min(GROUP, end - first)]
        place_points(work.layout, rows, first, step.source, step.stride)
        pack_rows(form, work.memory, weights[balance_of(step.first)], rows, packed, step.depth, step.epsilon)
        place_evenly(rows, 0, COLUMNS)
        for unit in range(0, width, LANES):
            multiply_rows(form, packed, rows, (weights, step.first, 2 * unit, COLUMNS), pairs, (False, 0))
            for row in range(len(rows)):
                value = silu(load(pairs, row * COLUMNS)) * load(pairs, row * COLUMNS + LANES)
                store(hidden, row * stride + unit, value)
        place_evenly(rows, 0, stride)
        pack_rows(form, hidden, weights[balance_of(step.second)], rows, packed, 0, 0.0)
        place_points(work.layout, rows, first, step.target, step.channels)
        residual = (True, step.source - step.target)
        multiply_rows(form, packed, rows, (weights, step.second, 0, step.channels), work.memory, residual)
