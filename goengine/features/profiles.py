"""Profiles: whose play KataGo's human-style network is to imitate, and the inputs that tell it so."""

import math
import re
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from goengine.board.points import BLACK
from goengine.errors import GoError

PROFILE_INPUTS = 192
PROFILE_SCALARS = tuple(f"profile_{index}" for index in range(PROFILE_INPUTS))  # their names in a network
DEFAULT_PROFILE = "rank_9d"

# Where each group of inputs starts. Those not named stay zero in every profile.
_IS_HUMAN = 0  # the mover, then the opponent
_OWN_RANK = 6
_OTHER_RANK = 40
_UNRATED = 74  # a half if it is not known
_UNKNOWN_CLOCK = 75
_BYO_YOMI = 79
_CLOCK = 82  # main time, a period's time, periods, Canadian stones
_AREA = 86
_DATE = 87
_SOURCE = 151

_KGS = 2
_GOGOD = 5
_GO4GO = 6
_DATE_PERIODS = np.geomspace(7, 7 * 80_000, 32)  # in days
_EPOCH = date(1970, 1, 1)

_RANKS = [f"{dan}d" for dan in range(9, 0, -1)] + [f"{kyu}k" for kyu in range(1, 21)]
_AMATEUR_DATES = {"rank": date(2020, 3, 1), "preaz": date(2016, 9, 1)}
_PRO_YEARS = range(1800, 2024)
_LAST_GOGOD_YEAR = 2020


@dataclass(frozen=True)
class Profile:
    """The players of a game, its date, and the collection that it would be found in. Ranks count from 1, for 9 dan."""

    black_rank: int
    white_rank: int
    day: date
    source: int


def parse_profile(name: str) -> Profile:
    """Read a value of KataGo's `humanSLProfile`, in any case. Of two ranks, the first is Black's."""
    kind, _, rest = name.strip().lower().partition("_")
    if kind == "proyear" and re.fullmatch("[0-9]{4}", rest) and (year := int(rest)) in _PRO_YEARS:
        return Profile(1, 1, date(year, 6, 1), _GOGOD if year <= _LAST_GOGOD_YEAR else _GO4GO)
    ranks = rest.split("_")
    if kind in _AMATEUR_DATES and len(ranks) <= 2 and set(ranks) <= set(_RANKS):
        return Profile(_RANKS.index(ranks[0]) + 1, _RANKS.index(ranks[-1]) + 1, _AMATEUR_DATES[kind], _KGS)
    raise GoError(
        f"{name!r} is not a human-style profile; use rank_20k to rank_9d, preaz_20k to preaz_9d, either with Black's "
        f"and White's rank as in rank_5k_2d, or proyear_{_PRO_YEARS[0]} to proyear_{_PRO_YEARS[-1]}"
    )


def profile_inputs(profile: Profile, colour: int, area: int) -> NDArray[np.float32]:
    """Return the network's metadata inputs when `colour` is to move on a board of `area` points."""
    inputs = np.zeros(PROFILE_INPUTS, np.float32)
    inputs[_IS_HUMAN : _IS_HUMAN + 2] = 1
    ranks = (profile.black_rank, profile.white_rank)
    own, other = ranks if colour == BLACK else ranks[::-1]
    inputs[_OWN_RANK : _OWN_RANK + own] = 1
    inputs[_OTHER_RANK : _OTHER_RANK + other] = 1
    if profile.source == _KGS:
        inputs[_UNRATED] = 0.5
        inputs[_BYO_YOMI] = 1
        inputs[_CLOCK:_AREA] = _clock_inputs(main_seconds=1200, period_seconds=30, periods=5)
    else:
        inputs[_UNKNOWN_CLOCK] = 1
        inputs[_CLOCK:_AREA] = _clock_inputs(main_seconds=0, period_seconds=0, periods=0)
    inputs[_AREA] = 0.5 * math.log(area / 361)
    angles = 2 * math.pi * (profile.day - _EPOCH).days / _DATE_PERIODS
    inputs[_DATE:_SOURCE:2] = np.cos(angles)
    inputs[_DATE + 1 : _SOURCE : 2] = np.sin(angles)
    inputs[_SOURCE + profile.source] = 1
    return inputs


def _clock_inputs(main_seconds: int, period_seconds: int, periods: int) -> list[float]:
    return [
        0.4 * (math.log(main_seconds + 60) - 6.5),
        0.3 * (math.log(period_seconds + 1) - 3),
        0.5 * (math.log(periods + 2) - 1.5),
        0.25 * (math.log(2) - 1.5),  # No profile has Canadian overtime.
    ]
