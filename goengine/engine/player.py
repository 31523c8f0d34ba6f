"""The engine's side of a game in play: the game, the clocks, the move that it has chosen and the reply that it awaits.

GTP and the terminal both play through this. It imports nothing slow, so that GTP can answer while the engine loads.
"""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from goengine.board.points import Colour
from goengine.engine.decision import Decision
from goengine.timing.timekeeper import MoveLimits, Timekeeper

if TYPE_CHECKING:
    from goengine.board.game import Game, Move, Setup
    from goengine.engine.engine import Engine


class Turn(NamedTuple):
    """A move that the engine chose."""

    history: "tuple[Move | Setup, ...]"  # before it
    colour: Colour
    decision: Decision
    seconds: float


class Player:
    def __init__(
        self,
        first_game: "Callable[[], Game]",
        timekeeper: Timekeeper,
        engine_for: "Callable[[MoveLimits], Engine | None]",
    ) -> None:
        """`engine_for` gives the engine for a move with some limits, or None if it would not be loaded in time."""
        self.timekeeper = timekeeper
        self.awaited: tuple[Move | Setup, ...] | None = None  # the game up to its move, while a reply is expected
        self._first_game = first_game
        self._engine_for = engine_for
        self._game: Game | None = None
        self._proposal: Turn | None = None  # a move that it has chosen, until a move is played
        self._moved_at = -math.inf  # when its last move was ready

    @property
    def game(self) -> "Game":
        self._game = self._game or self._first_game()
        return self._game

    @game.setter
    def game(self, game: "Game") -> None:
        self._game = game

    def start(self, game: "Game") -> None:
        self._game = game
        self.timekeeper.new_game()
        self.awaited = None

    def choose(self, colour: Colour, asked_at: float, **options: Any) -> Turn:
        """Choose a move within the clock's limits, and change nothing. `options` go to `Engine.choose_move`.

        The clock starts at `asked_at`, by time.monotonic(), or when the last move was ready if that was later.
        """
        game = self.game
        asked_at = max(asked_at, self._moved_at)
        stones = sum(len(game.stones(each)) for each in Colour)

        def limits() -> MoveLimits:
            return self.timekeeper.limits(colour, game.width * game.height, stones, asked_at, time.monotonic())

        if engine := self._engine_for(limits()):
            decision = engine.choose_move(game, colour, **limits()._asdict() | options)
        else:
            from goengine.engine.fallback import fallback_decision

            decision = fallback_decision(game, colour, options.get("avoid", ()))
        self._moved_at = time.monotonic()
        return Turn(game.history, colour, decision, self._moved_at - asked_at)

    def propose(self, turn: Turn | None) -> None:
        """Charge a move to the clock, and expect it to be played. None withdraws the last proposal."""
        self.awaited = None
        self._proposal = turn
        if turn:
            self.timekeeper.spend(turn.colour, turn.seconds)

    def confirm(self) -> Turn | None:
        """Return the proposal and await the reply to it, if it is the move that has just been played."""
        turn = self._proposal
        self._proposal = None
        if not turn or self.game.history != (*turn.history, (turn.colour, turn.decision.vertex)):
            return None
        if self.game.passes < 2:
            self.awaited = self.game.history
        return turn

    def ponder(self, engine: "Engine", should_stop: Callable[[], bool]) -> None:
        """If a reply is awaited, think until `should_stop`, or until the engine has thought enough."""
        if self.awaited == self.game.history:
            engine.ponder(self.game, should_stop, self.timekeeper.visits)
            if should_stop():
                return
        self.awaited = None
