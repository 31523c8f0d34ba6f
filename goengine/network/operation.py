"""What an operation must declare. Each is a subclass of `Layer`, in a file of its own under `operations`."""

import importlib
import inspect
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from goengine.jit.formats import Format
from goengine.jit.kernel import Array
from goengine.network.layout import STEP

Tensor: TypeAlias = Any  # torch's, which only training and GPUs import

NO_WEIGHTS = np.zeros(0, np.float32)


class Shape(NamedTuple):
    is_image: bool
    channels: int


# Rounds a layer's matrix [in x out] to bytes. It takes a key that is unique within the layer, the matrix in units of
# its bytes, and a function from rows of the layer's source to the rows that the matrix would then be multiplied by.
Rounder: TypeAlias = Callable[[int, Array, Callable[[Array], Array]], Array]


def round_to_nearest(key: int, matrix: Array, inputs: Callable[[Array], Array]) -> Array:
    return np.rint(matrix)


class Target(NamedTuple):
    """What a layer is laid out for."""

    width: int
    height: int
    tile: int  # the side of a Winograd tile
    form: Format | None  # for products in the trunk; None is the plain float32 of the heads, and of most training
    rounder: Rounder = round_to_nearest


@dataclass(frozen=True)
class Step:
    """A layer as the CPU runs it. `layout.Work` has the kernel's arguments."""

    kernel: Any
    constant: Any = None  # the Constant or the kernel that it is compiled for
    weights: Array = field(default_factory=NO_WEIGHTS.copy)  # in the order in which the kernel reads them
    record: np.dtype[Any] = STEP  # from `layout.step_type`
    details: Mapping[str, Any] = field(default_factory=dict)  # the values of that record's own fields
    stages: int = 1
    is_split: bool = False
    shared: int = 0  # floats that it needs of `Work.shared`
    scratch: int = 0


class Gradient(NamedTuple):
    """A layer's backward pass on the CPU. `layout.Backward` has the kernel's arguments."""

    kernel: Any
    unpack: Any  # from the sums at the layer's weights to a gradient for each of its arrays, by name
    constant: Any = None
    turned: Array = NO_WEIGHTS  # weights for `Backward.turned_weights`
    sums: int = 0  # floats that it needs of `Backward.total`, if they are more than its packed weights
    scratch: int = 0


@dataclass(frozen=True)
class Layer(ABC):
    """One named tensor, made from earlier ones. The fields are what a network's file stores."""

    name: str
    source: str

    links: ClassVar[tuple[str, ...]] = ("source",)  # the one or two fields that name tensors
    keeps_margin: ClassVar[bool] = False  # whether it writes only on the board, so that the rest of its image is zero

    @property
    def inputs(self) -> list[str]:
        """The tensors that it reads."""
        return [name for link in self.links if (name := getattr(self, link))]

    @property
    def arrays(self) -> dict[str, Array]:
        """Its parameters, by the names of their fields."""
        return {key: value for key, value in vars(self).items() if isinstance(value, np.ndarray)}

    @property
    def adds_to(self) -> str | None:
        """The input that its result is added to, if that may be done in place."""
        return None

    @property
    def uses_rounder(self) -> bool:
        """Whether its step, in int8, calls the target's `rounder`."""
        return False

    @abstractmethod
    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, "Layer"]) -> Shape | None:
        """Return the shape that it makes after these layers, or None if it does not fit. Kernels rely on this check."""

    @abstractmethod
    def step(self, target: Target) -> Step:
        """Return its CPU kernel, with the weights packed for it."""

    @abstractmethod
    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        """Return its result for a batch, with channels last. `own` has its arrays."""

    @abstractmethod
    def gradient(self, target: Target) -> Gradient | None:
        """Return its backward kernel, or None if a network that has it must be trained through torch."""


@cache
def operations() -> dict[str, type[Layer]]:
    """Return the table of operations, by the kind that a network's file calls each: the name of its module."""
    table = {}
    for found in pkgutil.iter_modules([str(Path(__file__).with_name("operations"))]):
        module = importlib.import_module(f"goengine.network.operations.{found.name}")
        (operation,) = (each for each in Layer.__subclasses__() if each.__module__ == module.__name__)
        if inspect.isabstract(operation):
            raise TypeError(f"the operation {found.name} lacks {', '.join(sorted(operation.__abstractmethods__))}")
        table[found.name] = operation
    return table
