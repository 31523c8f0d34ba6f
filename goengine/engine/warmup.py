"""Compiling ahead, so that no game waits for it."""

from concurrent.futures import wait
from contextlib import closing, suppress
from functools import partial

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.scoring import count
from goengine.engine.judge import judge
from goengine.errors import GoError
from goengine.features.inspect import read_ladder, vital_points
from goengine.jit.background import in_background
from goengine.jobs.processes import ProcessPool
from goengine.network.catalogue import find_network
from goengine.network.design import Design, new_network
from goengine.network.loading import load_network
from goengine.network.precision import possible_formats
from goengine.network.program import build_program
from goengine.playout.policies import untrained_policies
from goengine.search.needs import WITH_NETWORK, WITH_ROLLOUTS
from goengine.search.presets import new_search
from goengine.search.search import Limits, Search
from goengine.search.settings import PRESETS

_WARM_SECONDS = 3  # Loading every kernel from the cache takes less than this.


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


def _compile_network(name: str, precision: str) -> None:
    network = load_network(find_network(name))
    for form in possible_formats(network, precision):
        build_program(network, 2, 2, form)


def compile_on_two_cores(preset: str, network: str, precision: str) -> None:
    """Compile the search and, if that is slow, meanwhile have another process put a network's kernels in the cache."""
    search = in_background(partial(compile_preset, preset))
    if wait([search], _WARM_SECONDS).not_done:
        with closing(ProcessPool(1)) as executor, suppress(GoError):  # What it fails to compile is compiled later.
            list(executor.run([partial(_compile_network, network, precision)]))
    search.result()


def compile_everything() -> None:
    game = Game(3)
    game.play(Colour.BLACK, "A1")
    for preset in PRESETS:
        compile_preset(preset)
    judge(game)
    read_ladder(game, "A1")
    vital_points(game)
