"""The clock that a match keeps for each player. It shares no code with the engine's own, which it is there to check."""

import math
import re
from dataclasses import dataclass

from goengine.errors import GoError

_SECONDS = r"(\d{1,7}(?:\.\d{1,3})?)"
_FORMAT = re.compile(rf"{_SECONDS}(?:\+{_SECONDS}(?:([/x])(\d{{1,3}}))?)?", re.ASCII)


def _text(seconds: float) -> str:
    return f"{seconds:.3f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class MatchTime:
    """Main time, then `stones` in each `period` (Canadian), or a count of `periods` (byo-yomi), or an `increment`."""

    main: float
    period: float = 0
    stones: int = 0
    periods: int = 0
    increment: float = 0

    @classmethod
    def parse(cls, text: str) -> "MatchTime":
        if found := _FORMAT.fullmatch(text):
            main = float(found[1])
            extra = float(found[2] or 0)
            count = int(found[4] or 0)
            if extra and count:
                return cls(main, extra, stones=count) if found[3] == "/" else cls(main, extra, periods=count)
            if main and not found[3] and (extra or not found[2]):
                return cls(main, increment=extra)
        raise GoError(
            f"{text!r} is not a time control; give seconds as MAIN, MAIN+INCREMENT, MAIN+PERIOD/STONES "
            "or MAIN+PERIODxCOUNT"
        )

    def __str__(self) -> str:
        extra = f"+{_text(self.period or self.increment)}" if self.period or self.increment else ""
        count = f"/{self.stones}" if self.stones else f"x{self.periods}" if self.periods else ""
        return _text(self.main) + extra + count

    @property
    def command(self) -> str:
        """The GTP command that tells an engine of it."""
        if self.increment:
            return f"kata-time_settings fischer {_text(self.main)} {_text(self.increment)}"
        if self.periods:
            return f"kgs-time_settings byoyomi {_text(self.main)} {_text(self.period)} {self.periods}"
        return f"time_settings {_text(self.main)} {_text(self.period)} {self.stones}"


class RefereeClock:
    """`seconds` and `count` are as `time_left` has them: the stones or the periods left, or 0 in main time."""

    def __init__(self, control: MatchTime) -> None:
        self._control = control
        self.seconds = float(control.main)
        self.count = 0
        if not control.main:
            self._start_overtime()

    @property
    def available(self) -> float:
        """The longest that the next move may take."""
        control = self._control
        if control.periods:
            return self.seconds + control.period * (self.count - 1 if self.count else control.periods)
        return self.seconds if self.count else self.seconds + control.period

    @property
    def report(self) -> str:
        """The last two arguments of `time_left`. GTP rounds down to whole seconds, unless the clock has fractions."""
        control = self._control
        unit = 0.001 if any(seconds % 1 for seconds in (control.main, control.period, control.increment)) else 1
        return f"{_text(math.floor(self.seconds / unit + 1e-6) * unit)} {self.count}"

    def spend(self, seconds: float) -> None:
        """Record a move that was made in time."""
        control = self._control
        if not self.count and control.period and seconds >= self.seconds:
            seconds -= self.seconds
            self._start_overtime()
        if self.count and control.periods:
            self.count = max(self.count - int(seconds / control.period), 1)
            return
        self.seconds = max(self.seconds - seconds, 0) + control.increment
        if self.count == 1:
            self._start_overtime()
        elif self.count:
            self.count -= 1

    def _start_overtime(self) -> None:
        self.seconds = float(self._control.period)
        self.count = self._control.stones or self._control.periods
