"""When a search on a clock has thought enough: sooner if the move is clear, and later if it is in doubt."""

import math
from typing import NamedTuple

from goengine.search.analysis import RootStandings
from goengine.search.settings import Settings
from goengine.timing.budget import Budget

# The middle game is a bell curve over the share of the board that is covered.
_PEAK_COVER = 0.3
_PEAK_WIDTH = 0.2
_MEAN_BELL = 1 / 3

_OBVIOUS_SHARE = 0.95  # of both the prior and the visits
_OBVIOUS_VISITS = 20
_LEAST_THOUGHT = 0.15  # of the usual time; before it, the rate of visits is not known
_RECENT = 0.3  # A leader that took over in this last share of the search is not yet stable.
_FALL = 0.04  # in win rate, since the player's last move
_THIN = 0.02  # of the visits that the last search gave to the position in which the opponent then moved


class Expectation(NamedTuple):
    """What the search thought when this player last moved."""

    winrate: float
    visits: int  # of the position after that move
    lead: float = 0.0


class TimeManager:
    def __init__(self, budget: Budget, cover: float, settings: Settings, expected: Expectation | None = None) -> None:
        """`cover` is the share of the board that has stones on it. The caller enforces `budget.limit`."""
        bell = math.exp(-(((cover - _PEAK_COVER) / _PEAK_WIDTH) ** 2))
        self.usual = budget.share * settings.time_boost * (1 + settings.time_middle * (bell - _MEAN_BELL))
        self.usual = min(self.usual + budget.income, budget.limit)
        self._longest = min(self.usual * settings.time_stretch, budget.limit)
        self._expected = expected
        # Time that cannot be saved is given up only when the outcome is certain.
        self._haste = settings.time_haste if budget.can_save else min(settings.time_haste, 1)
        self._leader = ""
        self._led_since = 0.0

    def is_enough(self, standings: RootStandings, elapsed: float) -> bool:
        """Return whether to stop, `elapsed` seconds into the search."""
        if standings.leader != self._leader:
            self._leader = standings.leader
            self._led_since = elapsed
        if self._haste and standings.choices == 1:
            return True
        left = self._allowed(standings, elapsed) - elapsed
        if left <= 0:
            return True
        if not self._haste or standings.is_disputed or self._has_fallen(standings):
            return False
        searched = standings.visits - standings.kept
        if (
            searched >= _OBVIOUS_VISITS
            and min(standings.leader_prior, standings.leader_visits / standings.visits) >= _OBVIOUS_SHARE
        ):
            return True
        lead = standings.leader_visits - standings.runner_up_visits
        return elapsed >= _LEAST_THOUGHT * self.usual and lead * self._haste * elapsed > searched * left

    def _allowed(self, standings: RootStandings, elapsed: float) -> float:
        """Each reason for doubt earns half of the extra time."""
        is_unstable = standings.is_disputed or self._led_since > (1 - _RECENT) * elapsed
        is_surprised = self._expected is not None and standings.kept < _THIN * self._expected.visits
        doubts = is_unstable + is_surprised + self._has_fallen(standings)
        return self.usual + (self._longest - self.usual) * min(doubts / 2, 1)

    def _has_fallen(self, standings: RootStandings) -> bool:
        return self._expected is not None and standings.winrate < self._expected.winrate - _FALL
