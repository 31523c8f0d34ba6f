"""Compiling, and laying a network out for a board, on another thread: no clock has to wait for either."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from goengine.board.game import Game
from goengine.jit.background import in_background
from goengine.search.ensemble import Ensemble
from goengine.search.search import Search
from goengine.timing.timekeeper import FALLBACK_SECONDS

_QUICK_SECONDS = 0.03  # Getting ready, and one visit, are each worth this long even with no time left.


class Stopped(Exception):
    """The search was told to stop before it could start."""


class Readiness:
    """A preparation that fails raises its error once, and is tried again at the next call."""

    def __init__(self, search: Search | Ensemble, compile_search: Callable[[], None]) -> None:
        self._search = search
        self._compile = compile_search
        self._is_compiled = False
        self._lock = threading.Lock()
        self._job: Future[None] | None = None
        self._size = (0, 0)  # of the board that is ready

    def start(self, game: Game) -> Future[None]:
        """Return the preparation in progress, or else start one for a game's board. Any thread may call this."""
        with self._lock:
            self._job = self._job or in_background(partial(self._prepare, game.copy()))
            return self._job

    def _prepare(self, game: Game) -> None:
        self._size = (0, 0)
        if not self._is_compiled:
            self._compile()
        self._search.prepare(game.position())
        self._is_compiled = True
        self._size = game.width, game.height

    def wait(self, game: Game, deadline: float = math.inf, should_stop: Callable[[], bool] | None = None) -> None:
        """Return when a game can be searched. Raise Stopped if that would leave no time for a visit."""
        quick = max(deadline - _QUICK_SECONDS, time.monotonic() + _QUICK_SECONDS)
        until = quick if self._is_compiled else deadline - FALLBACK_SECONDS
        while self._job or self._size != (game.width, game.height):
            job = self.start(game)
            while wait([job], 0.01).not_done:
                if time.monotonic() > until or (should_stop and should_stop()):
                    raise Stopped
            self._job = None
            job.result()
        if time.monotonic() + self._search.evaluation_seconds > quick + _QUICK_SECONDS:
            self.start(game)  # This measures again, in case the machine was only busy.
            raise Stopped
