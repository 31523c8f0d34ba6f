"""Why a mistake is one: a fact that differs between the line after it and the line after the better move.

Each check returns a Reason only if both lines show it, and the first check that holds is the one that is told.
"""

from collections import defaultdict

from goengine.review.doubts import LEAST_CONFIRMED
from goengine.review.moves import Kind, Reason, ReviewedMove
from goengine.review.places import area_name
from goengine.review.reasons import direction, life, tactics
from goengine.review.reasons.comparison import LEAST_STAKE, Comparison

_CHECKS = (
    tactics.lost_ladder,
    tactics.broken_ladder,
    tactics.lost_ko,
    life.capturing_race,
    tactics.self_atari,
    life.group_life,
    life.capture,
    tactics.cut,
    life.stone_life,
    direction.unanswered_threat,
    life.small_stones,
    life.change_of_safety,
    life.dead_stones,
    direction.needless_answer,
    direction.lost_sente,
    direction.small_move,
    direction.territory,
    direction.key_point,
    direction.bad_exchange,
)


def find_reason(move: ReviewedMove) -> Reason:
    """Return the first reason that holds, or one of the kind UNKNOWN that says that none does."""
    lines = Comparison(move)
    if lines.loss < LEAST_CONFIRMED * move.points_lost:  # The two lines do not show the loss, let alone its cause.
        return _unknown(lines)
    return next(filter(None, (check(lines) for check in _CHECKS)), None) or _unknown(lines)


def _unknown(lines: Comparison) -> Reason:
    losses: dict[str, float] = defaultdict(float)
    for vertex in lines.game.vertices():
        losses[area_name(lines.game, vertex)] += lines.swing([vertex])
    area = max(losses, key=losses.__getitem__)
    where = f"; the two lines differ most {area}" if losses[area] >= LEAST_STAKE else ""
    return Reason(Kind.UNKNOWN, f"no single cause was found{where}")
