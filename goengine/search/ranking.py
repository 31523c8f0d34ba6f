"""Which of the root's moves is best, once the search has stopped."""

import math
from collections.abc import Sequence

from goengine.search.analysis import Candidate
from goengine.search.settings import Settings


def confidence_margin(visits: int, variance: float, settings: Settings) -> float:
    """Return how far below its mean a move's utility might be. A few visits are assumed to vary widely."""
    widest = 1 + settings.static_score + settings.dynamic_score
    return settings.lcb_deviations * math.sqrt((max(variance, 0) + widest**2 / (visits**3 + 1)) / visits)


def best_first(candidates: Sequence[Candidate], settings: Settings) -> tuple[Candidate, ...]:
    """Sort moves by visits, but put first the one that is most surely good, of those with a fair share of the most."""
    ranked = sorted(candidates, key=lambda move: (-move.visits, -move.utility))
    contenders = [move for move in ranked if move.visits >= max(settings.lcb_share * ranked[0].visits, 2)]
    best = max(contenders, key=lambda move: move.utility_lcb, default=ranked[0])
    return tuple(sorted(ranked, key=lambda move: move is not best))
