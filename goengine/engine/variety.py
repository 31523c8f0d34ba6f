"""Variety in the opening, so that an opponent cannot win twice with one sequence."""

import random

from goengine.board.game import Game
from goengine.search.analysis import Analysis, Candidate

_OPENING_STONES = 12  # The opening is over once the board has this many stones,
_OPENING_COVER = 0.1  # or this share of it is covered.
_LEAST_SHARE = 0.01  # A value is trusted only with this share of the best move's visits,
_LEAST_VISITS = 4  # and this many.
_POINTS_PER_WINRATE = 25  # A game that is won or lost hides a bad move's cost in win rate, so the lead is watched too.


def is_opening(game: Game) -> bool:
    stones = sum(map(len, game.chains())) - game.handicap
    return stones < min(_OPENING_STONES, _OPENING_COVER * game.width * game.height)


def varied_move(analysis: Analysis, variety: float, dice: random.Random) -> Candidate:
    """Draw a move that gives up less than `variety` in win rate. The more it gives up, the less likely it is."""
    best = analysis.best
    if not variety:
        return best

    def weight(move: Candidate) -> float:
        if move.vertex == "pass" or move.visits < max(_LEAST_SHARE * best.visits, _LEAST_VISITS):
            return 0
        cost = max(best.winrate - move.winrate, (best.score_lead - move.score_lead) / _POINTS_PER_WINRATE, 0)
        return max(1 - cost / variety, 0)

    return dice.choices(analysis.candidates, [1, *map(weight, analysis.candidates[1:])])[0]
