"""One network made of two: the policy of the first, and the values of the second."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from goengine.jit.kernel import Array
from goengine.network.layers import OUTPUTS, Network
from goengine.network.operation import Layer
from goengine.network.operations.convolution import Convolution
from goengine.network.operations.group_pooling import GroupPooling

POLICY_OUTPUTS = ("policy", "pass")
VALUE_OUTPUTS = tuple(name for name in OUTPUTS if name not in POLICY_OUTPUTS)


def splice(policy: Network, value: Network) -> Network:
    """The two trunks run side by side on the inputs of both, so every back end can run the pair."""
    planes = tuple(dict.fromkeys(policy.planes + value.planes))
    scalars = tuple(dict.fromkeys(policy.scalars + value.scalars))
    layers = (*_part(policy, POLICY_OUTPUTS, planes, scalars), *_part(value, VALUE_OUTPUTS, planes, scalars))
    return Network(f"{policy.name}+{value.name}", planes, scalars, layers, value.score_scales)


def _selection(among: Sequence[str], wanted: Sequence[str]) -> Array:
    return np.array([[one == other for other in wanted] for one in among], np.float32)


def _part(network: Network, outputs: Collection[str], planes: Sequence[str], scalars: Sequence[str]) -> Iterator[Layer]:
    """Yield the layers that some outputs need, under names of their own and reading the joint inputs."""
    needed = network.needed_for(outputs)
    prefix = "/".join(outputs)

    def renamed(name: str) -> str:
        return name if name == "planes" or name in outputs else f"{prefix}/{name}"

    yield Convolution(renamed("scalars"), "scalars", _selection(scalars, network.scalars)[None, None])
    for layer in network.layers:
        if layer.name in needed:
            changes = {key: renamed(name) for key in ("name", *layer.links) if (name := getattr(layer, key))}
            if isinstance(layer, Convolution) and layer.source == "planes":
                layer = replace(layer, weights=_selection(planes, network.planes) @ layer.weights)
            if isinstance(layer, GroupPooling):
                own, enemy = (planes.index(network.planes[plane]) for plane in (layer.own, layer.enemy))
                layer = replace(layer, own=own, enemy=enemy)
            yield replace(layer, **changes)
