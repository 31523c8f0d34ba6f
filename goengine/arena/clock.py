"""The clock that a match keeps for each player."""

import re
from dataclasses import dataclass

from goengine.errors import GoError

_FORMAT = re.compile(r"(\d{1,7})(?:\+(\d{1,7})/(\d{1,3}))?", re.ASCII)


@dataclass(frozen=True)
class TimeControl:
    """GTP's time settings: main time, and then, unless it is sudden death, `stones` in each `period`."""

    main: int
    period: int = 0
    stones: int = 0

    @classmethod
    def parse(cls, text: str) -> "TimeControl":
        if found := _FORMAT.fullmatch(text):
            main, period, stones = map(int, found.groups("0"))
            if (period and stones) if found[2] else main:
                return cls(main, period, stones)
        raise GoError(f"{text!r} is not a time control; give whole seconds as MAIN or MAIN+PERIOD/STONES")

    def __str__(self) -> str:
        return f"{self.main}+{self.period}/{self.stones}" if self.stones else str(self.main)


class Clock:
    """`seconds` and `stones` are as `time_left` has them: no stones means main time."""

    def __init__(self, control: TimeControl) -> None:
        self._control = control
        self.seconds, self.stones = float(control.main), 0
        if not control.main:
            self._start_period()

    @property
    def available(self) -> float:
        """The longest that the next move may take."""
        return self.seconds if self.stones else self.seconds + self._control.period

    def spend(self, seconds: float) -> None:
        """Record a move that was made in time."""
        if not self.stones and self._control.stones and seconds >= self.seconds:
            seconds -= self.seconds
            self._start_period()
        self.seconds = max(self.seconds - seconds, 0)
        if self.stones == 1:
            self._start_period()
        elif self.stones:
            self.stones -= 1

    def _start_period(self) -> None:
        self.seconds, self.stones = float(self._control.period), self._control.stones
