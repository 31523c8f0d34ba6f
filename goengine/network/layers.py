"""A network, described as a list of layers. Every file format loads into this, and every back end runs it.

Each layer makes one named tensor from earlier ones. A tensor is an *image*, with channels at every point of the board,
or a *vector*. The inputs are the image "planes" and the vector "scalars". The outputs, all from the view of the player
to move, are:

    policy     image   channel 0: a logit for each point
    pass       vector  0: the logit of passing
    outcome    vector  logits of a win, a loss and no result
    score      vector  the mean margin, its deviation before a softplus, and the lead; times `score_scales`
    ownership  image   channel 0: before a tanh
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from goengine.errors import GoError
from goengine.features.encoder import MAX_INPUTS
from goengine.jit.kernel import Array


class Function(IntEnum):
    IDENTITY = 0
    RELU = 1
    MISH = 2


@dataclass(frozen=True)
class Convolution:
    """A zero-padded convolution, plus `residual`. On a vector, a 1x1 convolution is a matrix product.

    A convolution of the planes may have any odd size. The others are 1x1, or 3x3 on an Activation.
    """

    name: str
    source: str
    weights: Array  # y, x, in, out
    residual: str | None = None


@dataclass(frozen=True)
class Activation:
    """function((source + shift) * scale + bias), on the channels from `start`. `shift` names a vector."""

    name: str
    source: str
    scale: Array
    bias: Array
    function: Function
    shift: str | None = None
    start: int = 0


@dataclass(frozen=True)
class Pooling:
    """Three numbers for each channel of an image: the mean, the mean times s, and the maximum.

    s is (sqrt(area) - 14) / 10. With `quadratic`, the third is the mean times (s * s - 0.1) instead.
    """

    name: str
    source: str
    quadratic: bool = False


Layer: TypeAlias = Convolution | Activation | Pooling


class Shape(NamedTuple):
    is_image: bool
    channels: int


OUTPUTS = {
    "policy": Shape(True, 1),
    "pass": Shape(False, 1),
    "outcome": Shape(False, 3),
    "score": Shape(False, 3),
    "ownership": Shape(True, 1),
}

# A way to run a network: from planes and scalars to named tensors, with one position in each row.
Backend: TypeAlias = Callable[[Array, Array], dict[str, Array]]


def arrays_of(layer: Layer) -> dict[str, Array]:
    """Return a layer's parameters, by the names of their fields."""
    return {key: value for key, value in vars(layer).items() if isinstance(value, np.ndarray)}


def inputs_of(layer: Layer) -> list[str]:
    """Return the tensors that a layer reads: its source, then its residual or shift."""
    extra = getattr(layer, "residual", None) or getattr(layer, "shift", None)
    return [layer.source, extra] if extra else [layer.source]


@dataclass(frozen=True)
class Network:
    """Layers that are known to fit together: kernels rely on that, so the constructor raises GoError otherwise."""

    name: str
    planes: tuple[str, ...]  # names from `features.planes`
    scalars: tuple[str, ...]  # names from `features.scalars`
    layers: tuple[Layer, ...]
    score_scales: tuple[float, float, float] = (20.0, 20.0, 20.0)
    notes: dict[str, Any] = field(default_factory=dict)  # how it was made
    shapes: dict[str, Shape] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 < len(self.planes) <= MAX_INPUTS:
            raise GoError(f"a network takes from 1 to {MAX_INPUTS} planes, not {len(self.planes)}")
        if not 0 < len(self.scalars) <= MAX_INPUTS:
            raise GoError(f"a network takes from 1 to {MAX_INPUTS} scalars, not {len(self.scalars)}")
        if not np.isfinite(self.score_scales).all():
            raise GoError("the scales of the score are not finite")
        shapes = {"planes": Shape(True, len(self.planes)), "scalars": Shape(False, len(self.scalars))}
        activations = {layer.name for layer in self.layers if isinstance(layer, Activation)}
        for layer in self.layers:
            known = layer.name not in shapes and all(name in shapes for name in inputs_of(layer))
            shape = _shape_of(layer, shapes, activations) if known else None
            if shape is None:
                raise GoError(f"layer {layer.name!r} does not fit the layers before it")
            if not all(np.isfinite(value).all() for value in arrays_of(layer).values()):
                raise GoError(f"layer {layer.name!r} has weights that are not finite")
            shapes[layer.name] = shape
        for name, least in OUTPUTS.items():
            if name not in shapes or shapes[name].is_image != least.is_image or shapes[name].channels < least.channels:
                raise GoError(f"the network has no proper {name} output")
        object.__setattr__(self, "shapes", shapes)


def _shape_of(layer: Layer, shapes: dict[str, Shape], activations: set[str]) -> Shape | None:
    """Return the shape that a layer makes, or None if it cannot be applied."""
    source = shapes[layer.source]
    if isinstance(layer, Convolution):
        if layer.weights.ndim != 4 or not layer.weights.size:
            return None
        size, width, depth, channels = layer.weights.shape
        shape = Shape(source.is_image, channels)
        if layer.source == "planes":
            fits = size % 2 == 1 and layer.residual is None
        else:
            fits = size == 1 or (size == 3 and source.is_image and layer.source in activations)
        fits &= layer.residual is None or (layer.residual != "planes" and shapes[layer.residual] == shape)
        return shape if fits and (width, depth) == (size, source.channels) else None
    if layer.source == "planes":
        return None
    if isinstance(layer, Pooling):
        return Shape(False, 3 * source.channels) if source.is_image else None
    channels = layer.scale.size
    fits = layer.scale.shape == layer.bias.shape == (channels,) and 0 <= layer.start < layer.start + channels
    fits &= layer.start + channels <= source.channels
    fits &= layer.shift is None or shapes[layer.shift] == Shape(False, channels)
    return Shape(source.is_image, channels) if fits else None
