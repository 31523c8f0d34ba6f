"""Elo, its interval, and the sequential probability ratio test. A score is the share of the points, from 0 to 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from goengine.errors import GoError

MAX_ELO = 1000
SPRT_ERROR = 0.05  # The chance of either wrong decision.
SPRT_BOUND = math.log((1 - SPRT_ERROR) / SPRT_ERROR)

Z95 = 1.959964
_PAIR_SCORES = (0, 0.25, 0.5, 0.75, 1)
_UNSEEN = 1e-3  # The count given to a kind of pair that has not occurred, so that every mean is attainable.


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def to_elo(score: float) -> float | None:
    """Return the Elo difference that predicts a score, or None where it is infinite."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def estimate_elo(points: float, games: int) -> float | None:
    """Return the Elo of a result. A clean sweep is rated as if one more game had been drawn, to keep it finite."""
    if not games:
        return None
    return to_elo(points / games if 0 < points < games else (points + 0.5) / (games + 1))


def score_interval(points: float, games: int) -> tuple[float, float]:
    """Return Wilson's 95% interval, which holds up in short and one-sided matches. Draws make it cautious."""
    if not games:
        return 0.0, 1.0
    centre = points + Z95**2 / 2
    weight = games + Z95**2
    reach = Z95 * math.sqrt(points * (games - points) / games + Z95**2 / 4)
    return (centre - reach) / weight if points else 0.0, (centre + reach) / weight if points < games else 1.0


@dataclass(frozen=True)
class Sprt:
    """A test of "A is `elo1` stronger" (H1) against "A is `elo0` stronger" (H0).

    Its unit is the pair of games from one opening, because a lopsided opening ties their results together.
    """

    elo0: float
    elo1: float

    def __post_init__(self) -> None:
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise GoError(f"--sprt needs ELO0 below ELO1, both between -{MAX_ELO} and {MAX_ELO}")

    def log_likelihood_ratio(self, pairs: Sequence[int]) -> float:
        """`pairs` counts the pairs in which A took 0, 0.5, 1, 1.5 and 2 points."""
        return _log_likelihood(pairs, expected_score(self.elo1)) - _log_likelihood(pairs, expected_score(self.elo0))

    def decision(self, pairs: Sequence[int]) -> str | None:
        """Return "H0" or "H1" once one is accepted."""
        ratio = self.log_likelihood_ratio(pairs)
        return "H1" if ratio >= SPRT_BOUND else "H0" if ratio <= -SPRT_BOUND else None


def _log_likelihood(pairs: Sequence[int], mean: float) -> float:
    """Return the log-likelihood, less a constant, of the likeliest distribution of pairs that has a given mean score.

    Its probabilities are frequency / (1 + tilt * (score - mean)), for the one tilt that gives that mean.
    """
    terms = [(count or _UNSEEN, score - mean) for count, score in zip(pairs, _PAIR_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(50):
        tilt = (low + high) / 2
        if sum(count * gap / (1 + tilt * gap) for count, gap in terms) > 0:
            low = tilt
        else:
            high = tilt
    return -sum(count * math.log(1 + tilt * gap) for count, (_, gap) in zip(pairs, terms, strict=True))
