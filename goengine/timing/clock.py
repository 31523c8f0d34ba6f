"""Time controls, and one player's clock. Nothing here reads the real time: callers say how long a move took."""

import math
from dataclasses import astuple, dataclass

from goengine.errors import GoError


@dataclass(frozen=True)
class TimeControl:
    """Main time, then either overtime or an increment. With `main` alone it is sudden death. Times are in seconds."""

    main: float
    period: float = 0.0  # of overtime; 0 if there is none
    stones: int = 1  # to be played in each period; more than one is Canadian overtime
    periods: int = 1  # that may run out before the game is lost; more than one is byo-yomi
    increment: float = 0.0  # Fischer's, added after each move
    cap: float = math.inf  # on the main time that increments can build up
    per_move: float = math.inf

    def __post_init__(self) -> None:
        if not all(value >= 0 for value in astuple(self)):
            raise GoError("a time control cannot be negative")
        if self.stones < 1 or self.periods < 1:
            raise GoError("overtime needs at least one stone and one period")

    @property
    def is_sudden_death(self) -> bool:
        return not (self.period or self.increment)


class Clock:
    """What one player has left. The overtime fields stay full until the main time is gone."""

    def __init__(self, control: TimeControl) -> None:
        self.control = control
        self.main = min(control.main, control.cap)
        self.periods = control.periods
        self.is_confirmed = False  # by the referee, since the last move
        self._start_period()

    def spend(self, seconds: float) -> None:
        """Charge a move. A clock that runs out goes on with the least it can have: only the referee ends games."""
        control = self.control
        overtime = seconds - self.main
        self.is_confirmed = False
        self.main = min(max(-overtime, 0.0) + control.increment, control.cap)
        if overtime <= 0 or not control.period:
            return
        self.period -= overtime
        self.stones -= 1
        if self.period < 0:
            lost = math.ceil(min(-self.period / control.period, self.periods))
            self.periods = max(self.periods - lost, 1)
        if self.period < 0 or not self.stones:
            self._start_period()

    def correct(self, seconds: float, count: int) -> None:
        """Take the referee's word. `count` is 0 in main time; in overtime it is the stones or the periods left."""
        control = self.control
        seconds = max(seconds, 0.0)
        self.is_confirmed = True
        self._start_period()
        if not control.period or (count <= 0 and (control.main or not seconds)):
            self.main = seconds
            self.periods = control.periods
        elif count <= 0:
            # There never was any main time, so this can only be what is left of the period.
            self.main = 0.0
            self.period = min(seconds, control.period)
        elif control.periods > 1:
            self.main = 0.0
            self.period = min(seconds, control.period)
            self.periods = count
        else:
            self.main = 0.0
            self.period = seconds
            self.stones = count

    def _start_period(self) -> None:
        self.period = self.control.period
        self.stones = self.control.stones
