"""`--network auto`: which of the installed networks is strongest for a job."""

import math
from dataclasses import dataclass
from pathlib import Path

from goengine.network.catalogue import BUILTIN, BUILTIN_NAME, known_networks

ELO_PER_DOUBLING = 250  # of visits
LEAST_VISITS = 4  # With fewer there is no search to speak of, and one slow visit overruns the time.
USUAL_SECONDS = 3.0  # what a search with no limit on its time is expected to stay within


@dataclass(frozen=True)
class NetworkRating:
    """What a network costs, and what it gives."""

    visit_seconds: float  # of one core, on 19x19
    elo: int  # at equal visits, on the scale of KataGo's training run
    only_board: tuple[int, int] | None = None


# The times of the built-in network, b10c128 and b10c384 are measured, and the others scaled by their arithmetic.
# KataGo's authors rate their networks. The built-in one's Elo is from its match with b10c128; 9x9's is a guess.
RATINGS = {
    BUILTIN_NAME: NetworkRating(0.0026, 10_630),
    "b10c128": NetworkRating(0.0055, 11_520),
    "b15c192": NetworkRating(0.017, 12_220),
    "b20c256": NetworkRating(0.04, 12_900),
    "b18c384": NetworkRating(0.045, 13_620),
    "b10c384": NetworkRating(0.043, 13_710),
    "b10c512": NetworkRating(0.1, 14_170),
    "b11c768": NetworkRating(0.24, 14_540),
    "9x9": NetworkRating(0.045, 14_200, only_board=(9, 9)),
}


def candidates(width: int, height: int) -> dict[str, Path]:
    """Return the installed networks that have a rating on this board, by name. The built-in one always has."""
    rated = {name for name, rating in RATINGS.items() if rating.only_board in (None, (width, height))}
    return {name: path for name, path in known_networks().items() if name in rated}


def choose_network(seconds: float | None, visits: int | None, threads: int, width: int = 19, height: int = 19) -> Path:
    """Return the installed network that is strongest with the visits that it would get in one search.

    A network is too slow if it cannot make LEAST_VISITS in `seconds` or, with no limit on time, all of `visits` in
    USUAL_SECONDS. If every one is, the built-in network is the quickest.
    """
    least = visits if visits and not seconds else min(LEAST_VISITS, visits or LEAST_VISITS)
    core_seconds = (seconds or USUAL_SECONDS) * threads
    strengths = {}
    for name, path in candidates(width, height).items():
        rating = RATINGS[name]
        affordable = core_seconds / (rating.visit_seconds * width * height / 361)
        if affordable >= least:
            strengths[path] = rating.elo + ELO_PER_DOUBLING * math.log2(min(affordable, visits or math.inf))
    return max(strengths, key=strengths.__getitem__, default=BUILTIN)
