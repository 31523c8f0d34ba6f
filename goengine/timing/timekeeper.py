"""Both players' clocks and the user's limits, joined into what a search is allowed."""

import math
from typing import NamedTuple

from goengine.board.points import Colour
from goengine.timing.budget import LEAST_SECONDS, Budget, plan
from goengine.timing.clock import Clock, TimeControl
from goengine.timing.lag import LagMeter

DEFAULT_LAG = 0.1
DEFAULT_SECONDS = 3.0  # for a move with no clock and no other limit
CEILING_SECONDS = 120.0  # for a move on any clock, since a correspondence clock offers days
FALLBACK_SECONDS = 0.1  # kept in hand for a move without search, which competes with the compiler for the GIL
_PLANNED = 0.95  # A search aims this far short of a limit, since stopping takes time too.


class MoveLimits(NamedTuple):
    """A search ends at the first of these. None is no limit."""

    visits: int | None
    seconds: float | None
    deadline: float | None  # on the caller's clock; there is one only when the game can be lost on time
    budget: Budget | None = None  # for a `TimeManager`, which usually ends the search sooner


class Timekeeper:
    """Keeps its own count of each clock, and corrects it whenever the referee speaks."""

    def __init__(self, lag: float = DEFAULT_LAG, visits: int | None = None, seconds: float | None = None) -> None:
        self.lag = lag
        self.visits = visits
        self.seconds = seconds
        self._control: TimeControl | None = None
        self._untimed = False
        self._clocks: dict[Colour, Clock] = {}
        self._meters = {colour: LagMeter() for colour in Colour}

    def set_control(self, control: TimeControl | None) -> None:
        """Start the clocks afresh, or with None remove them. Servers repeat the settings, which changes nothing."""
        self._untimed = control is None
        if control and not (control.main or control.period or control.increment):
            # No game could be played on this. Clients send it when they have no clock, or will report it move by move.
            control = None
        if control != self._control or self._untimed:
            self._control = control
            self.new_game()

    def new_game(self) -> None:
        self._clocks = {colour: Clock(self._control) for colour in Colour} if self._control else {}
        self._meters = {colour: LagMeter(self._control.main if self._control else math.inf) for colour in Colour}

    def correct(self, colour: Colour, seconds: float, count: int) -> None:
        """Take the referee's report of a clock; see `Clock.correct`."""
        self._meters[colour].report(seconds)
        if self._control:
            self._clocks[colour].correct(seconds, count)
        elif not self._untimed:
            # With no settings to go by, the safe reading is that nothing follows what was reported.
            seconds = max(seconds, 0.0)
            self._clocks[colour] = Clock(TimeControl(0, seconds, count) if count > 0 else TimeControl(seconds))

    def limits(self, colour: Colour, area: int, stones: int, asked_at: float, now: float) -> MoveLimits:
        """Return the limits of a search that starts `now`, for a move whose clock has run since `asked_at`."""
        if colour not in self._clocks:
            return MoveLimits(self.visits, self.seconds or (None if self.visits else DEFAULT_SECONDS), None)
        clock = self._clocks[colour]
        # An overtime period must survive the worst lag, but sudden death only the sum of them all.
        lag = self._meters[colour].lag(self.lag) if clock.control.is_sudden_death else self.lag
        budget = plan(clock, area, stones, lag)
        seconds = min(self.seconds or CEILING_SECONDS, _PLANNED * budget.limit - (now - asked_at))
        seconds = max(seconds, LEAST_SECONDS)
        return MoveLimits(self.visits, seconds, asked_at + budget.limit, budget._replace(limit=seconds))

    def spend(self, colour: Colour, seconds: float) -> None:
        """Charge a move that took `seconds` here, and the lag that the referee will have seen on top."""
        if colour in self._clocks:
            self._clocks[colour].spend(seconds + self.lag)
            self._meters[colour].spend(seconds)
