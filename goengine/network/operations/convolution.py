"""Convolutions, and matrix products of vectors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

from goengine.jit.formats import FLOAT32, INT8, INT16
from goengine.jit.kernel import Array
from goengine.jit.processor import HAS_INT16_DOT
from goengine.network.kernels.direct import direct_step
from goengine.network.kernels.direct_gradient import direct_backward, gradient_scratch
from goengine.network.kernels.pointwise import plain_backward, plain_step, trunk_step
from goengine.network.kernels.stem import stem_backward, stem_step, unpack_stem
from goengine.network.kernels.winograd import unpack_winograd, winograd_backward, winograd_step
from goengine.network.layout import padded
from goengine.network.operation import Gradient, Layer, Shape, Step, Target, Tensor

_LEAST_PACKED = 2000  # weights. A smaller 1x1 convolution is faster in plain float32 than with its rows packed.
_MOST_LOGITS = 4  # So few channels are an output, which needs more bits than a bfloat16 has.


@dataclass(frozen=True)
class Convolution(Layer):
    """A zero-padded convolution, plus `residual`. On a vector, a 1x1 convolution is a matrix product.

    A convolution of the planes may have any odd size. The others are 1x1, or 3x3 on an Activation.
    """

    weights: Array  # y, x, in, out
    residual: str | None = None

    links: ClassVar = ("source", "residual")

    @property
    def adds_to(self) -> str | None:
        return self.residual if self.residual != self.source else None

    @property
    def uses_rounder(self) -> bool:
        return len(self.weights) == 1 and self.source != "planes" and self.weights.size >= _LEAST_PACKED

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        if self.weights.ndim != 4 or not self.weights.size:
            return None
        size, width, depth, channels = self.weights.shape
        source = shapes[self.source]
        shape = Shape(source.is_image, channels)
        if self.source == "planes":
            fits = size % 2 == 1 and self.residual is None
        else:
            fits = size == 1 or (size == 3 and source.is_image and layers[self.source].keeps_margin)
        fits &= self.residual is None or (self.residual != "planes" and shapes[self.residual] == shape)
        return shape if fits and (width, depth) == (size, source.channels) else None

    def step(self, target: Target) -> Step:
        if self.source == "planes":
            return stem_step(self.weights)
        if len(self.weights) == 1:
            matrix = self.weights[0, 0]
            return trunk_step(matrix, target) if target.form and self.uses_rounder else plain_step(matrix)
        if target.form is INT8:
            return direct_step(self.weights, target)
        # The 8 bits of a bfloat16 are too few for Winograd's transforms, so both 16-bit formats use integers here.
        is_narrow = target.form and target.form.bits == 16 and (HAS_INT16_DOT or target.form is INT16)
        return winograd_step(INT16 if is_narrow else FLOAT32, self.weights, target)

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        from torch.nn.functional import conv2d

        value = tensors[self.source]
        if self.weights.shape[3] <= _MOST_LOGITS:
            value = value.float()
        weights = own["weights"].to(value.dtype)
        if (size := len(self.weights)) == 1:
            value = value @ weights.flatten(0, 2)
        else:
            filters = weights.permute(3, 2, 0, 1)
            value = conv2d(value.permute(0, 3, 1, 2), filters, padding=size // 2).permute(0, 2, 3, 1)
        return value + tensors[self.residual] if self.residual else value

    def gradient(self, target: Target) -> Gradient:
        shape = size, _, depth, channels = self.weights.shape
        if self.source == "planes":
            return Gradient(stem_backward, lambda total: {"weights": unpack_stem(total, shape)})
        turned = replace(self, weights=self.weights[::-1, ::-1].swapaxes(2, 3)).step(target)
        if size == 3 and target.form is INT8:
            packed = 3, 3, padded(depth), padded(channels)
            sums = math.prod(packed)
            return Gradient(
                direct_backward,
                lambda total: {"weights": total[:sums].reshape(packed)[:, :, :depth, :channels]},
                turned=turned.weights,
                sums=sums,
                scratch=max(turned.scratch, gradient_scratch(depth, target)),
            )
        if size == 3:
            return Gradient(
                winograd_backward,
                lambda total: {"weights": unpack_winograd(total, shape, target.tile)},
                turned.constant,
                turned.weights,
                sums=(target.tile + 2) ** 2 * depth * padded(channels),
            )

        def unpack(total: Array) -> dict[str, Array]:
            return {"weights": total[: depth * padded(channels)].reshape(1, 1, depth, -1)[..., :channels]}

        return Gradient(plain_backward, unpack, turned=turned.weights)
