"""A slow leak: a stretch in which a player falls behind through many small losses, and no large one."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from goengine.board.points import Colour
from goengine.review.moves import ReviewedMove

SMALL_LOSS = 0.5  # points, at least
LARGE_LOSS = 3.5
LEAST_LOSSES = 8
MOST_MOVES = 25  # of the player's own
LEAST_TOTAL = 10.0  # points
LEAST_FALL = 5.0  # points of the lead, after what the opponent gave back


class Leak(NamedTuple):
    losses: list[ReviewedMove]

    @property
    def colour(self) -> Colour:
        return self.losses[0].colour

    @property
    def points(self) -> float:
        return sum(move.points_lost for move in self.losses)

    @property
    def fall(self) -> float:
        """How far the player's lead fell. Unlike the sum of the losses, noise does not add to it."""
        return self.colour.sign * (self.losses[0].before.score_lead - self.losses[-1].after.score_lead)


def find_leak(moves: Sequence[ReviewedMove], colour: Colour) -> Leak | None:
    """Return the leak in which a player's lead fell most."""
    leaks = []
    for start, first in enumerate(moves):
        if first.colour != colour or first.points_lost < SMALL_LOSS:
            continue
        losses = []
        for move in takewhile(lambda move: _is_quiet(move, colour), moves[start : start + 2 * MOST_MOVES]):
            if move.colour == colour and move.points_lost >= SMALL_LOSS:
                losses.append(move)
                leaks.append(Leak(list(losses)))
            if not move.reply:
                break
    leaks = [leak for leak in leaks if len(leak.losses) >= LEAST_LOSSES and leak.points >= LEAST_TOTAL]
    return max((leak for leak in leaks if leak.fall >= LEAST_FALL), key=lambda leak: leak.fall, default=None)


def _is_quiet(move: ReviewedMove, colour: Colour) -> bool:
    """Return whether a move, by either player, costs this one less than a large loss."""
    return move.score_drop * move.colour.sign * colour.sign < LARGE_LOSS
