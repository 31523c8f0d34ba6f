"""Where a review's own evaluations contradict each other.

With true values, no move gains points and the best move loses none.
"""

from collections.abc import Iterable
from typing import NamedTuple

from goengine.review.moves import MISTAKE, ReviewedMove

LEAST_CONTRADICTION = 5.0  # points
MOST_INTERVAL = 6  # moves between two contradictions of one stretch
NAMED_STRETCHES = 3
LEAST_CONFIRMED = 1 / 3  # of a loss, which the better move's own search must find again
TAINTED = 0.5  # of a loss; so large a contradiction next to the move makes it unsure


class Stretch(NamedTuple):
    first: int
    last: int
    points: float  # the largest contradiction


def contradictions(moves: Iterable[ReviewedMove]) -> dict[int, float]:
    """Return, by move number, the points that a move gained, or that it lost although it was the engine's choice."""
    sizes = {move.number: abs(move.score_drop) for move in moves if move.score_drop < 0 or move.vertex == move.best}
    return {number: size for number, size in sizes.items() if size >= LEAST_CONTRADICTION}


def unsure_stretches(moves: Iterable[ReviewedMove]) -> list[Stretch]:
    """Return the runs of moves that hold contradictions, in the order of play."""
    stretches: list[Stretch] = []
    for number, size in contradictions(moves).items():
        if stretches and number - stretches[-1].last <= MOST_INTERVAL:
            stretches[-1] = Stretch(stretches[-1].first, number, max(size, stretches[-1].points))
        else:
            stretches.append(Stretch(number, number, size))
    return stretches


def is_unsure(move: ReviewedMove, sizes: dict[int, float]) -> bool:
    """Return whether the better move's own search denies a loss, or a contradiction beside the move may explain it."""
    if move.points_lost < MISTAKE:
        return False
    if move.better and -move.gain_over(move.better) < LEAST_CONFIRMED * move.points_lost:
        return True
    return any(sizes.get(move.number + step, 0) >= TAINTED * move.points_lost for step in (-1, 1))
