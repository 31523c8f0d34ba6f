"""Reading KataGo's networks, model versions 8 to 17: convolutional ones and transformers.

A file is a run of words. Every layer, block and head begins with a name, and an array is either decimal numbers or
"@BIN@" and little-endian float32.
"""

import math
import re
from dataclasses import replace

import numpy as np

from goengine.errors import GoError
from goengine.features.planes import KATAGO_PLANES
from goengine.features.profiles import PROFILE_INPUTS, PROFILE_SCALARS
from goengine.features.scalars import KATAGO_SCALARS
from goengine.jit.kernel import Array
from goengine.network.layers import Network
from goengine.network.layout import pad_to
from goengine.network.operation import Layer
from goengine.network.operations.activation import Activation, Function
from goengine.network.operations.attention import Attention
from goengine.network.operations.convolution import Convolution
from goengine.network.operations.feed_forward import FeedForward
from goengine.network.operations.normalisation import Normalisation
from goengine.network.operations.pooling import Pooling

VERSIONS = range(8, 18)
OPTIMISM = 0.2  # what KataGo uses at the root, and in kata-raw-nn
MAX_NESTING = 8
MAX_LAYERS = 10_000

_TOO_NEW = "it uses an option that is newer than KataGo 1.17; a newer goengine may know it"
_HEADER = re.compile(rb"\s*[\w.-]{1,200}\s+\d{1,4}\s+\d+\s+\d+\s")
_WORD = re.compile(rb"\s*(\S{1,200})")
_BINARY = re.compile(rb"\s*@BIN@")


def is_katago(content: bytes) -> bool:
    """Return whether content, or its first kilobyte, starts as a KataGo network does."""
    return _HEADER.match(content) is not None


def parse_katago(content: bytes) -> Network:
    """Return the network in an uncompressed file."""
    with np.errstate(all="ignore"):  # Network refuses what is not finite.
        return _Parser(content).network()


def _fixed_frequencies(theta: float, pairs: int) -> Array:
    """Return [pair, 2]: half of the pairs turn with y and the rest with x, each slower than the one before."""
    if not 0 < theta < math.inf:
        raise GoError("the file is damaged: the base of the rotary positions is not positive")
    by_row = pairs // 2
    frequencies = np.zeros((pairs, 2))
    frequencies[:by_row, 1] = theta ** (-2 * np.arange(by_row) / pairs)
    frequencies[by_row:, 0] = theta ** (-2 * np.arange(pairs - by_row) / pairs)
    return frequencies


