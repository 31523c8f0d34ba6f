"""An engine that is kept running from game to game."""

import json
from contextlib import suppress

from goengine.arena.client import EngineFailure, GtpClient, Refusal, excerpt
from goengine.arena.engine_files import EngineFiles
from goengine.arena.settings import MatchSettings

PATIENCE_SECONDS = 120  # Starting and scoring get at least this long, however short the limit on a move is.


class GtpPlayer:
    """`new_game` starts the engine if need be, and must come before the other methods."""

    def __init__(self, label: str, command: str, settings: MatchSettings, files: EngineFiles) -> None:
        self.label = self.name = label
        self._command = command
        self._settings = settings
        self._files = files
        self._client: GtpClient | None = None
        self._known: set[str] = set()

    def new_game(self) -> None:
        """Leave the engine with an empty board. Raise GoError if even a fresh one cannot get that far."""
        if self._client:
            with suppress(EngineFailure):
                return self._set_up()
        command = self._files.localise(self._command)
        self._client = GtpClient(command, max(self._settings.move_timeout, PATIENCE_SECONDS), self.label)
        self._known = set(self.ask("list_commands").split())
        self.name = excerpt(f"{self.ask('name')} {self.ask('version')}")
        self._set_up()

    def knows(self, command: str) -> bool:
        return command in self._known

    def send(self, command: str, timeout: float | None = None) -> str:
        assert self._client
        return self._client.send(command, timeout)

    def ask(self, command: str, timeout: float | None = None) -> str:
        """Like `send`, but a refusal is an empty answer."""
        try:
            return self.send(command, timeout)
        except Refusal:
            return ""

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _set_up(self) -> None:
        settings = self._settings
        self.send(f"boardsize {settings.size}")
        self.send("clear_board")
        if settings.rules and self.knows("kata-set-rules"):
            self.send(f"kata-set-rules {json.dumps(settings.rules.to_json(), separators=(',', ':'))}")
        self.send(f"komi {settings.komi:g}")
        if settings.time:
            self.send(settings.time.command)
