"""Compiling ahead, so that no game waits for it."""

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.scoring import count
from goengine.features.inspect import read_ladder, vital_points
from goengine.network.design import Design, new_network
from goengine.search.by_network import NetworkEvaluator
from goengine.search.by_playouts import PlayoutEvaluator
from goengine.search.evaluator import Evaluator
from goengine.search.search import Limits, Search
from goengine.search.settings import PRESETS


def _small_evaluator(preset: str) -> Evaluator:
    # Kernels depend on neither the network nor the board, so the smallest of each will do.
    return NetworkEvaluator(new_network(Design(blocks=1, channels=16)), 0) if preset == "zero" else PlayoutEvaluator()


def compile_preset(preset: str) -> None:
    """Compile, or load from the cache, every kernel that choosing a move needs."""
    game, search = Game(3), Search(_small_evaluator(preset), PRESETS[preset], 1, 0, 0)
    game.play(game.to_move, "A1")  # first, so that games soon leave the uncompiled board behind
    search.evaluator.prepare(game.position())
    for _ in range(2):
        game.play(game.to_move, search.run(game, game.to_move, Limits(visits=50)).best.vertex)
    count(game)


def compile_everything() -> None:
    game = Game(3)
    game.play(Colour.BLACK, "A1")
    for preset in PRESETS:
        compile_preset(preset)
        _small_evaluator(preset).ownership(game.position())
    read_ladder(game, "A1")
    vital_points(game)
