"""Reading KataGo's convolutional networks, model versions 8 to 16.

A file is a run of words. Every layer, block and head begins with a name, and an array is either decimal numbers or
"@BIN@" and little-endian float32.
"""

import math
import re
from dataclasses import replace

import numpy as np

from goengine.errors import GoError
from goengine.features.planes import KATAGO_PLANES
from goengine.features.scalars import KATAGO_SCALARS
from goengine.jit.kernel import Array
from goengine.network.layers import Activation, Convolution, Function, Layer, Network, Pooling

VERSIONS = range(8, 17)
OPTIMISM = 0.2  # what KataGo uses at the root, and in kata-raw-nn
MAX_NESTING = 8
MAX_LAYERS = 10_000

_HEADER = re.compile(rb"\s*[\w.-]{1,200}\s+\d{1,4}\s+\d+\s+\d+\s")
_WORD = re.compile(rb"\s*(\S{1,200})")
_BINARY = re.compile(rb"\s*@BIN@")


def is_katago(content: bytes) -> bool:
    """Return whether content, or its first kilobyte, starts as a KataGo network does."""
    return _HEADER.match(content) is not None


def parse_katago(content: bytes) -> Network:
    """Return the network in an uncompressed file."""
    return _Parser(content).network()


class _Words:
    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, 0

    def word(self) -> str:
        match = _WORD.match(self._content, self._at)
        if not match:
            raise GoError("the file is cut short")
        self._at = match.end()
        return match[1].decode("ascii", "replace")

    def numbers(self, count: int) -> list[float]:
        try:
            return [float(self.word()) for _ in range(count)]
        except GoError:
            raise
        except ValueError:
            raise GoError(f"the file is damaged: no number at byte {self._at}") from None

    def integers(self, count: int) -> list[int]:
        numbers = self.numbers(count)
        if not all(number.is_integer() and -1 <= number < 1e6 for number in numbers):
            raise GoError(f"the file is damaged: no size at byte {self._at}")
        return [int(number) for number in numbers]

    def array(self, *shape: int) -> Array:
        count, binary = math.prod(shape), _BINARY.match(self._content, self._at)
        if min(shape) < 1:
            raise GoError(f"the file is damaged: an empty layer at byte {self._at}")
        if binary:
            self._at = binary.end() + 4 * count
            if self._at > len(self._content):
                raise GoError("the file is cut short")
            return np.frombuffer(self._content, "<f4", count, binary.end()).astype(np.float32).reshape(shape)
        window = self._content[self._at : self._at + 40 * count + 100]
        words = window.split(None, count)
        if len(words) < count:
            raise GoError("the file is cut short")
        self._at += len(window) - len(words[count]) if len(words) > count else len(window)
        try:
            return np.array([float(word) for word in words[:count]], np.float32).reshape(shape)
        except ValueError:
            raise GoError(f"the file is damaged: a weight before byte {self._at} is not a number") from None


