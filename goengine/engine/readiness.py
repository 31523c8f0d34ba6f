"""Compiling, and laying a network out for a board, on other threads: no clock has to wait for either."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from goengine.board.game import Game
from goengine.engine.warmup import compile_preset
from goengine.jit.background import in_background
from goengine.search.ensemble import Ensemble
from goengine.search.search import Search
from goengine.timing.timekeeper import FALLBACK_SECONDS

_QUICK_SECONDS = 0.03  # Getting ready, and one visit, are each worth this long even with no time left.


class Stopped(Exception):
    """The search was told to stop before it could start."""


def _wait_for(job: Future[None], until: float, should_stop: Callable[[], bool] | None) -> None:
    while wait([job], 0.01).not_done:
        if time.monotonic() > until or (should_stop and should_stop()):
            raise Stopped
    job.result()


class Readiness:
    def __init__(self, search: Search | Ensemble, preset: str, device: str) -> None:
        self._search, self._compile, self._lock = search, partial(compile_preset, preset, device), threading.Lock()
        self._compiled: Future[None] | None = None
        self._prepared: Future[None] | None = None
        self._size = (0, 0)

    def compile(self, game: Game | None = None) -> Future[None]:
        """Start compiling and then preparing for a board, unless that has been done. Any thread may call this."""
        with self._lock:
            self._compiled = self._compiled or in_background(partial(self._start, game and game.copy()))
            return self._compiled

    def _start(self, game: Game | None) -> None:
        self._compile()
        game = game or Game()
        self._search.prepare(game.position())  # The network's own kernels are compiled here.
        self._size = game.width, game.height

    def wait(self, game: Game, deadline: float = math.inf, should_stop: Callable[[], bool] | None = None) -> None:
        """Return when a game can be searched. Raise Stopped if that would leave no time for a visit."""
        _wait_for(self.compile(game), deadline - FALLBACK_SECONDS, should_stop)
        until = max(deadline - _QUICK_SECONDS, time.monotonic() + _QUICK_SECONDS)
        if self._prepared:
            _wait_for(self._prepared, until, should_stop)
        if self._size != (game.width, game.height):
            _wait_for(self._prepare(game), until, should_stop)
        if time.monotonic() + self._search.evaluation_seconds > until + _QUICK_SECONDS:
            self._prepare(game)  # This measures again, in case the machine was only busy.
            raise Stopped

    def _prepare(self, game: Game) -> Future[None]:
        self._size = game.width, game.height
        self._prepared = in_background(partial(self._search.prepare, game.position()))
        return self._prepared
