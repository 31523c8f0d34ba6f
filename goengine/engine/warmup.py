"""Compiling ahead, so that no game waits for it."""

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.scoring import count
from goengine.engine.judge import judge
from goengine.features.inspect import read_ladder, vital_points
from goengine.network.design import Design, new_network
from goengine.playout.policies import untrained_policies
from goengine.search.needs import WITH_NETWORK, WITH_ROLLOUTS
from goengine.search.presets import new_search
from goengine.search.search import Limits, Search
from goengine.search.settings import PRESETS


def _small_search(preset: str, device: str) -> Search:
    # The search's kernels depend on neither the weights nor the board, so the smallest of each will do.
    network = new_network(Design(blocks=0, channels=16)) if preset in WITH_NETWORK else None
    policies = untrained_policies() if preset in WITH_ROLLOUTS else None
    return new_search(network, policies, PRESETS[preset], 1, 0, 0, device)


def compile_preset(preset: str, device: str = "cpu") -> None:
    """Compile, or load from the cache, every kernel that choosing a move needs, but for those of a network's trunk."""
    game = Game(3)
    game.play(game.to_move, "A1")  # first, so that games soon leave the uncompiled board behind
    search = _small_search(preset, device)
    search.prepare(game.position())
    for _ in range(2):
        game.play(game.to_move, search.run(game, game.to_move, Limits(visits=200)).best.vertex)
    count(game)


def compile_everything() -> None:
    game = Game(3)
    game.play(Colour.BLACK, "A1")
    for preset in PRESETS:
        compile_preset(preset)
    judge(game)
    read_ladder(game, "A1")
    vital_points(game)
