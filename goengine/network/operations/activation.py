"""A scale and a bias for each channel, as a batch norm leaves them, and then an activation function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar, NamedTuple

import numpy as np

from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.processor import LANES
from goengine.jit.vectors import LOG2_E, exp2, fma, load, maximum, minimum, reciprocal, splat, store, where_positive
from goengine.network.fusion import fused
from goengine.network.layout import NOWHERE, Backward, Work, add_vector, cell, pad_to, padded, share, step_type
from goengine.network.operation import Gradient, Layer, Shape, Step, Target, Tensor

_ACTIVATION = step_type(("start", np.int64))


class Function(Enum):
    IDENTITY = "identity"
    RELU = "relu"
    MISH = "mish"
    SILU = "silu"


@inline
def _exp(x: Record) -> Record:
    """Return e to the power of x, kept small enough to be squared."""
    return exp2(maximum(minimum(x * splat(LOG2_E), splat(40.0)), splat(-40.0)))


@inline
def silu(x: Record) -> Record:
    return x * reciprocal(splat(1.0) + _exp(splat(0.0) - x))


@inline
def _mish(x: Record) -> Record:
    """Return x tanh(softplus(x)), with one exponential."""
    grown = _exp(x)
    grown = grown * (grown + splat(2.0))
    return x * grown * reciprocal(grown + splat(2.0))


@inline
def _identity(x: Record) -> Record:
    return x


@inline
def _relu(x: Record) -> Record:
    return maximum(x, splat(0.0))


@inline
def _identity_gradient(x: Record, gradient: Record) -> Record:
    return gradient


@inline
def _relu_gradient(x: Record, gradient: Record) -> Record:
    return where_positive(x, gradient)


class _Rule(NamedTuple):
    forward: Callable[..., Any]
    in_torch: str | None  # its name in torch.nn.functional
    backward: Callable[..., Any] | None  # the gradient before the function, from its input and the gradient after it


_RULES = {
    Function.IDENTITY: _Rule(_identity, None, _identity_gradient),
    Function.RELU: _Rule(_relu, "relu", _relu_gradient),
    Function.MISH: _Rule(_mish, "mish", None),
    Function.SILU: _Rule(silu, "silu", None),
}


@fused(2)
def _in_torch(source: Tensor, shift: Tensor, scale: Tensor, bias: Tensor, start: int, function: Any) -> Tensor:
    value = source[..., start : start + len(scale)]
    if shift is not None:
        value = value + (shift[:, None, None] if value.dim() == 4 else shift)
    value = value * scale + bias
    return (function(value) if function else value).to(source.dtype)


@dataclass(frozen=True)
class Activation(Layer):
    """function((source + shift) * scale + bias), on the channels from `start`. `shift` names a vector."""

    scale: Array
    bias: Array
    function: Function
    shift: str | None = None
    start: int = 0

    links: ClassVar = ("source", "shift")
    keeps_margin: ClassVar = True

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        source = shapes[self.source]
        channels = self.scale.size
        fits = self.source != "planes" and self.scale.shape == self.bias.shape == (channels,)
        fits &= 0 <= self.start < self.start + channels <= source.channels
        fits &= self.shift is None or shapes[self.shift] == Shape(False, channels)
        return Shape(source.is_image, channels) if fits else None

    def step(self, target: Target) -> Step:
        weights = pad_to(np.stack([self.scale, self.bias]), padded(self.scale.size))
        return Step(
            _forward,
            _RULES[self.function].forward,
            weights.ravel(),
            _ACTIVATION,
            {"start": self.start},
            is_split=True,
            scratch=weights.size,
        )

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        import torch

        function = getattr(torch.nn.functional, name) if (name := _RULES[self.function].in_torch) else None
        shift = tensors[self.shift] if self.shift else None
        return _in_torch(tensors[self.source], shift, own["scale"], own["bias"], self.start, function)

    def gradient(self, target: Target) -> Gradient | None:
        def unpack(total: Array) -> dict[str, Array]:
            scale, bias = total[: 2 * padded(self.scale.size)].reshape(2, -1)[:, : self.scale.size]
            return {"scale": scale, "bias": bias}

        backward = _RULES[self.function].backward
        return Gradient(_backward, unpack, backward) if backward else None


@kernel
def _forward(function: Any, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    memory = work.memory
    channels = step.channels
    stride = step.stride
    scales = work.weights[step.weights :]
    biases = work.scratch
    for c in range(0, channels, LANES):
        shift = load(memory, step.extra + c) if step.extra != NOWHERE else splat(0.0)
        store(biases, c, fma(shift, load(scales, c), load(scales, channels + c)))
    width, height = (work.layout.width, work.layout.height) if step.is_image else (1, 1)
    top, bottom = share(height, part, parts)
    for y in range(top, bottom):
        first = cell(work.layout, 0, y) * step.is_image
        source = step.source + step.start + first * stride
        target = step.target + first * channels
        for _ in range(width):
            for c in range(0, channels, LANES):
                store(memory, target + c, function(fma(load(memory, source + c), load(scales, c), load(biases, c))))
            source += stride
            target += channels


@kernel
def _backward(pass_back: Any, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    channels = step.channels
    stride = step.stride
    width, height = (backward.layout.width, backward.layout.height) if step.is_image else (1, 1)
    for sample in range(len(backward.planes)):
        memory = backward.memories[sample]
        flow = backward.flows[sample]
        for y in range(height):
            first = cell(backward.layout, 0, y) * step.is_image
            for c in range(0, channels, LANES):
                scale = load(backward.weights, step.weights + c)
                bias = load(backward.weights, step.weights + channels + c)
                shift = load(memory, step.extra + c) if step.extra != NOWHERE else splat(0.0)
                source = step.source + step.start + c
                source_flow = back.source + step.start + c
                target_flow = back.target + c
                scale_sum = bias_sum = splat(0.0)
                for x in range(first, first + width):
                    value = load(memory, source + x * stride) + shift
                    gradient = pass_back(fma(value, scale, bias), load(flow, target_flow + x * channels))
                    scale_sum = fma(gradient, value, scale_sum)
                    bias_sum = bias_sum + gradient
                    add_vector(flow, source_flow + x * stride, gradient * scale)
                add_vector(backward.total, step.weights + c, scale_sum)
                add_vector(backward.total, step.weights + channels + c, bias_sum)
                if step.extra != NOWHERE:
                    add_vector(flow, back.extra + c, bias_sum * scale)
