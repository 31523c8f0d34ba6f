import pytest

from goengine.network.archive import save_network
from goengine.records.writing import game_to_sgf
from tests.support import random_game
from tests.training.support import TEACHER

for module in ("torch", "threadpoolctl", "matplotlib"):
    pytest.importorskip(module, reason="the extra `train` is not installed")


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder with random 5x5 games, two of them bad, and a small network."""
    folder = tmp_path_factory.mktemp("inputs")
    games = [game_to_sgf([*random_game(seed, 5, 20, rules="chinese")][-1]).replace(b"\n", b"") for seed in range(120)]
    (folder / "games.sgfs").write_bytes(b"\n".join([*games, b"(;SZ[5];B[aa];W[aa])", b"(;SZ[5] not a game"]))
    save_network(TEACHER, folder / "teacher.npz")
    return folder
