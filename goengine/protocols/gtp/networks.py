"""`--network auto` in a session: changing to the network that suits the board and the clock."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from goengine.network.catalogue import BUILTIN
from goengine.network.choice import choose_network

if TYPE_CHECKING:
    from goengine.board.game import Game
    from goengine.engine.engine import Engine


class NetworkChoice:
    """The choice is made again at a game's first move, and later only if the clock leaves time for no other than the
    built-in network. On a clock, the old engine plays on until the new one is ready."""

    def __init__(self, first: Path) -> None:
        self.path = first  # of the engine in use
        self._is_new_game = True
        self._coming: tuple[Path, Future[None], list[Engine]] | None = None
        self._failed: set[Path] = set()

    def new_game(self) -> None:
        self._is_new_game = True

    def consider(
        self, game: "Game", seconds: float | None, visits: int | None, threads: int, new_engine: "Callable[..., Engine]"
    ) -> None:
        """Start loading another network, if one is better for a move with these limits."""
        from goengine.jit.background import in_background

        wanted = choose_network(seconds, visits, threads, game.width, game.height)
        may_change = self._is_new_game or wanted == BUILTIN
        self._is_new_game = False
        if self._coming and self._coming[0] == wanted:
            return
        if may_change:
            self._coming = None
        if may_change and wanted != self.path and wanted not in self._failed:
            made: list[Engine] = []
            board = game.copy()

            def load() -> None:
                made.append(new_engine(network=wanted))
                made[0].warm_up(game=board)

            self._coming = wanted, in_background(load), made

    def take_engine(self, wait: bool) -> "Engine | None":
        """Return the new engine once it is ready. Raise what loading it raised, once."""
        if not self._coming or not (wait or self._coming[1].done()):
            return None
        path, loading, made = self._coming
        self._coming = None
        if error := loading.exception():
            self._failed.add(path)
            raise error
        self.path = path
        return made[0]
