import pytest

from tests.protocols.controller import InThread
from tests.support import katago_network


@pytest.fixture
def gtp():
    with InThread() as controller:
        yield controller


@pytest.fixture
def gtp_with_network():
    with InThread(network=str(katago_network("b6c96*.bin.gz")), preset="zero") as controller:
        yield controller


@pytest.fixture
def sgf(tmp_path):
    def write(text):
        path = tmp_path / "a game.sgf"
        path.write_text(text)
        return path

    return write
