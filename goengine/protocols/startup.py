"""Importing, loading and compiling the engine, while the main thread answers the commands that do not need it."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from goengine.engine.engine import Engine


class StartupFailed(Exception):
    """There will be no engine, so the session must end. The reason is the `__cause__`."""


class Startup:
    """The main thread imports nothing heavy before `engine()` returns, so the two cannot deadlock on imports."""

    def __init__(self, new_engine: "Callable[[], Engine]") -> None:
        self._error: Exception | None = None
        self._loaded, self._can_play = threading.Event(), threading.Event()
        threading.Thread(target=self._run, args=(new_engine,), name="startup", daemon=True).start()

    def check(self, wait: bool = False) -> None:
        """Raise StartupFailed if the engine could not be loaded. With `wait`, first let it try."""
        if wait:
            self._loaded.wait()
        if self._error:
            raise StartupFailed from self._error

    def engine(self) -> "Engine":
        """Wait until moves can be played. The search may still be compiling."""
        self._can_play.wait()
        self.check()
        return self._engine

    def _run(self, new_engine: "Callable[[], Engine]") -> None:
        try:
            self._engine = new_engine()
            self._loaded.set()
            _compile_board()
        except Exception as error:
            self._error = error
            return
        finally:
            self._loaded.set()
            self._can_play.set()
        self._engine.warm_up()


def _compile_board() -> None:
    """numba compiles one kernel at a time, so a `play` that had to compile its own would queue behind the search's."""
    from goengine.board.game import Game

    game = Game(9)
    game.place_handicap(["C3", "G7"])
    game.play("white", "E5")
    game.undo()
