"""All that one conversation with a controller remembers."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from goengine import __version__
from goengine.board.rules import DEFAULT_KOMI, Rules
from goengine.engine.level import FULL_STRENGTH
from goengine.engine.player import Player
from goengine.errors import GoError
from goengine.protocols.gtp.journal import Journal, Manners
from goengine.protocols.gtp.networks import NetworkChoice
from goengine.protocols.gtp.screen import FrameWriter
from goengine.protocols.gtp.streams import Input, InputLine
from goengine.protocols.pipes import Output
from goengine.protocols.startup import Startup
from goengine.timing.timekeeper import FALLBACK_SECONDS, MoveLimits, Timekeeper

if TYPE_CHECKING:
    from goengine.board.game import Game
    from goengine.engine.engine import Engine

_READY = "GTP ready\n"  # LizGoban sends nothing until it has read these words on standard error.


class Session:
    """Creating one starts the engine. `engine` and `game` wait for it; nothing else does."""

    def __init__(
        self,
        source: Input,
        output: Output,
        screen: FrameWriter,
        new_engine: "Callable[..., Engine]",
        timekeeper: Timekeeper,
        rules: Rules | None = None,
        name: str | None = None,
        version: str | None = None,
        ponders: bool = False,
        remarks: Output | None = None,
        manners: Manners | None = None,
        notice: Callable[[], str] | None = None,
        size: int | None = None,
        komi: float | None = None,
        choice: NetworkChoice | None = None,
    ) -> None:
        """`remarks` is standard error. `notice` gives what the user must be told once the engine has loaded.

        `size` and `komi` are those of the first game. With a `choice`, the network may change between games.
        """
        self.input = source
        self.output = output
        self.screen = screen
        self.timekeeper = timekeeper
        self.rules = rules  # as the user or the controller stated them; they outlive a game, and a record's do not
        self.name = name or "goengine"
        self.version = version or __version__
        self.remarks = remarks or Output(len)
        self.journal = Journal(manners or Manners(), self.name, output, self.remarks)
        self.notice = notice
        self.ponders = ponders
        self.draws_live = False
        self.visit_limits = {"maxVisits": timekeeper.visits or 0, "maxPlayouts": 0}  # 0 is none; the lower one holds
        self._choice = choice
        self.startup = Startup(new_engine, on_loaded=self._announce)
        self.has_quit = False
        self.player = Player(partial(self._first_game, size or 19, komi), timekeeper, self._engine_for)

        # The command that is running.
        self.line = InputLine(b"", 0, 0.0)
        self.id = ""
        self.is_streaming = False

        self._new_engine = new_engine
        self._overrides: dict[str, Any] = {}

    @property
    def engine(self) -> "Engine":
        return self.startup.engine()

    def change_setting(self, name: str, value: float) -> None:
        self.engine.change_settings({name: value})
        self._overrides["settings"] = self.engine.settings

    def change_level(self, name: str) -> None:
        self.engine.level = name
        self._overrides["level"] = name

    def replace_engine(self, **overrides: Any) -> None:
        """Change arguments of `Engine`. If they are refused, the old engine stays."""
        self.startup.engine()
        self.startup.replace(self._new_engine(**self._overrides | overrides))
        self._overrides |= overrides

    def _engine_for(self, limits: MoveLimits) -> "Engine | None":
        """Return the engine for a move, unless the clock cannot wait for it to load."""
        if limits.deadline and not self.startup.loads_within(limits.deadline - FALLBACK_SECONDS - time.monotonic()):
            return None
        if self.engine.level != FULL_STRENGTH:  # A level has its own network.
            return self.engine
        usual = limits.budget and min(limits.budget.share + limits.budget.income, limits.budget.limit)
        self._suit_network(usual or limits.seconds, limits.visits, wait=limits.deadline is None)
        return self.engine

    def _suit_network(self, seconds: float | None, visits: int | None, wait: bool) -> None:
        """Under `--network auto`, change to the network for these limits: with `wait` now, else once it is ready."""
        if not self._choice:
            return
        old = self.engine
        self._choice.consider(self.game, seconds, visits, old.threads, partial(self._new_engine, **self._overrides))
        try:
            engine = self._choice.take_engine(wait)
        except GoError as error:
            self.remarks.send(f"goengine: keeping the network {old.network_name}: {error}\n")
            return
        if engine:
            engine.change_settings(old.settings)
            self._overrides["network"] = self._choice.path
            self.startup.replace(engine)
            self._name_network(engine)

    def _announce(self, engine: "Engine") -> None:
        self._name_network(engine)
        self.remarks.send(_READY)

    def _name_network(self, engine: "Engine") -> None:
        if self._choice:
            self.remarks.send(f"goengine: using the network {engine.network_name}\n")

    def _first_game(self, size: int, komi: float | None) -> "Game":
        self.startup.wait_for_board()
        from goengine.board.game import Game

        return Game(size, DEFAULT_KOMI if komi is None else komi, self.rules)

    @property
    def game(self) -> "Game":
        return self.player.game

    @game.setter
    def game(self, game: "Game") -> None:
        self.player.game = game

    def empty_game(self, width: int, height: int) -> "Game":
        """Return a game with the current komi, without starting it."""
        komi = self.game.komi
        from goengine.board.game import Game

        return Game((width, height), komi, self.rules)

    def start(self, game: "Game") -> None:
        self.player.start(game)
        self.journal.leave_game()
        if self._choice:
            self._choice.new_game()

    def stop_pondering(self) -> None:
        self.player.awaited = None

    def begin_stream(self) -> None:
        """Succeed now. The handler then sends whole lines, and the response ends when it returns."""
        self.is_streaming = True
        self.output.send(f"={self.id}\n")
