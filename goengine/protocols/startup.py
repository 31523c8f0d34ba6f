"""Importing, loading and compiling the engine, while the main thread answers the commands that do not need it."""

import importlib
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from goengine.engine.engine import Engine


class StartupFailed(Exception):
    """There will be no engine, so the session must end. The reason is the `__cause__`."""


class Startup:
    """The main thread imports nothing heavy before it has waited here, so the two cannot deadlock on imports."""

    def __init__(
        self, new_engine: "Callable[[], Engine]", on_loaded: "Callable[[Engine], None]" = lambda engine: None
    ) -> None:
        self._on_loaded = on_loaded
        self._error: Exception | None = None
        self._imported = threading.Event()
        self._loaded = threading.Event()
        threading.Thread(target=self._import, args=(new_engine,), name="startup", daemon=True).start()

    def check(self, wait: bool = False) -> None:
        """Raise StartupFailed if the engine could not be loaded. With `wait`, first let it try."""
        if wait:
            self._loaded.wait()
        if self._error:
            raise StartupFailed from self._error

    def wait_for_board(self) -> None:
        """Wait until a game can be kept. The network may still be loading."""
        self._imported.wait()
        self.check()

    def loads_within(self, seconds: float) -> bool:
        return self._loaded.wait(seconds)

    def engine(self) -> "Engine":
        """Wait for the engine. Its search may still be compiling."""
        self.check(wait=True)
        return self._engine

    def replace(self, engine: "Engine") -> None:
        """Let go of the old engine, and so of its memory."""
        self._engine = engine

    def _import(self, new_engine: "Callable[[], Engine]") -> None:
        try:
            from goengine.jit.background import in_background

            importlib.import_module("goengine.engine.engine")
            in_background(partial(self._load, new_engine))
        except Exception as error:
            self._error = error
            self._loaded.set()
        self._imported.set()

    def _load(self, new_engine: "Callable[[], Engine]") -> None:
        try:
            self._engine = new_engine()
            self._engine.warm_up(wait=False)
            self._on_loaded(self._engine)
        except Exception as error:
            self._error = error
        self._loaded.set()
