"""Every tuned number of the search. A preset is a choice of these and of an evaluator."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from goengine.board.points import Colour
from goengine.errors import GoError

MAX_BATCH = 256


def _setting(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Settings:
    """Utilities run from -1 for a loss to 1 for a win, plus the score terms. docs/search.md explains each setting."""

    # PUCT
    puct: float = _setting(1.0, 0, 100)
    puct_growth: float = _setting(0.45, 0, 100)
    puct_variance: float = _setting(0.85, 0, 1)
    first_play: float = _setting(0.2, 0, 10)
    root_first_play: float = _setting(0.1, 0, 10)
    policy_temperature: float = _setting(1.0, 0.1, 10)
    wide_root_noise: float = _setting(0.0, 0, 5)
    transpositions: float = _setting(0, 0, 1)
    batch: float = _setting(0, 0, MAX_BATCH)
    # UCB1, on win rates from 0 to 1
    ucb: float = _setting(0.5, 0, 100)
    # Playouts and rollouts
    expand_after: float = _setting(1, 0, 1e6)
    rave_visits: float = _setting(1000, 1e-3, 1e6)
    replies: float = _setting(0.5, 0, 1)
    mix: float = _setting(0.5, 0, 1)
    rollouts: float = _setting(4, 1, 1e6)
    # Utility
    static_score: float = _setting(0.1, 0, 1)
    dynamic_score: float = _setting(0.3, 0, 1)
    # Backup
    value_weighting: float = _setting(0.25, 0, 2)
    bias_correction: float = _setting(0.45, 0, 1)
    # The choice of move
    lcb_deviations: float = _setting(5.0, 0, 100)
    lcb_share: float = _setting(0.15, 0, 1)
    resign_winrate: float = _setting(0.03, 0, 0.5)
    resign_points: float = _setting(3.0, 0, 1000)
    variety: float = _setting(0.0, 0, 1)
    # A weaker opponent
    dynamic_komi: float = _setting(0.7, 0, 2)
    advantage: float = _setting(0.0, -3, 3)
    advantage_colour: float = _setting(0, 0, 2)
    # Time, on a clock
    time_boost: float = _setting(1.7, 0.1, 10)
    time_middle: float = _setting(0.9, 0, 2.5)
    time_stretch: float = _setting(2.0, 1, 10)
    time_haste: float = _setting(1.6, 0, 10)

    def changed(self, changes: Mapping[str, float | str]) -> "Settings":
        """Return a copy with some values changed. Raise GoError for an unknown name or a value out of range."""
        values = {}
        for name, text in changes.items():
            if name not in RANGES:
                raise GoError(f"unknown setting {name!r}; choose from {', '.join(RANGES)}")
            try:
                values[name] = float(text)
            except (TypeError, ValueError, OverflowError):
                values[name] = math.nan
            low, high = RANGES[name]
            if not low <= values[name] <= high:
                raise GoError(f"{name} must be a number from {low:g} to {high:g}, not {text!r}")
        return replace(self, **values)

    def black_advantage(self, searcher: Colour) -> float:
        """Return by how many doublings Black's search is taken to exceed White's, when `searcher` is to move."""
        return self.advantage * Colour(round(self.advantage_colour) or searcher).sign


RANGES: dict[str, tuple[float, float]] = {setting.name: setting.metadata["range"] for setting in fields(Settings)}