class _Parser:
    """Methods that take a source read one part of the file, add its layers, and return the name of their result."""

    def __init__(self, content: bytes) -> None:
        self._words = _Words(content)
        self._layers: list[Layer] = []
        self._name, (self._version,) = self._words.word(), self._words.integers(1)

    def network(self) -> Network:
        words = self._words
        if self._version not in VERSIONS:
            raise GoError(
                f"KataGo model version {self._version} is not supported, only {VERSIONS[0]} to {VERSIONS[-1]}"
            )
        if words.integers(2) != [len(KATAGO_PLANES), len(KATAGO_SCALARS)]:
            raise GoError("the network does not take KataGo's version 7 inputs")
        _, mean, deviation, lead, *_ = words.numbers(7) if self._version >= 13 else [20.0] * 4
        if self._version >= 15 and any(words.integers(8)):
            raise GoError("networks with extra inputs, such as the human-style ones, are not supported")
        trunk = self._trunk()
        self._policy_head(trunk)
        self._value_head(trunk)
        return Network(self._name, KATAGO_PLANES, KATAGO_SCALARS, tuple(self._layers), (mean, deviation, lead))

    def _add(self, layer: Layer) -> str:
        if len(self._layers) == MAX_LAYERS:
            raise GoError(f"the network has more than {MAX_LAYERS} layers")
        self._layers.append(layer if layer.name else replace(layer, name=str(len(self._layers))))
        return self._layers[-1].name

    def _filters(self) -> Array:
        self._words.word()
        *shape, dilation_y, dilation_x = self._words.integers(6)
        if (dilation_y, dilation_x) != (1, 1):
            raise GoError("dilated convolutions are not supported")
        return self._words.array(*shape)

    def _convolution(self, source: str, residual: str | None = None, name: str = "") -> str:
        return self._add(Convolution(name, source, self._filters(), residual))

    def _matrix_weights(self) -> Array:
        self._words.word()
        return self._words.array(1, 1, *self._words.integers(2))

    def _matrix(self, source: str) -> str:
        return self._add(Convolution("", source, self._matrix_weights()))

    def _function(self) -> Function:
        self._words.word()
        kind = self._words.word().removeprefix("ACTIVATION_") if self._version >= 11 else "RELU"
        if kind not in Function.__members__:
            raise GoError(f"the activation {kind!r} is not supported")
        return Function[kind]

    def _bias(self, source: str, activated: bool, name: str = "") -> str:
        self._words.word()
        bias = self._words.array(*self._words.integers(1))
        function = self._function() if activated else Function.IDENTITY
        return self._add(Activation(name, source, np.ones_like(bias), bias, function))

    def _norm(self, source: str, shift: str | None = None, start: int = 0, name: str = "") -> str:
        """A batch norm and its activation."""
        words = self._words
        words.word()
        (channels,), (epsilon,), (has_scale, has_bias) = words.integers(1), words.numbers(1), words.integers(2)
        mean, variance = words.array(channels), words.array(channels)
        with np.errstate(all="ignore"):  # Network refuses what is not finite.
            scale = (words.array(channels) if has_scale else 1) / np.sqrt(variance + epsilon)
            bias = (words.array(channels) if has_bias else 0) - mean * scale
        return self._add(Activation(name, source, scale, bias, self._function(), shift, start))

    def _pooled_pair(self, source: str) -> tuple[str, str]:
        """Two convolutions, of which the second is pooled and shifts the first. Return the pooled vector too."""
        regular, pooled = self._filters(), self._filters()
        if regular.shape[:3] != pooled.shape[:3]:
            raise GoError("a pooling block's two convolutions differ in shape")
        both = self._add(Convolution("", source, np.concatenate([regular, pooled], axis=3)))
        vector = self._add(Pooling("", self._norm(both, start=regular.shape[3])))
        return self._norm(both, shift=self._matrix(vector)), vector

    def _blocks(self, trunk: str, count: int, nesting: int) -> str:
        if nesting > MAX_NESTING:
            raise GoError(f"blocks are nested more than {MAX_NESTING} deep")
        for _ in range(count):
            kind, _name = self._words.word(), self._words.word()
            if kind == "ordinary_block":
                middle = self._norm(self._convolution(self._norm(trunk)))
            elif kind == "gpool_block":
                middle, _ = self._pooled_pair(self._norm(trunk))
            elif kind == "nested_bottleneck_block":
                (inner,) = self._words.integers(1)
                middle = self._norm(self._blocks(self._convolution(self._norm(trunk)), inner, nesting + 1))
            else:
                raise GoError(f"blocks of the kind {kind!r} are not supported")
            trunk = self._convolution(middle, residual=trunk)
        return trunk

    def _trunk(self) -> str:
        self._words.word()
        count, *_ = self._words.integers(6)
        if self._version >= 15 and any(self._words.integers(6)):
            raise GoError("this kind of normalisation is not supported")
        filters = self._filters()
        stem, ones = self._add(Convolution("", "planes", filters)), np.ones(filters.shape[3], np.float32)
        start = self._add(Activation("", stem, ones, 0 * ones, Function.IDENTITY, shift=self._matrix("scalars")))
        return self._norm(self._blocks(start, count, 0), name="trunk")

    def _policy_head(self, trunk: str) -> None:
        self._words.word()
        image, vector = self._pooled_pair(trunk)
        self._add(Convolution("policy", image, self._blended(self._filters())))
        hidden = self._bias(self._matrix(vector), activated=True) if self._version >= 15 else vector
        self._add(Convolution("pass", hidden, self._blended(self._matrix_weights())))

    def _blended(self, weights: Array) -> Array:
        """From version 12 the second policy is an optimistic one. Logits are linear, so mix the weights once."""
        if self._version < 12 or weights.shape[3] < 2:
            return weights
        return (1 - OPTIMISM) * weights[..., :1] + OPTIMISM * weights[..., 1:2]

    def _value_head(self, trunk: str) -> None:
        self._words.word()
        image = self._norm(self._convolution(trunk))
        hidden = self._bias(self._matrix(self._add(Pooling("", image, quadratic=True))), activated=True)
        self._bias(self._matrix(hidden), activated=False, name="outcome")
        self._bias(self._matrix(hidden), activated=False, name="score")
        self._convolution(image, name="ownership")
