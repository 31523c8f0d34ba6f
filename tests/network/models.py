"""Small random networks in KataGo's file format, and a direct forward pass in float64."""

import numpy as np

from goengine.network.operations.activation import Function


class KataGoWriter:
    """Its `content` has an ordinary block, a pooling block, and a nested bottleneck around both kinds.

    `attention` replaces those two by a transformer's two blocks. It is (heads, key heads, key width, value width,
    rotary, learned). `last_norm` is "batch", or the RMS norm of each "point" or of the "board".
    """

    def __init__(self, version, binary=True, activation="MISH", attention=None, last_norm="batch", flags=(0, 0)):
        """`flags` ask for a human-style profile, and for life as if suicide were legal."""
        self.version = version
        self.binary = binary
        self.activation = activation
        self.attention = attention
        self.random = np.random.default_rng(version)
        self.parts = []
        self.words("small-test-model", version, 22, 19, *[20.0, 21.0, 22.0, 23.0, 40.0, 0.25, 30.0] * (version >= 13))
        self.words(*[*flags, *[0] * 6] * (version >= 15), "trunk", 3, 24, 20, 12, 8, 8)
        self.words(*[int(last_norm != "batch"), *[0] * 5] * (version >= 15))
        self.convolution(5, 22, 24)
        self.matrix(19, 24)
        if flags[0]:
            self.words("profile", 192)
            for depth, width in ((192, 18), (18, 14)):
                self.matrix(depth, width, bias=True)
                self.function()
            self.matrix(14, 24)
        self.blocks(24)
        self.words("nested_bottleneck_block", "name", 2)
        self.norm(24)
        self.convolution(1, 24, 10)
        self.blocks(10)
        self.norm(10)
        self.convolution(1, 10, 24)
        if last_norm == "batch":
            self.norm(24)
        else:
            self.words("name", 24, 1e-6, int(last_norm == "board"), 0)
            self.array(self.random.uniform(0.5, 1.5, 24))
            self.array(self.random.uniform(-0.3, 0.3, 24))
            self.function()
        self.heads()
        self.content = b"\n".join(self.parts) + b"\n"

    def words(self, *words):
        self.parts += [str(word).encode() for word in words]

    def array(self, values):
        values = np.asarray(values, "<f4").ravel()
        self.parts.append(b"@BIN@" + values.tobytes() if self.binary else " ".join(map(str, values)).encode())

    def convolution(self, size, depth, channels):
        self.words("name", size, size, depth, channels, 1, 1)
        self.array(self.random.normal(0, (size * size * depth) ** -0.5, size * size * depth * channels))

    def matrix(self, depth, channels, bias=False):
        self.words("name", depth, channels)
        self.array(self.random.normal(0, depth**-0.5, depth * channels))
        if bias:
            self.words("name", channels)
            self.array(self.random.normal(0, 0.3, channels))

    def function(self):
        self.words("name", *[f"ACTIVATION_{self.activation}"] * (self.version >= 11))

    def norm(self, channels):
        has_scale = channels != 24
        self.words("name", channels, 0.001, int(has_scale), 1)
        for centre in (0, 1, *[1] * has_scale, 0):
            self.array(self.random.uniform(centre - 0.3, centre + 0.3, channels))
        self.function()

    def pooled_pair(self, size, depth):
        self.convolution(size, depth, 12)
        self.convolution(size, depth, 8)
        self.norm(8)
        self.matrix(24, 12)
        self.norm(12)

    def rms_norm(self, channels):
        self.words("name", channels, 1e-5)
        self.array(self.random.uniform(0.5, 2, channels))

    def transformer(self, channels):
        heads, key_heads, width, value_width, is_rotary, is_learned = self.attention
        self.words("transformer_attention_block", "name", *self.attention)
        self.rms_norm(channels)
        for columns in (heads * width, key_heads * width, key_heads * value_width):
            self.matrix(channels, columns)
        self.matrix(heads * value_width, channels)
        if is_learned:
            self.words("name", key_heads, width // 2, 2)
            self.array(self.random.normal(0, 0.5, key_heads * width))
        elif is_rotary:
            self.words("name", 100.0)
        self.words("transformer_ffn_block", "name", channels, 41, 1)
        self.rms_norm(channels)
        for shape in ((channels, 41), (channels, 41), (41, channels)):
            self.matrix(*shape)

    def blocks(self, channels):
        if self.attention:
            self.transformer(channels)
            return
        self.words("ordinary_block", "name")
        for depth, width in ((channels, 20), (20, channels)):
            self.norm(depth)
            self.convolution(3, depth, width)
        self.words("gpool_block", "name")
        self.norm(channels)
        self.pooled_pair(3, channels)
        self.convolution(3, 12, channels)

    def heads(self):
        policies = 4 if self.version == 16 else 2 if self.version >= 12 else 1
        self.words("policy", *[policies, 0, 0, 0] * (self.version >= 17))
        self.pooled_pair(1, 24)
        self.convolution(1, 12, policies)
        if self.version >= 15:
            self.matrix(24, 12, bias=True)
            self.function()
        self.matrix(12 if self.version >= 15 else 24, policies)
        self.words("value", *[0, 0, 0] * (self.version >= 17))
        self.convolution(1, 24, 9)
        self.norm(9)
        self.matrix(27, 14, bias=True)
        self.function()
        self.matrix(14, 3, bias=True)
        self.matrix(14, 6 if self.version >= 9 else 4, bias=True)
        self.convolution(1, 9, 1)


TRANSFORMERS = {
    "learned": KataGoWriter(17, activation="SILU", attention=(4, 2, 36, 10, 1, 1), last_norm="board"),
    "fixed": KataGoWriter(15, attention=(3, 3, 10, 40, 1, 0), last_norm="point"),
    "unturned": KataGoWriter(17, binary=False, activation="RELU", attention=(2, 1, 7, 16, 0, 0), flags=(0, 1)),
}
HUMAN = KataGoWriter(15, flags=(1, 0))


def random_inputs(network, width, height):
    random = np.random.default_rng(width)
    bits = random.random((height, width, len(network.planes))) < 0.2
    return (bits << np.arange(len(network.planes))).sum(2), random.normal(0, 1, len(network.scalars)).astype(np.float32)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def rms_norm(x, epsilon, axis=-1):
    return x / np.sqrt(np.mean(x**2, axis, keepdims=True) + epsilon)


SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]
DIAGONALS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
FUNCTIONS = {
    Function.IDENTITY: lambda x: x,
    Function.RELU: lambda x: np.maximum(x, 0),
    Function.MISH: lambda x: x * np.tanh(np.logaddexp(x, 0)),
    Function.SILU: lambda x: x * sigmoid(x),
}


