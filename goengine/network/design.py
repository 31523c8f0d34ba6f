"""The shape of our own networks, and a new one with random weights."""

import math
from dataclasses import asdict, dataclass, replace

import numpy as np

from goengine.errors import GoError
from goengine.features.planes import PLANES
from goengine.features.scalars import SCALARS
from goengine.network.layers import Network
from goengine.network.operation import Layer
from goengine.network.operations.activation import Activation, Function
from goengine.network.operations.convolution import Convolution
from goengine.network.operations.group_pooling import GroupPooling
from goengine.network.operations.pooling import Pooling

# Nearly all are zero at nearly every point, which keeps the first layer cheap.
OWN_PLANES = (
    *("on_board", "own_stones", "enemy_stones", "ko"),
    *(f"liberties_{count}" for count in range(1, 6)),
    *(f"move_{age}_ago" for age in range(1, 6)),
    *("laddered", "ladder_capture", "ladder_escape"),
    *(
        side + plane
        for side in ("", "enemy_")
        for plane in (
            *("capture_size_1_or_more", "capture_size_3_or_more", "self_atari_size_1_or_more"),
            *("self_atari_size_3_or_more", "liberties_after_2", "liberties_after_3"),
        )
    ),
    *("own_nakade", "enemy_nakade", "own_pass_alive", "enemy_pass_alive"),
)
# AlphaGo Zero's: the stones of the last eight positions. Komi, a scalar, tells whose turn it is.
HISTORY_PLANES = (
    *("on_board", "own_stones", "enemy_stones"),
    *(f"{side}_stones_{age}_ago" for age in range(1, 8) for side in ("own", "enemy")),
)
_GROUP_CHANNELS = 16
_PLANE_SETS = {"features": OWN_PLANES, "history": HISTORY_PLANES}


def planes_named(text: str) -> tuple[str, ...]:
    """Read a list of planes and sets of planes, with commas between them."""
    names = [plane for name in text.split(",") for plane in _PLANE_SETS.get(name.strip(), [name.strip()])]
    if unknown := [name for name in names if name not in PLANES]:
        raise GoError(f"unknown plane {unknown[0]!r}; give features, history, or names from docs/features.md")
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class Design:
    """Residual blocks of two 3x3 convolutions. Every third, from the second, also sees the whole board by pooling.

    With `groups`, the block before such a one pools over chains, and the block after it over groups.
    """

    blocks: int = 6
    channels: int = 48
    planes: tuple[str, ...] = OWN_PLANES
    scalars: tuple[str, ...] = SCALARS[1:]
    groups: bool = False


class _Builder:
    def __init__(self, design: Design, seed: int) -> None:
        self.layers: list[Layer] = []
        self._random = np.random.default_rng(seed)
        self._channels = {"planes": len(design.planes), "scalars": len(design.scalars)}

    def _add(self, layer: Layer, channels: int) -> str:
        self.layers.append(layer)
        self._channels[layer.name] = channels
        return layer.name

    def convolve(
        self, name: str, source: str, size: int, channels: int, gain: float = 1.0, residual: str | None = None
    ) -> str:
        shape = size, size, self._channels[source], channels
        weights = self._random.normal(0, gain * math.sqrt(2 / math.prod(shape[:3])), shape).astype(np.float32)
        return self._add(Convolution(name, source, weights, residual), channels)

    def activate(
        self, name: str, source: str, shift: str | None = None, scale: float = 1.0, function: Function = Function.RELU
    ) -> str:
        ones = np.ones(self._channels[source], np.float32)
        return self._add(Activation(name, source, scale * ones, 0 * ones, function, shift), len(ones))

    def pool(self, name: str, source: str, quadratic: bool = False) -> str:
        """Means vary little and maxima are large; unless both are rescaled, the maxima swamp what follows."""
        channels = self._channels[source]
        pooled = self._add(Pooling(f"{name}.raw", source, quadratic), 3 * channels)
        scale = np.repeat(np.array([2, 2, 2] if quadratic else [1, 1, 0.15], np.float32), channels)
        return self._add(Activation(name, pooled, scale, 0 * scale, Function.IDENTITY), 3 * channels)

    def pool_groups(self, name: str, source: str, design: Design, loose: bool) -> str:
        if not {"own_stones", "enemy_stones"} <= set(design.planes):
            raise GoError("pooling over groups needs the planes own_stones and enemy_stones")
        marks = self.activate(f"{name}.marks", self.convolve(f"{name}.local", source, 1, _GROUP_CHANNELS))
        stones = design.planes.index("own_stones"), design.planes.index("enemy_stones")
        pooled = self._add(GroupPooling(f"{name}.pool", marks, *stones, loose), 2 * _GROUP_CHANNELS)
        return self.convolve(name, pooled, 1, design.channels, 0.5)

    def komi(self, name: str, design: Design) -> str:
        weights = np.array([[scalar == "komi", 0, scalar == "komi"] for scalar in design.scalars], np.float32)
        return self._add(Convolution(name, "scalars", weights[None, None]), 3)


