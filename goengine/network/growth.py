"""Growing one of our networks into a larger design, so that training goes on from what it has learned."""

from dataclasses import replace

import numpy as np

from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.design import Design, new_network
from goengine.network.layers import Network
from goengine.network.operation import Layer
from goengine.network.operations.activation import Activation
from goengine.network.operations.convolution import Convolution
from goengine.network.operations.pooling import Pooling


def grown(network: Network, design: Design, seed: int) -> Network:
    """Return a network of a design that gives the same answers as a smaller one.

    What is new has random weights, but those by which it reaches an old channel are zero.
    """
    fresh = new_network(design, seed, network.name)
    old = {layer.name: layer for layer in network.layers}
    if not _fits_into(network, fresh):
        raise GoError(f"{network.name} cannot grow into that shape: it is larger in some way, or is not one of ours")
    # Where each old tensor's channels now lie.
    places = {
        "planes": np.array([design.planes.index(name) for name in network.planes]),
        "scalars": np.array([design.scalars.index(name) for name in network.scalars]),
    }
    added_to_old = {getattr(layer, link) for layer in fresh.layers if layer.name in old for link in layer.links}
    layers = []
    for layer in fresh.layers:
        if layer.name in old:
            places[layer.name] = _places(old[layer.name], network, fresh, places)
            layer = _with_old_weights(layer, old[layer.name], places[old[layer.name].source], places[layer.name])
        elif isinstance(layer, Convolution) and (layer.residual or layer.name in added_to_old):
            layer = replace(layer, weights=0 * layer.weights)
        layers.append(layer)
    return replace(fresh, layers=tuple(layers), score_scales=network.score_scales, notes=network.notes | fresh.notes)


def _fits_into(network: Network, larger: Network) -> bool:
    has_inputs = set(network.planes) <= set(larger.planes) and set(network.scalars) <= set(larger.scalars)
    kinds = {layer.name: type(layer) for layer in larger.layers}
    return has_inputs and all(
        kinds.get(layer.name) is type(layer) and network.shapes[layer.name] <= larger.shapes[layer.name]
        for layer in network.layers
    )


def _places(layer: Layer, network: Network, larger: Network, places: dict[str, Array]) -> Array:
    if isinstance(layer, Activation):
        return places[layer.source]
    if isinstance(layer, Pooling):
        width = larger.shapes[layer.source].channels
        return np.concatenate([places[layer.source] + third * width for third in range(3)])
    return np.arange(network.shapes[layer.name].channels)


def _with_old_weights(layer: Layer, old: Layer, inputs: Array, outputs: Array) -> Layer:
    arrays = {key: array.copy() for key, array in layer.arrays.items()}
    for key, array in arrays.items():
        if isinstance(layer, Convolution):
            array[..., outputs] = 0
            array[:, :, inputs[:, None], outputs] = old.arrays[key]
        else:
            array[outputs] = old.arrays[key]
    return replace(layer, **arrays)  # type: ignore[arg-type]
