"""How much of a clock to spend on one move."""

import math
from typing import NamedTuple

from goengine.timing.clock import Clock

LEAST_SECONDS = 0.01  # Enough for a look at the position, even with nothing on the clock.

# A game is expected to end with this share of the board covered, but never sooner than some way off.
_FINAL_COVER = 0.8
_LEAST_MOVES_PER_POINT, _LEAST_MOVES = 0.15, 30
_RESERVE = 1.5  # The lag of this many times the least number of moves is held back, in case the game drags on.

# A move gets an even share times a weight, which is a bell curve over the share of the board that is covered.
_BASE_WEIGHT, _PEAK_WEIGHT = 0.7, 1.6
_PEAK_COVER, _PEAK_WIDTH = 0.3, 0.2

_MOST_OF_SPARE = 0.2  # The most main time that one move may take, even if the engine is not ready.
_MOST_OF_BANK = 0.8  # The most that a move may take of the main time, however large the increment.
_PLANNED = 0.95  # A search aims this far short of a limit, since stopping takes time too.


class Budget(NamedTuple):
    """Seconds from the moment that the move was asked for."""

    seconds: float  # how long to search
    limit: float  # when the move must be sent, searched or not


def plan(clock: Clock, area: int, stones: int, lag: float) -> Budget:
    """Return the budget for a move on `area` points with `stones` on them. Each move loses `lag` in transit."""
    control, moves = clock.control, _own_moves_left(area, stones)
    if control.period:
        # Main time can all be spent, and any move that outlasts it is the first stone of a period.
        share = clock.period / clock.stones
        if not clock.is_confirmed:
            # Our periods may not start on the same moves as the referee's, so time saved in one may not be there.
            share = min(share, control.period / control.stones)
        spare, income = clock.main, max(share - lag, 0.0)
        most = clock.main + clock.period - lag * clock.stones
    else:
        instant_move = max(lag + LEAST_SECONDS - control.increment, 0.0)
        spare = max(clock.main - instant_move * max(moves, _RESERVE * _own_moves_left(area, area)), 0.0)
        # The increment comes after the move, so it cannot pay for this one.
        income, most = max(control.increment - lag, 0.0), (clock.main - lag) * _MOST_OF_BANK
    limit = min(spare * _MOST_OF_SPARE + income, most, control.per_move - lag)
    seconds = min(spare / moves * _weight(stones / area) + income, limit * _PLANNED)
    return Budget(max(seconds, LEAST_SECONDS), max(limit, LEAST_SECONDS))


def _own_moves_left(area: int, stones: int) -> float:
    return max(_FINAL_COVER * area - stones, _LEAST_MOVES_PER_POINT * area + _LEAST_MOVES) / 2


def _weight(cover: float) -> float:
    return _BASE_WEIGHT + (_PEAK_WEIGHT - _BASE_WEIGHT) * math.exp(-(((cover - _PEAK_COVER) / _PEAK_WIDTH) ** 2))
