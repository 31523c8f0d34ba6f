from dataclasses import replace

import numpy as np
import pytest

from goengine.errors import GoError
from goengine.network.design import HISTORY_PLANES, OWN_PLANES, Design, new_network
from goengine.network.growth import grown
from goengine.network.katago import parse_katago
from goengine.network.layers import OUTPUTS
from tests.network.models import KataGoWriter, direct_forward, random_inputs

SMALL = Design(3, 32)


def shaken(design):
    """Return a network none of whose weights is as a new one has it."""
    random = np.random.default_rng(0)
    network = new_network(design, 5)
    layers = [
        replace(layer, **{key: array + random.normal(0, 0.02, array.shape) for key, array in layer.arrays.items()})
        for layer in network.layers
    ]
    return replace(network, layers=tuple(layers))


@pytest.mark.parametrize(
    ("small", "large"),
    [
        (SMALL, Design(5, 32)),
        (SMALL, Design(3, 48)),
        (SMALL, Design(3, 32, groups=True)),
        (Design(3, 32, groups=True), Design(6, 80, (*OWN_PLANES, "liberties_6"), groups=True)),
    ],
)
def test_a_grown_network_gives_the_same_answers(small, large):
    before = shaken(small)
    after = grown(before, large, 1)
    planes, scalars = random_inputs(after, 7, 7)

    expected = direct_forward(before, planes, scalars)
    found = direct_forward(after, planes, scalars)

    assert after.weight_count == new_network(large).weight_count > before.weight_count
    for name in OUTPUTS:
        np.testing.assert_allclose(found[name], expected[name], atol=1e-5)


@pytest.mark.parametrize(
    ("network", "design"),
    [
        (new_network(SMALL), Design(2, 64)),
        (new_network(SMALL), Design(6, 16)),
        (new_network(SMALL), Design(3, 32, HISTORY_PLANES)),
        (new_network(Design(3, 32, groups=True)), SMALL),
        (parse_katago(KataGoWriter(8).content), Design(6, 96)),
    ],
)
def test_a_network_that_would_lose_something_is_refused(network, design):
    with pytest.raises(GoError, match="cannot grow into that shape"):
        grown(network, design, 0)
