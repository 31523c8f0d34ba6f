"""Training positions that are nothing but a fight: corners of 19x19 records, set on a small board as `solve` would.

On a whole board, life and death is a small part of each label, and the policy is mostly elsewhere.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from goengine.board.game import Game
from goengine.board.points import EMPTY, Colour, reading_order, to_vertex, vertex_at
from goengine.board.position import Position
from goengine.jit.kernel import Array
from goengine.solver.enclosures import Survey
from goengine.solver.rectangle import Rectangle
from goengine.solver.surroundings import MARGIN, Surroundings
from goengine.training.examples import Example, new_example
from goengine.training.games import FULL_SIZE
from goengine.training.policy_loop import play_policies, positions_along
from goengine.training.positions import Explorer, recorded

_CUTS = 4  # corners tried in each record
_LEAST_COVER = 0.4  # of a corner
_MOST_REMOVED = 4  # stones, which are taken off one by one until the corner is unsettled
_LEAST_STAKE = 3.0  # stones whose owner depends on who moves first
_LINES = 3  # that the student plays with each player first
_TEMPERATURES = np.array([2.0, 1.0, 1.4, *[1.0] * 9])  # by move. Problems start with unlikely ones.
_FROM_LINE = 7  # positions


def corner_of(game: Game, side: int, random: np.random.Generator) -> Array:
    """Return the colours of a random corner as [y, x], mirrored so that the corner's own point is first."""
    grid = np.reshape(reading_order(game.width, game.height), (game.height, game.width))
    down, right = random.choice([-1, 1], 2)
    return game.position().board.colour[grid[::down, ::right][:side, :side]]


class FightExplorer(Explorer):
    def examples(self, texts: Sequence[bytes]) -> Iterator[Example]:
        """Yield positions for ever: from the records' corners, and when they run out, from the student's own games."""
        for text in texts:
            for game, _ in recorded(text, FULL_SIZE, _CUTS, self._random):
                corner = corner_of(game, self._size - MARGIN, self._random)
                if np.mean(corner != EMPTY) >= _LEAST_COVER and (fight := self._unsettled(corner)):
                    yield from self._play_on(fight)
        yield from super().examples([])

    def _unsettled(self, corner: Array) -> Game | None:
        """Return an even game in which the next move in a corner matters, and the rest of the board is settled."""
        bare = Game(self._size)
        black, white = ([vertex_at(x, y) for y, x in np.argwhere(corner == colour).tolist()] for colour in Colour)
        bare.set_up(black, white)
        survey = Survey(bare.position().board)
        region = Rectangle(0, 0, len(corner) - 1, len(corner) - 1)
        fight = Surroundings(bare, survey, region, Colour.BLACK).game
        stones = sorted(survey.points - survey.empty)
        weak = self._random.permutation(sorted({*stones} - survey.safe)).tolist()
        for removed in (None, *weak[:_MOST_REMOVED]):
            if removed:
                fight.set_up(empty=[to_vertex(removed)])
            stake = 0.0
            lead = 0.0
            for mover in Colour:
                prediction = self._predict(new_example(fight.position(mover)))
                stake += prediction.ownership[stones].sum() / 2
                lead += mover.sign * prediction.lead / 2
            if stake >= _LEAST_STAKE:
                fight.komi += round(2 * lead) / 2
                return fight
        return None

    def _play_on(self, fight: Game) -> Iterator[Example]:
        fight.rules = self._some_rules()
        for mover in Colour:
            positions = [fight.position(mover)]
            for _ in range(_LINES):
                positions += self._some_of_a_line(fight, mover)
            yield from (self._with_some_komi(new_example(position)) for position in positions)

    def _some_of_a_line(self, fight: Game, mover: Colour) -> list[Position]:
        student = self._student
        turns = play_policies(fight.position(mover), student, student, len(_TEMPERATURES), _TEMPERATURES, self._random)
        line = positions_along(fight.position(mover), turns)[1:]
        return [line[index] for index in self._random.permutation(len(line))[:_FROM_LINE]]