class _Words:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._at = 0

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
        count = math.prod(shape)
        binary = _BINARY.match(self._content, self._at)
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
        self._name = self._words.word()
        (self._version,) = self._words.integers(1)

    def network(self) -> Network:
        words = self._words
        if self._version not in VERSIONS:
            age = "old" if self._version < VERSIONS[0] else "new"
            raise GoError(
                f"it is too {age} for this goengine, which reads KataGo's model versions {VERSIONS[0]} to "
                f"{VERSIONS[-1]} and not {self._version}; `goengine networks list` shows those that work"
            )
        if words.integers(2) != [len(KATAGO_PLANES), len(KATAGO_SCALARS)]:
            raise GoError("the network does not take KataGo's version 7 inputs")
        _, mean, deviation, lead, *_ = words.numbers(7) if self._version >= 13 else [20.0] * 4
        profile_version, assumes_suicide = words.integers(2) if self._version >= 15 else (0, 0)
        if not {profile_version, assumes_suicide} <= {0, 1}:
            raise GoError(_TOO_NEW)
        self._options(6 if self._version >= 15 else 0)
        self._optimism = 0 if profile_version else OPTIMISM  # as in KataGo
        suffix = "_with_suicide" * assumes_suicide
        planes = tuple(name + suffix if name.endswith("ruled_area") else name for name in KATAGO_PLANES)
        scalars = KATAGO_SCALARS + PROFILE_SCALARS * profile_version
        trunk = self._trunk(bool(profile_version))
        self._policy_head(trunk)
        self._value_head(trunk)
        return Network(self._name, planes, scalars, tuple(self._layers), (mean, deviation, lead))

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
        (channels,) = words.integers(1)
        (epsilon,) = words.numbers(1)
        has_scale, has_bias = words.integers(2)
        mean = words.array(channels)
        variance = words.array(channels)
        scale = (words.array(channels) if has_scale else 1) / np.sqrt(variance + epsilon)
        bias = (words.array(channels) if has_bias else 0) - mean * scale
        return self._add(Activation(name, source, scale, bias, self._function(), shift, start))

    def _pooled_pair(self, source: str) -> tuple[str, str]:
        """Two convolutions, of which the second is pooled and shifts the first. Return the pooled vector too."""
        regular = self._filters()
        pooled = self._filters()
        if regular.shape[:3] != pooled.shape[:3]:
            raise GoError("a pooling block's two convolutions differ in shape")
        both = self._add(Convolution("", source, np.concatenate([regular, pooled], axis=3)))
        vector = self._add(Pooling("", self._norm(both, start=regular.shape[3])))
        return self._norm(both, shift=self._matrix(vector)), vector

    def _rms_weights(self) -> tuple[Array, float]:
        """A transformer block's RMS norm: its scales, as a column to multiply the next matrices by, and its epsilon."""
        self._words.word()
        (channels,) = self._words.integers(1)
        (epsilon,) = self._words.numbers(1)
        return self._words.array(channels, 1), epsilon

    def _matrix_of(self, depth: int, channels: int) -> Array:
        weights = self._matrix_weights()[0, 0]
        if weights.shape != (depth, channels):
            raise GoError("the file is damaged: a transformer block's matrices do not fit together")
        return weights

    def _attention(self, trunk: str) -> str:
        words = self._words
        heads, key_heads, width, value_width, is_rotary, is_learned = words.integers(6)
        if min(heads, key_heads, width, value_width) < 1:
            raise GoError("the file is damaged: an attention block is empty")
        scales, epsilon = self._rms_weights()
        depth = len(scales)
        query, key, value = (
            (scales * self._matrix_of(depth, count * size)).reshape(depth, count, size)
            for count, size in ((heads, width), (key_heads, width), (key_heads, value_width))
        )
        output = self._matrix_of(heads * value_width, depth).reshape(heads, value_width, depth)
        if width % 2:  # A channel of zeros completes the last pair, and the queries make up for the larger divisor.
            query = pad_to(query * np.float32(math.sqrt((width + 1) / width)), width + 1)
            key = pad_to(key, width + 1)
        frequencies = np.zeros((key_heads, key.shape[2] // 2, 2), np.float32)
        if is_rotary:
            words.word()
            if is_learned:
                frequencies = words.array(*words.integers(3))
            else:
                frequencies += _fixed_frequencies(words.numbers(1)[0], frequencies.shape[1])
        return self._add(Attention("", trunk, query, key, value, output, frequencies, epsilon))

    def _feed_forward(self, trunk: str) -> str:
        _, width, has_gate = self._words.integers(3)
        if not has_gate:  # The file does not say which activation such a block has, and KataGo cannot run one.
            raise GoError("feed-forward blocks without SwiGLU are not supported")
        scales, epsilon = self._rms_weights()
        hidden, gate = (scales * self._matrix_of(len(scales), width) for _ in range(2))
        return self._add(FeedForward("", trunk, hidden, gate, self._matrix_of(width, len(scales)), epsilon))

    def _rms_norm(self, source: str, name: str) -> str:
        """The RMS norm at the end of a trunk, and its activation."""
        words = self._words
        words.word()
        (channels,) = words.integers(1)
        (epsilon,) = words.numbers(1)
        whole_board, group_size = words.integers(2)
        if group_size:
            raise GoError("RMS norms over groups of channels are not supported")
        normalised = self._add(Normalisation("", source, epsilon, bool(whole_board)))
        return self._add(Activation(name, normalised, words.array(channels), words.array(channels), self._function()))

    def _options(self, count: int) -> None:
        """Numbers that KataGo keeps for later versions."""
        if any(self._words.integers(count)):
            raise GoError(_TOO_NEW)

    def _blocks(self, trunk: str, count: int, nesting: int) -> str:
        if nesting > MAX_NESTING:
            raise GoError(f"blocks are nested more than {MAX_NESTING} deep")
        for _ in range(count):
            kind = self._words.word()
            self._words.word()
            if kind == "transformer_attention_block":
                trunk = self._attention(trunk)
                continue
            if kind == "transformer_ffn_block":
                trunk = self._feed_forward(trunk)
                continue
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

    def _start(self, has_profile: bool) -> str:
        """The vector that is added at every point of the first image."""
        weights = self._matrix_weights()
        if not has_profile:
            return self._add(Convolution("", "scalars", weights))
        rules = self._add(Convolution("", "scalars", np.pad(weights, [(0, 0), (0, 0), (0, PROFILE_INPUTS), (0, 0)])))
        self._words.word()
        self._words.integers(1)  # the number of inputs
        weights = np.pad(self._matrix_weights(), [(0, 0), (0, 0), (len(KATAGO_SCALARS), 0), (0, 0)])
        hidden = self._bias(self._add(Convolution("", "scalars", weights)), activated=True)
        hidden = self._bias(self._matrix(hidden), activated=True)
        return self._add(Convolution("", hidden, self._matrix_weights(), rules))

    def _trunk(self, has_profile: bool) -> str:
        self._words.word()
        count, *_ = self._words.integers(6)
        (norm_kind,) = self._words.integers(1) if self._version >= 15 else (0,)
        if norm_kind not in (0, 1):
            raise GoError("this kind of normalisation is not supported")
        self._options(5 if self._version >= 15 else 0)
        filters = self._filters()
        stem = self._add(Convolution("", "planes", filters))
        ones = np.ones(filters.shape[3], np.float32)
        start = self._add(Activation("", stem, ones, 0 * ones, Function.IDENTITY, shift=self._start(has_profile)))
        end = self._blocks(start, count, 0)
        return self._rms_norm(end, "trunk") if norm_kind else self._norm(end, name="trunk")

    def _policy_head(self, trunk: str) -> None:
        self._words.word()
        if self._version >= 17:
            self._words.integers(1)  # the number of policies
            self._options(3)
        image, vector = self._pooled_pair(trunk)
        self._add(Convolution("policy", image, self._blended(self._filters())))
        hidden = self._bias(self._matrix(vector), activated=True) if self._version >= 15 else vector
        self._add(Convolution("pass", hidden, self._blended(self._matrix_weights())))

    def _blended(self, weights: Array) -> Array:
        """From version 12 the second policy is an optimistic one. Logits are linear, so mix the weights once."""
        if self._version < 12 or weights.shape[3] < 2:
            return weights
        return (1 - self._optimism) * weights[..., :1] + self._optimism * weights[..., 1:2]

    def _value_head(self, trunk: str) -> None:
        self._words.word()
        self._options(3 if self._version >= 17 else 0)
        image = self._norm(self._convolution(trunk))
        hidden = self._bias(self._matrix(self._add(Pooling("", image, quadratic=True))), activated=True)
        self._bias(self._matrix(hidden), activated=False, name="outcome")
        self._bias(self._matrix(hidden), activated=False, name="score")
        self._convolution(image, name="ownership")
