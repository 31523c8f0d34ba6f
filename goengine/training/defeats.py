"""Training positions from the student's own defeats: lines in which a stronger opponent takes its points."""

from collections.abc import Iterator, Sequence

import numpy as np

from goengine.board.points import Colour
from goengine.board.position import Position
from goengine.jit.kernel import Array
from goengine.jit.memory import clone_record
from goengine.network.calibration import FASTEST
from goengine.network.layers import Network
from goengine.training.examples import Example, new_example
from goengine.training.policy_loop import play_policies, policy_runner, positions_along
from goengine.training.positions import Explorer, recorded

_MOVES = 30  # of a line. A whole game would cost as much as a hundred labels.
_TEMPERATURE = 0.3
_LEAST_FALL = 4.0  # points
_FROM_DEFEAT = 10  # positions taken from one, at most


def deepest_fall(leads: Array) -> tuple[int, int]:
    """Return the index of a lead, and of the later one that is furthest below it."""
    end = int((np.maximum.accumulate(leads) - leads).argmax())
    return int(leads[: end + 1].argmax()), end


class DefeatExplorer(Explorer):
    def __init__(self, student: Network, opponent: Network, size: int, random: np.random.Generator) -> None:
        super().__init__(student, size, random)
        self._opponent = policy_runner(opponent, size, FASTEST)

    def examples(self, texts: Sequence[bytes]) -> Iterator[Example]:
        """Yield positions for ever: from lines off the records, and when those run out, the usual ones."""
        for text in texts:
            for game, move in recorded(text, self._size, 1, self._random):
                if move is not None:
                    game.rules = self._some_rules()
                    yield from self._defeat(game.position())
        yield from super().examples(texts)

    def _defeat(self, start: Position) -> list[Example]:
        """Let the student move first from an even position. Return positions over which its lead falls, if it does."""
        side = Colour(start.to_move)
        start.komi += round(2 * side.sign * self._predict(new_example(start)).lead) / 2
        black, white = (self._student if colour is side else self._opponent for colour in Colour)
        turns = play_policies(clone_record(start), black, white, _MOVES, _TEMPERATURE, self._random)
        line = [new_example(position) for position in positions_along(start, turns)]
        leads = np.array([self._predict(each).lead * (1 if each.position.to_move == side else -1) for each in line])
        first, last = deepest_fall(leads)
        if leads[first] - leads[last] < _LEAST_FALL:
            return []
        chosen = self._random.permutation(range(first, last + 1))[:_FROM_DEFEAT]
        return [line[index] for index in sorted(chosen)]
