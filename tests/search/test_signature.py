"""What each selection and backup rule does with a seed. A change that should not alter play must keep these.

A network's sums differ between processors, so these searches use playouts, and a network that has no weights.
"""

from dataclasses import replace

import pytest

from goengine import Engine
from goengine.arena.bench import signature
from goengine.network.design import Design, new_network


def blank_network():
    network = new_network(Design(0, 16))
    zeroed = (replace(layer, **{key: 0 * array for key, array in layer.arrays.items()}) for layer in network.layers)
    return replace(network, layers=tuple(zeroed))


@pytest.mark.parametrize(("preset", "expected"), [("uct", "UCT"), ("rave", "RAVE")])
def test_the_bench_signature(preset, expected):
    assert signature(Engine(preset=preset, threads=1, seed=0)) == expected
