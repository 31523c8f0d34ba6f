"""The lag of a game in sudden death, measured from the referee's reports of the clock."""

import math

_ROUNDING = 1.0  # Clients round the time left down to whole seconds.
_CAUTION = 2  # The lag is taken to be this many times its measure,
_LEAST_SHARE = 0.1  # and at least this share of what the user allowed.


class LagMeter:
    """What the referee has charged, less what the moves took here, is the lag of them all."""

    def __init__(self, main: float = math.inf) -> None:
        """`main` is the time that the game began with."""
        self._main = main
        self._first_report: float | None = None
        self._moves = 0  # since that report
        self._spent = 0.0
        self._at_most = math.inf  # a move, by the report that rounding harmed least
        self._at_least = 0.0  # by the last report

    def spend(self, seconds: float) -> None:
        if self._first_report is not None:
            self._moves += 1
            self._spent += seconds

    def report(self, seconds: float) -> None:
        if self._first_report is None or seconds > self._first_report:  # A player may be given time.
            self._first_report = seconds
            self._moves = 0
            self._spent = 0.0
        elif self._moves:
            lost = self._first_report - seconds - self._spent
            hidden = _ROUNDING if self._first_report != self._main else 0.0
            self._at_most = min(self._at_most, (lost + hidden) / self._moves)
            self._at_least = (lost - _ROUNDING) / self._moves

    def lag(self, allowed: float) -> float:
        """Return the lag to plan for, which is `allowed` until the reports show that it is less."""
        measured = max(self._at_most, self._at_least)
        return min(max(_CAUTION * measured, _LEAST_SHARE * allowed), allowed)