def convolution(layer, value, tensors):
    size = len(layer.weights)
    if size == 1:
        return value @ layer.weights[0, 0] + tensors.get(layer.residual, 0)
    height, width, _ = value.shape
    wide = np.pad(value, [(size // 2,) * 2] * 2 + [(0, 0)])
    taps = (wide[y : y + height, x : x + width] @ layer.weights[y, x] for y, x in np.ndindex(size, size))
    return sum(taps) + tensors.get(layer.residual, 0)


def activation(layer, value, tensors):
    value = value[..., layer.start :][..., : layer.scale.size] + tensors.get(layer.shift, 0)
    return FUNCTIONS[layer.function](value * layer.scale + layer.bias)


def pooling(layer, value, tensors):
    mean = value.mean((0, 1))
    factor = (value[..., 0].size ** 0.5 - 14) / 10
    return np.concatenate([mean, mean * factor, mean * (factor**2 - 0.1) if layer.quadratic else value.max((0, 1))])


def group_pooling(layer, value, tensors):
    stones = tensors["planes"][..., layer.own].astype(int) + 2 * tensors["planes"][..., layer.enemy].astype(int)
    stones = dict(np.ndenumerate(stones))

    def around(y, x, steps):
        return [(y + down, x + right) for down, right in steps if (y + down, x + right) in stones]

    def kind(point):
        touched = {stones[other] for other in around(*point, SIDES)}
        return stones[point] or layer.loose * np.bitwise_or.reduce([*touched])

    def linked(point):
        yield from (other for other in around(*point, SIDES) if kinds[other] == kinds[point])
        for other in around(*point, DIAGONALS if layer.loose and stones[point] else []):
            between = {stones[point[0], other[1]], stones[other[0], point[1]]}
            if stones[other] == stones[point] and between != {3 - stones[point]}:
                yield other

    kinds = {point: kind(point) for point in stones}
    result = np.zeros((*value.shape[:2], 2 * value.shape[2]))
    left = set(stones)
    while left:
        part = [left.pop()]
        for point in part:
            found = left.intersection(linked(point))
            part += found
            left -= found
        total = sum(value[point] for point in part)
        result[tuple(np.transpose(part))] = np.concatenate([total / len(part), total / np.sqrt(total**2 + 64)])
    return result


def normalisation(layer, value, tensors):
    return rms_norm(value, layer.epsilon, None if layer.whole_board else -1)


def feed_forward(layer, value, tensors):
    x = rms_norm(value, layer.epsilon)
    return value + (FUNCTIONS[Function.SILU](x @ layer.hidden) * (x @ layer.gate)) @ layer.output


def attention(layer, value, tensors):
    x = rms_norm(value, layer.epsilon).reshape(-1, value.shape[2])
    points = np.array([(x, y) for y, x in np.ndindex(value.shape[:2])])
    heads = len(layer.output)
    key_heads = len(layer.frequencies)
    for head in range(heads):
        key_head = head * key_heads // heads
        turn = np.exp(1j * points @ layer.frequencies[key_head].T)
        query, key = ((x @ weights).view(complex) * turn for weights in (layer.query[:, head], layer.key[:, key_head]))
        weights = np.exp((query @ key.conj().T).real / layer.query.shape[2] ** 0.5)
        mixed = weights / weights.sum(1, keepdims=True) @ (x @ layer.value[:, key_head])
        value = value + (mixed @ layer.output[head]).reshape(value.shape)
    return value


DIRECT = {
    each.__name__: each
    for each in (convolution, activation, pooling, group_pooling, normalisation, feed_forward, attention)
}


def direct_forward(network, planes, scalars):
    tensors = {"planes": (planes[..., None] >> np.arange(len(network.planes)) & 1) * 1.0, "scalars": scalars * 1.0}
    for layer in network.layers:
        operation = DIRECT[type(layer).__module__.rpartition(".")[2]]
        tensors[layer.name] = operation(layer, tensors[layer.source].astype(np.float64), tensors)
    return tensors
