"""A network, described as a list of layers. Every file format loads into this, and every back end runs it.

Each layer is one of the `operations`, and makes one named tensor from earlier ones. A tensor is an *image*, with
channels at every point of the board, or a *vector*. The inputs are the image "planes" and the vector "scalars". The
outputs, all from the view of the player to move, are:

    policy     image   channel 0: a logit for each point
    pass       vector  0: the logit of passing
    outcome    vector  logits of a win, a loss and no result
    score      vector  the mean margin, its deviation before a softplus, and the lead; times `score_scales`
    ownership  image   channel 0: before a tanh
"""

import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from goengine.errors import GoError
from goengine.features.encoder import MAX_PLANES, MAX_SCALARS
from goengine.features.profiles import PROFILE_SCALARS
from goengine.jit.kernel import Array
from goengine.network.operation import Layer, Shape

OUTPUTS = {
    "policy": Shape(True, 1),
    "pass": Shape(False, 1),
    "outcome": Shape(False, 3),
    "score": Shape(False, 3),
    "ownership": Shape(True, 1),
}

# A way to run a network: from planes and scalars to named tensors, with one position in each row.
Backend: TypeAlias = Callable[[Array, Array], dict[str, Array]]


class Inputs(NamedTuple):
    """All that encoding needs to know of a network. It is far quicker to send to a worker than the weights."""

    planes: tuple[str, ...]
    scalars: tuple[str, ...]
    reads_profile: bool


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
        if not 0 < len(self.planes) <= MAX_PLANES:
            raise GoError(f"a network takes from 1 to {MAX_PLANES} planes, not {len(self.planes)}")
        if not 0 < len(self.scalars) <= MAX_SCALARS:
            raise GoError(f"a network takes from 1 to {MAX_SCALARS} scalars, not {len(self.scalars)}")
        if not np.isfinite(self.score_scales).all():
            raise GoError("the scales of the score are not finite")
        shapes = {"planes": Shape(True, len(self.planes)), "scalars": Shape(False, len(self.scalars))}
        by_name = {layer.name: layer for layer in self.layers}
        for layer in self.layers:
            known = layer.name not in shapes and all(name in shapes for name in layer.inputs)
            shape = layer.shape(shapes, by_name) if known else None
            if shape is None:
                raise GoError(f"layer {layer.name!r} does not fit the layers before it")
            if not all(np.isfinite(value).all() for value in layer.arrays.values()):
                raise GoError(f"layer {layer.name!r} has weights that are not finite")
            shapes[layer.name] = shape
        for name, least in OUTPUTS.items():
            if name not in shapes or shapes[name].is_image != least.is_image or shapes[name].channels < least.channels:
                raise GoError(f"the network has no proper {name} output")
        object.__setattr__(self, "shapes", shapes)

    @property
    def reads_profile(self) -> bool:
        """Whether it is a human-style network."""
        return PROFILE_SCALARS[0] in self.scalars

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.planes, self.scalars, self.reads_profile)

    @property
    def weight_count(self) -> int:
        return sum(array.size for layer in self.layers for array in layer.arrays.values())

    @cached_property
    def checksum(self) -> int:
        """A CRC of the weights, which must not change once it has been asked for."""
        checksum = 0
        for layer in self.layers:
            for array in layer.arrays.values():
                checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
        return checksum

    def needed_for(self, names: Collection[str]) -> set[str]:
        """Return these tensors' names, and those of all that they are made from."""
        needed = set(names)
        for layer in reversed(self.layers):
            if layer.name in needed:
                needed.update(layer.inputs)
        return needed

    @cached_property
    def trunk(self) -> set[str]:
        """The images that lead to the end of the last residual block, which is all but the heads."""
        images = {name for name, shape in self.shapes.items() if shape.is_image}
        return images & self.needed_for([layer.name for layer in self.layers if layer.adds_to in images])
