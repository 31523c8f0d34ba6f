"""Telling a player's rank from their moves, and how likely a player of some rank is to choose a move.

A game gives a few means over the player's moves. A fitted sum of them is the player's rank plus normal noise, of which
one part shrinks with more moves, one with more games, and one, the player's own style, never does.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from goengine.board.game import Game, Move
from goengine.board.points import SYMMETRIES, Colour, to_vertex
from goengine.board.ranks import rank_name
from goengine.jit.kernel import Array
from goengine.network.move_features import FeatureReader
from goengine.network.rank_policy import MIDDLE_RANK, RANKS, RankPolicy, load_rank_policy

LEAST_MOVES = 15  # Fewer tell next to nothing.
CONFIDENCE = 0.8

_PROBES = (MIDDLE_RANK - 10, MIDDLE_RANK, MIDDLE_RANK + 10)
_MOST_LOSS = 10.0  # points; one disaster says little
_STYLE_DEVIATION = 2.0  # ranks; docs/levels.md has how often the intervals hold
_FULL_AREA = 361


class Evidence(NamedTuple):
    """What one game shows of one player."""

    moves: int
    means: Array
    area: int


class RankEstimate(NamedTuple):
    """Ranks are numbers, as in `board/ranks.py`. The interval holds the player's rank with the chance CONFIDENCE."""

    rank: float
    low: float
    high: float

    @property
    def name(self) -> str:
        return rank_name(self.rank)

    def __str__(self) -> str:
        return f"{self.name} ({rank_name(self.low)} to {rank_name(self.high)})"


class RankEstimator:
    """For one thread. It costs one evaluation of the levels' network for each position."""

    def __init__(self, policy: RankPolicy | None = None) -> None:
        self._policy = policy or load_rank_policy()
        self._reader = FeatureReader()

    def move_chances(self, game: Game, rank: float, colour: Colour | None = None) -> dict[str, float]:
        """Return how likely a player of this rank is to choose each legal move, given that they do not pass."""
        features = self._reader.read(game.position(colour))
        if not len(features.points):
            return {}
        chances = np.exp(self._policy.log_chances(features, [rank])[:, 0])
        return dict(zip(map(to_vertex, features.points), chances.tolist(), strict=True))

    def evidence(self, games: Iterable[Game]) -> dict[Colour, Evidence]:
        """Study a game, given before each move and after the last, as `Record.replay` yields it."""
        rows: dict[Colour, list[list[float]]] = {colour: [] for colour in Colour}
        before = mover = None
        area = 0
        for number, game in enumerate(games):
            features = self._reader.read(game.position(), number % SYMMETRIES)
            area = game.width * game.height
            move = game.history[-1] if game.history else None
            if before and isinstance(move, Move) and move.colour == mover:
                for played in np.flatnonzero(before.points == game.point(move.vertex)):
                    weak, middle, strong = self._policy.log_chances(before, _PROBES)[played]
                    loss = np.clip(before.lead + features.lead, 0, _MOST_LOSS)
                    rows[move.colour].append([strong - weak, strong + weak - 2 * middle, middle, loss])
            before = features
            mover = game.to_move
        return {colour: Evidence(len(each), np.mean(each, 0), area) for colour, each in rows.items() if each}

    def estimate(self, games: Sequence[Evidence]) -> RankEstimate | None:
        """Return the rank that one player's games suggest, or None if they have too few moves on 19x19."""
        games = [game for game in games if game.area == _FULL_AREA]
        if sum(game.moves for game in games) < LEAST_MOVES:
            return None
        *weights, constant, game_variance, move_variance = self._policy.estimator
        readings = np.array([game.means @ weights + constant for game in games])
        own_variance = max(game_variance - _STYLE_DEVIATION**2, 0)
        precisions = np.array([1 / (own_variance + move_variance / game.moves) for game in games])
        mean = np.average(readings, weights=precisions)
        variance = 1 / precisions.sum() + _STYLE_DEVIATION**2
        # Beforehand, every rank is taken to be as likely as any other.
        ranks = np.linspace(RANKS[0] - 0.49, RANKS[-1] + 0.49, 10 * len(RANKS))
        errors = (ranks - mean) ** 2 / (2 * variance)
        below = np.cumsum(np.exp(errors.min() - errors))
        shares = 0.5, (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
        return RankEstimate(*np.interp(shares, below / below[-1], ranks).tolist())
