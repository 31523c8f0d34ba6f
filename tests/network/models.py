"""Small random networks in KataGo's file format, and a direct forward pass in float64."""

import numpy as np

from goengine.network.layers import Activation, Convolution, Function


class KataGoWriter:
    """Its `content` has an ordinary block, a pooling block, and a nested bottleneck around both kinds."""

    def __init__(self, version, binary=True, activation="MISH"):
        self.version, self.binary, self.activation = version, binary, activation
        self.random, self.parts = np.random.default_rng(version), []
        self.words("small-test-model", version, 22, 19, *[20.0, 21.0, 22.0, 23.0, 40.0, 0.25, 30.0] * (version >= 13))
        self.words(*[0] * 8 * (version >= 15), "trunk", 3, 24, 20, 12, 8, 8, *[0] * 6 * (version >= 15))
        self.convolution(5, 22, 24)
        self.matrix(19, 24)
        self.blocks(24)
        self.words("nested_bottleneck_block", "name", 2)
        self.norm(24)
        self.convolution(1, 24, 10)
        self.blocks(10)
        self.norm(10)
        self.convolution(1, 10, 24)
        self.norm(24)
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

    def blocks(self, channels):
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
        self.words("policy")
        self.pooled_pair(1, 24)
        self.convolution(1, 12, policies)
        if self.version >= 15:
            self.matrix(24, 12, bias=True)
            self.function()
        self.matrix(12 if self.version >= 15 else 24, policies)
        self.words("value")
        self.convolution(1, 24, 9)
        self.norm(9)
        self.matrix(27, 14, bias=True)
        self.function()
        self.matrix(14, 3, bias=True)
        self.matrix(14, 6 if self.version >= 9 else 4, bias=True)
        self.convolution(1, 9, 1)


def random_inputs(network, width, height):
    random = np.random.default_rng(width)
    bits = random.random((height, width, len(network.planes))) < 0.2
    return (bits << np.arange(len(network.planes))).sum(2), random.normal(0, 1, len(network.scalars)).astype(np.float32)


def direct_forward(network, planes, scalars):
    tensors = {"planes": (planes[..., None] >> np.arange(len(network.planes)) & 1) * 1.0, "scalars": scalars * 1.0}
    (height, width), factor = planes.shape, (planes.size**0.5 - 14) / 10
    for layer in network.layers:
        value = tensors[layer.source].astype(np.float64)
        if isinstance(layer, Convolution):
            size = len(layer.weights)
            if size == 1:
                value = value @ layer.weights[0, 0]
            else:
                wide = np.pad(value, [(size // 2,) * 2] * 2 + [(0, 0)])
                value = sum(
                    wide[y : y + height, x : x + width] @ layer.weights[y, x] for y, x in np.ndindex(size, size)
                )
            value = value + tensors.get(layer.residual, 0)
        elif isinstance(layer, Activation):
            value = (value[..., layer.start :][..., : layer.scale.size] + tensors.get(layer.shift, 0)) * layer.scale
            value = value + layer.bias
            if layer.function != Function.IDENTITY:
                value = value * ((value > 0) if layer.function == Function.RELU else np.tanh(np.logaddexp(value, 0)))
        else:
            mean = value.mean((0, 1))
            value = np.concatenate(
                [mean, mean * factor, mean * (factor**2 - 0.1) if layer.quadratic else value.max((0, 1))]
            )
        tensors[layer.name] = value
    return tensors
