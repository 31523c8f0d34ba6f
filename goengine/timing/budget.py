"""How much of a clock one move may have."""

from typing import NamedTuple

from goengine.timing.clock import Clock

LEAST_SECONDS = 0.01  # Enough for a look at the position, even with nothing on the clock.

# A game is expected to end with this share of the board covered, but never sooner than some way off.
_FINAL_COVER = 0.8
_LEAST_MOVES_PER_POINT = 0.15
_LEAST_MOVES = 30
# That caution would leave a third of a sudden-death clock unspent, so there a game of usual length is expected.
_USUAL_FINAL_COVER = 0.62
_LAST_MOVES_PER_POINT = 0.11
_LAST_MOVES = 4
_RESERVE = 2  # The lag of this many times the least number of moves is held back, in case the game drags on.
_SECOND_RESERVE = 0.1  # of a sudden-death clock, at least

_MOST_OF_SPARE = 0.2  # The most main time that one move may take, even if the engine is not ready.
_MOST_OF_BANK = 0.8  # The most that a move may take of the main time, however large the increment.


class Budget(NamedTuple):
    """In seconds. An even split of the clock gives a move `share` and `income`."""

    share: float  # of the main time
    income: float  # what the move earns: the increment, or its part of an overtime period
    limit: float  # from when the move was asked for until it must be sent, searched or not
    can_save: bool  # whether time that is not used is there for later moves


def plan(clock: Clock, area: int, stones: int, lag: float) -> Budget:
    """Return the budget for a move on `area` points with `stones` on them. Each move loses `lag` in transit."""
    control = clock.control
    moves = _own_moves_left(area, stones)
    if control.period:
        # Main time can all be spent, and any move that outlasts it is the first stone of a period.
        share = clock.period / clock.stones
        if not clock.is_confirmed:
            # Our periods may not start on the same moves as the referee's, so time saved in one may not be there.
            share = min(share, control.period / control.stones)
        spare = clock.main
        income = max(share - lag, 0.0)
        most = clock.main + clock.period - lag * clock.stones
        can_save = clock.main > 0 or (clock.stones > 1 and clock.is_confirmed)
    else:
        instant_move = max(lag + LEAST_SECONDS - control.increment, 0.0)
        spare = max(clock.main - instant_move * max(moves, _RESERVE * _own_moves_left(area, area)), 0.0)
        # The increment comes after the move, so it cannot pay for this one.
        income = max(control.increment - lag, 0.0)
        most = (clock.main - lag) * _MOST_OF_BANK
        can_save = clock.main < control.cap
    limit = min(spare * _MOST_OF_SPARE + income, most, control.per_move - lag)
    if control.is_sudden_death:
        # A second reserve slows the spending again once little is left, in case the game is not of usual length.
        second_reserve = max(instant_move * _own_moves_left(area, area), _SECOND_RESERVE * control.main)
        spare -= min(second_reserve, spare / 2)
        moves = max(_USUAL_FINAL_COVER * area - stones, _LAST_MOVES_PER_POINT * area + _LAST_MOVES) / 2
    return Budget(spare / moves, income, max(limit, LEAST_SECONDS), can_save)


def _own_moves_left(area: int, stones: int) -> float:
    return max(_FINAL_COVER * area - stones, _LEAST_MOVES_PER_POINT * area + _LEAST_MOVES) / 2
