"""What many tests share: diagrams, random games, and the peers and data that may be absent."""

import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from goengine.board.game import Game
from goengine.board.points import vertex_at

ROOT = Path(__file__).parents[1]
GOENGINE = [sys.executable, "-m", "goengine"]


def game_from_diagram(diagram, to_move="b", **settings):
    """Read rows of X, O and "."; row numbers and a line of column letters are ignored."""
    rows = [line.split() for line in diagram.strip().splitlines()]
    rows = [[cell for cell in row if not cell.isdigit()] for row in rows if row[0] != "A"]
    cells = {vertex_at(x, y): cell for y, row in enumerate(reversed(rows)) for x, cell in enumerate(row)}
    game = Game((len(rows[0]), len(rows)), **settings)
    game.set_up([v for v in cells if cells[v] == "X"], [v for v in cells if cells[v] == "O"], to_move=to_move)
    return game


def play_moves(game, moves):
    """Play moves written as "b D4, w pass", and return the game."""
    for move in moves.split(","):
        game.play(*move.split())
    return game


def random_game(seed, size, length, **settings):
    """Yield one game after each of `length` random legal moves."""
    rng = random.Random(seed)
    game = Game(size, **settings)
    vertices = game.vertices()
    for _ in range(length):
        rng.shuffle(vertices)
        legal = next((vertex for vertex in vertices if game.is_legal(game.to_move, vertex)), "pass")
        game.play(game.to_move, "pass" if rng.random() < 0.03 else legal)
        yield game


def shared(relative):
    """Return a path under the folder of outside test data beside the checkout, or skip."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"the outside test data ../shared/{relative} is absent")
    return path


def peer(name):
    """Return the path of another Go program, or skip."""
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"]))
    if not path:
        pytest.skip(f"{name} is not on PATH")
    return path


def katago_network(name):
    """Return a network that comes with conda-forge's KataGo, such as "b6c96*.bin.gz", or skip."""
    prefix = Path(peer("katago")).resolve().parents[1]
    found = [path for folder in ("etc", "var") for path in sorted((prefix / folder).rglob(f"*{name}"))]
    if not found:
        pytest.skip(f"no network {name} beside katago")
    return found[0]


def katrain_network():
    """Return the transformer that comes with KaTrain, or skip."""
    path = ROOT / ".peers" / "katrain" / "katrain" / "models" / "b10c384h6nbttflrs.bin.gz"
    if not path.exists():
        pytest.skip("katrain is not in .peers/katrain; .ci/run installs it")
    return path
