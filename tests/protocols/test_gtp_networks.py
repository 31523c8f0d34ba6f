import pytest

from goengine.network.archive import save_network
from goengine.network.catalogue import BUILTIN
from goengine.network.design import Design, new_network
from goengine.protocols.gtp import networks
from goengine.protocols.gtp.networks import NetworkChoice
from tests.protocols.controller import InProcess, InThread


@pytest.fixture
def gtp(monkeypatch, tmp_path):
    """A session that wants the network "slow" on 9x9 when it has a second or no clock, and a damaged one on 7x7."""
    save_network(new_network(Design(1, 16), name="slow"), tmp_path / "slow.npz")
    (tmp_path / "damaged.npz").write_bytes(b"PK")

    def choose(seconds, visits, threads, width, height):
        by_size = {9: tmp_path / "slow.npz", 7: tmp_path / "damaged.npz"}
        return by_size.get(width, BUILTIN) if (seconds or 1) >= 1 else BUILTIN

    monkeypatch.setattr(networks, "choose_network", choose)
    with InThread(visits=2, preset="zero") as gtp:
        gtp.session.engine.warm_up()
        gtp.session._choice = NetworkChoice(BUILTIN)
        yield gtp


def is_slow(gtp):
    return gtp.session.engine.network_name == "slow"


def test_each_game_gets_the_network_for_its_board_and_keeps_the_settings(gtp):
    gtp.ok("kata-set-param puct 2 / boardsize 9 / genmove b")

    assert is_slow(gtp) and gtp.ok("kata-get-param puct") == "2.0"
    assert gtp.remarks[-1] == "goengine: using the network slow\n"
    gtp.ok("boardsize 5 / genmove b")
    assert not is_slow(gtp)


def test_a_short_clock_brings_the_built_in_network_for_the_rest_of_the_game(gtp):
    gtp.ok("boardsize 9 / genmove b / time_left w 5 0 / genmove w")
    gtp.ok("kgs-time_settings none / genmove b")

    assert not is_slow(gtp)
    gtp.ok("clear_board / genmove b")
    assert is_slow(gtp)


def test_a_network_that_cannot_be_loaded_costs_one_line(gtp):
    gtp.ok("boardsize 7 / genmove b / clear_board / genmove b")

    assert sum("keeping the network goengine-" in line for line in gtp.remarks) == 1


def test_the_command_line_takes_an_installed_network_and_names_it(data):
    save_network(new_network(Design(1, 16), name="stand-in"), data / "b10c128.bin.gz")

    with InProcess("gtp", "--threads", "1", "--visits", "2") as gtp:
        gtp.ok("genmove b / quit")
        assert "using the network stand-in" in gtp.outcome()[1]
