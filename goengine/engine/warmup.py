"""Compiling ahead, so that no game waits for it.

On a first start, other processes meanwhile compile pieces that this one will need later, and leave them in the cache.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.scoring import count
from goengine.engine.judge import compile_judge
from goengine.features.inspect import read_ladder, vital_points
from goengine.jit import cache
from goengine.jit.formats import Format
from goengine.network.design import Design, new_network
from goengine.network.inference import encode_positions
from goengine.network.layers import Network
from goengine.network.precision import possible_formats
from goengine.network.program import build_program
from goengine.playout.policies import untrained_policies
from goengine.search.backup import recompute_all
from goengine.search.factory import new_search
from goengine.search.presets import PRESETS
from goengine.search.pruning import keep_subtree, nodes_under
from goengine.search.report import summarise
from goengine.search.search import Limits
from goengine.search.settings import Settings
from goengine.search.tree import TreeShape, new_tree
from goengine.solver.solver import Solver

_PACKAGE = Path(__file__).parents[1]
_TINY = Design(blocks=0, channels=16)  # The search's kernels depend on neither the weights nor the board.


def _compile_search(preset: str, device: str = "cpu", precision: str = "auto") -> None:
    network = new_network(_TINY) if PRESETS[preset].uses_network else None
    policies = untrained_policies() if PRESETS[preset].uses_rollouts else None
    search = new_search(network, policies, PRESETS[preset].settings, 1, 0, 0, device, precision)
    game = Game(3)
    search.prepare(game.position())
    for _ in range(2):
        game.play(game.to_move, search.run(game, game.to_move, Limits(visits=20)).best.vertex)
    count(game)


def _compile_tree() -> None:
    """Compile what reads and prunes a tree."""
    tree = new_tree(0, TreeShape(1), 1)
    tree.header.root = Game(3).position()
    tree.header.node_count = tree.nodes[0]["edge_count"] = tree.nodes[0]["to_move"] = 1
    recompute_all(tree, nodes_under(tree, 0))
    summarise(tree, Settings(), False)
    keep_subtree(tree, 0)


def _compile_judge() -> None:
    game = Game(3)
    game.play(Colour.BLACK, "A1")
    compile_judge()
    read_ladder(game, "A1")
    vital_points(game)


def _compile_convolutions(form: Format) -> None:
    build_program(new_network(Design(blocks=1, channels=16)), 2, 2, form)


_PIECES: dict[str, Callable[[], object]] = {
    "encoder": lambda: encode_positions(new_network(_TINY), [Game(3).position()]),
    "tree": _compile_tree,
    "judge": _compile_judge,
    "solver": lambda: Solver(new_network(_TINY), 1, 0, 0).prepare(),
    **{form.value: partial(_compile_convolutions, form) for form in Format},
    **{preset: partial(_compile_search, preset) for preset in PRESETS},
}


@contextmanager
def _helped(pieces: Sequence[str], cores: int) -> Iterator[bool]:
    """Deal pieces out to other processes, unless this source has been through that before. Yield whether it has not."""
    done = cache.cache_path("compiled", pieces, cache.source_digest(_PACKAGE))
    is_first = cache.read(done) is None
    count = min(cores - 1, len(pieces)) if is_first else 0
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    helpers = []
    with suppress(OSError):  # What a helper does not compile is compiled here.
        for index in range(count):
            command = [sys.executable, "-P", "-m", __name__, *pieces[index::count]]
            quiet = subprocess.DEVNULL
            helpers.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=environment)
            )
    try:
        yield is_first
    finally:
        for helper in helpers:
            helper.communicate()
    if is_first:
        cache.write(done, b"")


def compile_preset(
    preset: str, device: str = "cpu", network: Network | None = None, precision: str = "auto", cores: int = 1
) -> None:
    """Compile, or load from the cache, every kernel that choosing a move needs."""
    forms = possible_formats(network, precision) if network and device == "cpu" else []
    pieces = [*["encoder"] * bool(network), "tree", *(form.value for form in forms[1:])]
    with _helped(pieces, cores) as is_first:
        Game(3).play(Colour.BLACK, "A1")  # first, so that games soon leave the uncompiled board behind
        if network and is_first:
            for form in forms:
                build_program(network, 2, 2, form)
        _compile_search(preset, device, forms[0].value if forms else "auto")


def compile_everything(cores: int = 1) -> None:
    with _helped(["judge", "rave", "uct"], cores):
        for piece in (*PRESETS, "judge", "solver"):
            _PIECES[piece]()


def _help(pieces: Sequence[str]) -> None:
    for piece in pieces:
        _PIECES[piece]()


if __name__ == "__main__":
    threading.Thread(target=_help, args=[sys.argv[1:]], daemon=True).start()
    sys.stdin.read()  # It ends when the process that wanted help has finished, or has gone.
    os._exit(0)
