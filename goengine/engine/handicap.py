"""Play against a weaker opponent, who is expected to lose points as the game goes on.

A search that finds every move hopeless cannot tell a good one from a bad one. So White, in a handicap game, searches
with a dynamic komi: extra points that make up most of its deficit, and that are gone before the game is counted.
"""

from dataclasses import replace
from statistics import NormalDist
from typing import TypeVar

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.rules import MAX_KOMI
from goengine.search.analysis import Analysis, Candidate

_Valued = TypeVar("_Valued", Analysis, Candidate)

_STONE_POINTS = 14  # what a handicap stone is worth
_LAST_COVER = 0.6  # With this share of the board covered, no more mistakes are expected.
# What twice the opponent's search is worth over a game, for each point of the board: b6c96 says 8 points on 19x19.
_DOUBLING_POINTS = 0.023
# A change of komi costs the search its tree, so it moves in steps. They are even, as area scores move in twos.
_STEP = 6
_LEAST_STDEV = 1.0
_NORMAL = NormalDist()


def dynamic_komi(game: Game, colour: Colour, cover: float, share: float, lead: float | None) -> float:
    """Return the extra komi for `colour`'s search: `share` of its deficit, as far as the opponent may yet lose it.

    `lead` is what its last search found, if that is known.
    """
    if colour != Colour.WHITE or game.handicap < 2 or game.passes:
        return 0.0
    hoped = _STONE_POINTS * game.handicap * _game_left(cover)
    deficit = hoped if lead is None else max(-lead, 0.0)
    return _STEP * (min(share * deficit, hoped) // _STEP)


def advantage_as_komi(game: Game, cover: float, doublings: float) -> float:
    """Return the extra komi that stands for Black's advantage in search, where a network has no input for it."""
    return -round(doublings * _DOUBLING_POINTS * game.width * game.height * _game_left(cover))


def with_extra_komi(game: Game, points: float) -> Game:
    if not points:
        return game
    shifted = game.copy()
    shifted.komi = min(max(game.komi + points, -MAX_KOMI), MAX_KOMI)
    return shifted


def without_extra_komi(analysis: Analysis, points: float) -> Analysis:
    """Return a search's values as they would be at the game's own komi, taking the final score to be normal."""
    if not points:
        return analysis
    gain = analysis.colour.sign * points
    candidates = tuple(_shifted_move(move, gain) for move in analysis.candidates)
    return replace(_shifted(analysis, gain), candidates=candidates)


def _game_left(cover: float) -> float:
    return max(1 - cover / _LAST_COVER, 0.0)


def _shifted_move(move: Candidate, gain: float) -> Candidate:
    shifted = _shifted(move, gain)
    lcb = _shifted_chance(move.lcb, gain, move.score_stdev)
    return replace(shifted, lcb=lcb, utility_lcb=move.utility_lcb + shifted.utility - move.utility)


def _shifted(values: _Valued, gain: float) -> _Valued:
    winrate = _shifted_chance(values.winrate, gain, values.score_stdev)
    return replace(
        values,
        winrate=winrate,
        score_lead=values.score_lead + gain,
        score_mean=values.score_mean + gain,
        utility=values.utility + 2 * (winrate - values.winrate),
    )


def _shifted_chance(chance: float, gain: float, stdev: float) -> float:
    deviations = _NORMAL.inv_cdf(min(max(chance, 1e-9), 1 - 1e-9))
    return _NORMAL.cdf(deviations + gain / max(stdev, _LEAST_STDEV))
