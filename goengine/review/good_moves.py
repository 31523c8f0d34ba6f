"""Good moves that were hard to find: unlikely at first sight, and clearly better than every other move."""

from collections.abc import Iterable

from goengine.review.moves import ReviewedMove

MOST_LOSS = 0.5  # points
MOST_PRIOR = 0.25
LEAST_MARGIN = 2.0  # points over the best other move


def promising(moves: Iterable[ReviewedMove]) -> list[ReviewedMove]:
    """Return the moves that seem so before a search without them, the likeliest first."""
    margins = {move: _seeming_margin(move) for move in moves if _is_hard_and_sound(move)}
    return sorted((move for move in margins if margins[move] >= LEAST_MARGIN / 2), key=lambda move: -margins[move])


def good_moves(moves: Iterable[ReviewedMove]) -> list[ReviewedMove]:
    """Return the moves that a search without them has confirmed."""
    return [move for move in moves if margin(move) >= LEAST_MARGIN and _is_hard_and_sound(move)]


def margin(move: ReviewedMove) -> float:
    """Return the points by which a move beats the best other one; 0 if that was not searched."""
    return move.gain_over(move.without) if move.without else 0.0


def _is_hard_and_sound(move: ReviewedMove) -> bool:
    prior = next((each.prior for each in move.before.search.candidates if each.vertex == move.vertex), 0.0)
    return move.vertex != "pass" and not move.is_handicap and move.score_drop <= MOST_LOSS and prior <= MOST_PRIOR


def _seeming_margin(move: ReviewedMove) -> float:
    others = [each.score_lead for each in move.before.search.candidates if each.vertex != move.vertex]
    return move.colour.sign * move.after.score_lead - others[0] if others else 0.0
