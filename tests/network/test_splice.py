import pytest

from goengine import Engine
from goengine.errors import GoError
from goengine.network.archive import save_network
from goengine.network.design import HISTORY_PLANES, Design, new_network
from tests.network.models import KataGoWriter
from tests.support import random_game


@pytest.fixture
def files(tmp_path):
    save_network(new_network(Design(3, 16, HISTORY_PLANES[::-1], groups=True), 1), tmp_path / "history.npz")
    (tmp_path / "katago.bin").write_bytes(KataGoWriter(15).content)
    return {"history": tmp_path / "history.npz", "katago": tmp_path / "katago.bin", "builtin": "builtin"}


@pytest.mark.parametrize("names", [("builtin", "katago"), ("katago", "history"), ("history", "builtin")])
def test_the_policy_is_one_networks_and_the_values_are_the_others(files, names):
    *_, game = random_game(0, 7, 25, rules="japanese")
    policy, value = (files[name] for name in names)

    both, first, second = (
        Engine(network, value_network=other, precision="float32").evaluate(game)
        for network, other in ((policy, value), (policy, None), (value, None))
    )

    assert both.policy == pytest.approx(first.policy, abs=1e-4)
    assert both.ownership == pytest.approx(second.ownership, abs=1e-4)
    for name in ("win", "no_result", "score_lead", "score_stdev"):
        assert getattr(both, name) == pytest.approx(getattr(second, name), abs=1e-3)
    assert both.score_lead != pytest.approx(first.score_lead, abs=1e-3)


def test_a_preset_without_a_network_refuses_one():
    with pytest.raises(GoError, match="takes no network"):
        Engine(preset="rave", value_network="builtin")
