"""Bradley-Terry ratings: the Elo for each player that makes all the results likeliest."""

import math
from typing import NamedTuple

import numpy as np

from goengine.arena.statistics import Z95
from goengine.jit.kernel import Array

_ELO = 400 / math.log(10)  # in one unit of log-odds
_PRIOR_DRAWS = 2  # for each player, spread over the others, so that a clean sweep has a finite rating


class Rating(NamedTuple):
    elo: float  # above the mean of the players
    reach: float  # of its 95% interval, on either side


def rate(points: Array) -> list[Rating]:
    """`points[a, b]` is what player a scored against player b, a draw counting a half."""
    count = len(points)
    points = points + (1 - np.eye(count)) * _PRIOR_DRAWS / max(count - 1, 2) / 2
    games = points + points.T
    strength = np.zeros(count)
    for _ in range(200):  # Newton's method
        expected = 1 / (1 + np.exp(strength[None] - strength[:, None]))
        spread = games * expected * expected.T
        # Only differences can be known. The pseudo-inverse holds the mean at zero.
        covariance = np.linalg.pinv(np.diag(spread.sum(1)) - spread, rcond=1e-12, hermitian=True)
        step = covariance @ (points - games * expected).sum(1)
        strength += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break
    reaches = Z95 * _ELO * np.sqrt(covariance.diagonal())
    return [Rating(float(_ELO * each), float(reach)) for each, reach in zip(strength, reaches, strict=True)]
