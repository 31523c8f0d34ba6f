"""The RMS norm at the end of a transformer's trunk."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from goengine.jit.kernel import Record, kernel
from goengine.jit.processor import LANES
from goengine.jit.vectors import fma, lane_sum, load, splat, store
from goengine.network.fusion import fused
from goengine.network.layout import Work, cell_of, step_type
from goengine.network.operation import Layer, Shape, Step, Target, Tensor

_NORMALISATION = step_type(("epsilon", np.float64), ("points", np.int64))


@dataclass(frozen=True)
class Normalisation(Layer):
    """An image divided by sqrt(mean square + epsilon). The mean is over each point's channels, or the whole board's."""

    epsilon: float
    whole_board: bool = False

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        return shapes[self.source] if can_normalise(self.source, shapes, self.epsilon) else None

    def step(self, target: Target) -> Step:
        points = target.width * target.height if self.whole_board else 1
        return Step(_forward, record=_NORMALISATION, details={"epsilon": self.epsilon, "points": points})

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        return _in_torch(tensors[self.source], self.epsilon, (1, 2, 3) if self.whole_board else (3,))

    def gradient(self, target: Target) -> None:
        return None


def can_normalise(source: str, shapes: Mapping[str, Shape], epsilon: float) -> bool:
    return source != "planes" and shapes[source].is_image and 0 < epsilon <= 1


def normalised(image: Tensor, epsilon: float, axes: tuple[int, ...] = (-1,)) -> Tensor:
    """Return the RMS norm of a torch tensor or a numpy array."""
    return image * ((image * image).mean(axes, keepdims=True) + epsilon) ** -0.5


@fused()
def _in_torch(image: Tensor, epsilon: float, axes: tuple[int, ...]) -> Tensor:
    return normalised(image.float(), epsilon, axes).to(image.dtype)


@kernel
def _forward(_: None, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    memory = work.memory
    for first in range(0, work.layout.width * work.layout.height, step.points):
        squares = splat(0.0)
        for point in range(first, first + step.points):
            at = step.source + cell_of(work.layout, point) * step.stride
            for c in range(at, at + step.stride, LANES):
                squares = fma(load(memory, c), load(memory, c), squares)
        scale = splat(1 / math.sqrt(lane_sum(squares) / (step.points * step.depth) + step.epsilon))
        for point in range(first, first + step.points):
            at = cell_of(work.layout, point) * step.stride
            for c in range(at, at + step.stride, LANES):
                store(memory, step.target + c, load(memory, step.source + c) * scale)
