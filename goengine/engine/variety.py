"""Variety in the opening, so that an opponent cannot win twice with one sequence."""

import random

from goengine.search.analysis import Analysis, Candidate

OPENING_COVER = 0.1  # The opening lasts until this share of the board is covered.
_LEAST_SHARE = 0.15  # of the best move's visits; the values of a move with fewer are not trusted
_POINTS_PER_WINRATE = 25  # A game that is won or lost hides a bad move's cost in win rate, so the lead is watched too.


def varied_move(analysis: Analysis, variety: float, dice: random.Random) -> Candidate:
    """Draw a move, in proportion to its visits, from those that are within `variety` of the best one's win rate."""
    best = analysis.best
    rivals = [
        move
        for move in analysis.candidates[1:]
        if move.vertex != "pass"
        and move.visits >= max(_LEAST_SHARE * best.visits, 2)
        and best.winrate - move.winrate < variety
        and best.score_lead - move.score_lead < _POINTS_PER_WINRATE * variety
    ]
    if not (variety and rivals):
        return best
    moves = [best, *rivals]
    return dice.choices(moves, [move.visits for move in moves])[0]
