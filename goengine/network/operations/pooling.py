"""Global pooling, from an image to a vector."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from goengine.jit.kernel import Record, inline, kernel
from goengine.jit.processor import LANES
from goengine.jit.vectors import fma, lane_of, load, maximum, splat, where_positive
from goengine.network.fusion import fused
from goengine.network.layout import Backward, Work, add_vector, cell, step_type
from goengine.network.operation import Gradient, Layer, Shape, Step, Target, Tensor

_POOLING = step_type(("quadratic", np.int64))


@dataclass(frozen=True)
class Pooling(Layer):
    """Three numbers for each channel of an image: the mean, the mean times s, and the maximum.

    s is (sqrt(area) - 14) / 10. With `quadratic`, the third is the mean times (s * s - 0.1) instead.
    """

    quadratic: bool = False

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        source = shapes[self.source]
        return Shape(False, 3 * source.channels) if source.is_image and self.source != "planes" else None

    def step(self, target: Target) -> Step:
        return Step(_forward, record=_POOLING, details={"quadratic": self.quadratic})

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        import torch

        image = tensors[self.source]
        factor = (math.sqrt(image.shape[1] * image.shape[2]) - 14) / 10
        if self.quadratic:
            mean = image.mean((1, 2), dtype=torch.float32)
            return torch.cat([mean, mean * factor, mean * (factor**2 - 0.1)], 1)
        mean, highest = _mean_and_maximum(image)
        return torch.cat([mean, mean * factor, highest], 1)

    def gradient(self, target: Target) -> Gradient:
        return Gradient(_backward, lambda total: {})


@fused()
def _mean_and_maximum(image: Tensor) -> tuple[Tensor, Tensor]:
    return image.float().mean((1, 2)), image.amax((1, 2)).float()


@inline
def _size_factor(layout: Record) -> float:
    return (math.sqrt(layout.width * layout.height) - 14) / 10


@kernel
def _forward(_: None, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    layout = work.layout
    memory = work.memory
    factor = _size_factor(layout)
    for c in range(0, step.depth, LANES):
        total = splat(0.0)
        most = splat(-np.inf)
        for y in range(layout.height):
            for x in range(layout.width):
                value = load(memory, step.source + cell(layout, x, y) * step.stride + c)
                total = total + value
                most = maximum(most, value)
        for lane in range(min(LANES, step.depth - c)):
            mean = lane_of(total, lane) / (layout.width * layout.height)
            at = step.target + c + lane
            memory[at] = mean
            memory[at + step.depth] = mean * factor
            memory[at + 2 * step.depth] = mean * (factor * factor - 0.1) if step.quadratic else lane_of(most, lane)


@kernel
def _backward(_: None, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    layout = backward.layout
    factor = _size_factor(layout)
    one = splat(1.0)
    for sample in range(len(backward.planes)):
        memory = backward.memories[sample]
        flow = backward.flows[sample]
        for c in range(0, step.depth, LANES):
            even = fma(load(flow, back.target + step.depth + c), splat(factor), load(flow, back.target + c))
            peak = load(flow, back.target + 2 * step.depth + c)
            most = load(memory, step.target + 2 * step.depth + c)
            if step.quadratic:
                even = fma(peak, splat(factor * factor - 0.1), even)
                peak = splat(0.0)
            ties = splat(layout.width * layout.height)
            even = even / ties
            for y in range(layout.height):
                for x in range(layout.width):
                    at = cell(layout, x, y) * step.stride + c
                    ties = ties - where_positive(most - load(memory, step.source + at), one)
            peak = peak / maximum(ties, one)  # Points that tie for the maximum share its gradient.
            for y in range(layout.height):
                for x in range(layout.width):
                    at = cell(layout, x, y) * step.stride + c
                    below = where_positive(most - load(memory, step.source + at), peak)
                    add_vector(flow, back.source + at, even + peak - below)
