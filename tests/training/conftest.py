import pytest

from goengine.network.archive import save_network
from goengine.records.writing import game_to_sgf
from goengine.training.recipe import DistillRecipe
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


@pytest.fixture
def recipe(inputs, tmp_path):
    return DistillRecipe(
        **{"run": tmp_path / "run", "games": (inputs,), "teacher": str(inputs / "teacher.npz"), "minutes": 60},
        **{"blocks": 1, "channels": 16, "start": None, "sizes": (5,), "max_games": 1000, "batch": 16},
        **{"reuse": 5, "window": 1000, "validation": 40, "seed": 0, "threads": 1, "device": "cpu"},
    )