def new_network(design: Design, seed: int = 0, name: str = "untrained") -> Network:
    """There is no normalisation: each branch starts small enough for the trunk's variance to stay near 1."""
    build = _Builder(design, seed)
    width = design.channels
    head = max(width * 2 // 3 // 16 * 16, 16)
    hidden = 2 * width
    stem = build.convolve("stem", "planes", 3, width, 2.0)
    rules = build.convolve("rules", "scalars", 1, width, 0.5)
    trunk = build.activate("start", stem, rules, function=Function.IDENTITY)
    for index in range(design.blocks):
        block = f"block{index}"
        entry = build.activate(f"{block}.entry", trunk)
        groups = None
        if design.groups and index % 3 != 1:
            groups = build.pool_groups(f"{block}.groups", entry, design, loose=index % 3 == 2)
        first = build.convolve(f"{block}.first", entry, 3, width, residual=groups)
        shift = None
        if index % 3 == 1:
            shift = build.convolve(f"{block}.shift", build.pool(f"{block}.pool", entry), 1, width, 0.2)
        middle = build.activate(f"{block}.middle", first, shift, 0.5 / math.sqrt(design.blocks))
        trunk = build.convolve(f"{block}.second", middle, 3, width, residual=trunk)
    trunk = build.activate("trunk", trunk)

    pooled = build.pool("policy.pool", trunk)
    local = build.convolve("policy.local", trunk, 1, head)
    local = build.activate("policy.hidden", local, build.convolve("policy.shift", pooled, 1, head, 0.2))
    build.convolve("policy", local, 1, 1, 0.3)

    image = build.activate("value.image", build.convolve("value.local", trunk, 1, head))
    build.convolve("ownership", image, 1, 1, 0.3)
    means = build.pool("value.pool", image, quadratic=True)
    summary = build.convolve("value.sum", means, 1, hidden, 0.5)
    summary = build.convolve("value.peaks", pooled, 1, hidden, 0.1, residual=summary)
    summary = build.convolve("value.rules", "scalars", 1, hidden, 1.0, residual=summary)
    summary = build.activate("value.hidden", summary)
    # The score is nearly a sum over the board plus komi, so both also reach it directly.
    direct = build.convolve("score.board", means, 1, 3, 0.1, residual=build.komi("score.komi", design))
    for output, channels, residual in (("pass", 1, None), ("outcome", 3, None), ("score", 3, direct)):
        total = build.convolve(f"{output}.sum", summary, 1, channels, 0.2, residual)
        build.activate(output, total, function=Function.IDENTITY)
    return Network(name, design.planes, design.scalars, tuple(build.layers), notes={"design": asdict(design)})


def without_values(network: Network) -> Network:
    """Make a new network call every position even. Untrained values would mislead a search, and make it resign."""
    last = ("ownership", "outcome.sum", "score.sum", "score.board", "score.komi")
    layers = (
        replace(layer, weights=0 * layer.weights) if isinstance(layer, Convolution) and layer.name in last else layer
        for layer in network.layers
    )
    return replace(network, layers=tuple(layers))
