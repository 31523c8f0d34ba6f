"""Training positions that are nothing but a fight: parts of 19x19 records, set on a small board as `solve` would.

On a whole board, life and death is a small part of each label, and the policy is mostly elsewhere.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from goengine.board.game import Game
from goengine.board.points import EMPTY, PASS, Colour, reading_order, to_vertex, vertex_at
from goengine.board.position import Position
from goengine.jit.kernel import Array
from goengine.solver.enclosures import Survey
from goengine.solver.rectangle import Rectangle
from goengine.solver.surroundings import MARGIN, Surroundings
from goengine.training.examples import Example, new_example
from goengine.training.games import FULL_SIZE
from goengine.training.policy_loop import play_policies, positions_along
from goengine.training.positions import Explorer, recorded

_CUTS = 9  # tried in each record
_AT_NEXT_MOVE = 0.6  # the share of them that are made where the record goes on
_LEAST_SIDE = 5  # of a cut
_FEWEST_STONES = 11
_MOST_REMOVED = 4  # stones, which are taken off one by one until the fight is unsettled
_LEAST_STAKE = 2.5  # stones whose owner depends on who moves first
_LINES = 2  # that the student plays with each player first
_TEMPERATURES = np.array([2.0, 1.0, 1.4, *[1.0] * 11])  # by move. Problems start with unlikely ones.
_FROM_LINE = 2  # positions
_KOMI_NOISE = 3.0


def cut_at(game: Game, focus: int, size: int, random: np.random.Generator) -> Array:
    """Return a board of colours as [y, x], with the stones of a game's corner or side that is nearest to a point.

    That edge becomes the first row. The nearest corner becomes the first point, if the cut reaches it.
    """
    grid = np.reshape(reading_order(game.width, game.height), (game.height, game.width))
    views = [each[::down, ::right] for each in (grid, grid.T) for down in (1, -1) for right in (1, -1)]
    (_, x), grid = min(((np.argwhere(view == focus)[0].tolist(), view) for view in views), key=lambda each: each[0])
    height = int(random.integers(_LEAST_SIDE, size - MARGIN + 1))
    width = int(random.integers(_LEAST_SIDE + 1, size - MARGIN + 2))
    left = 0 if x < width - 1 else x - width // 2
    shown_left = min(left, (size - width) // 2)
    colours = np.full((size, size), EMPTY)
    colours[:height, shown_left : shown_left + width] = game.position().board.colour[grid[:height, left : left + width]]
    return colours


class FightExplorer(Explorer):
    # A tesuji is a few of the teacher's moves in a row, each of which surprises the student.
    follow_ups = (0.22, 0.14, 0.08)
    _follow_up_length = 3

    def examples(self, texts: Sequence[bytes]) -> Iterator[Example]:
        """Yield positions for ever: from the records, and when they run out, from the student's own games."""
        random = self._random
        for text in texts:
            for game, move in recorded(text, FULL_SIZE, _CUTS, random):
                focus = int(random.choice(reading_order(FULL_SIZE, FULL_SIZE)))
                if move is not None and move != PASS and random.random() < _AT_NEXT_MOVE:
                    focus = move
                cut = cut_at(game, focus, self._size, random)
                if np.sum(cut != EMPTY) >= _FEWEST_STONES and (fight := self._unsettled(cut)):
                    yield from self._play_on(fight)
        yield from super().examples([])

    def _unsettled(self, cut: Array) -> Game | None:
        """Return an even game in which the next move among some stones matters, and the rest is settled."""
        bare = Game(self._size)
        black, white = ([vertex_at(x, y) for y, x in np.argwhere(cut == colour).tolist()] for colour in Colour)
        bare.set_up(black, white)
        survey = Survey(bare.position().board)
        stones = sorted(survey.points - survey.empty)
        whole = Rectangle(0, 0, self._size - 1, self._size - 1)
        region = Rectangle.around(stones).widened(bare, 1, 2)
        fight = Surroundings(bare, survey, region, Colour.BLACK, whole).game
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
        """The komi is not made to fit each position, since the student would then read its fate from the komi."""
        for mover in Colour:
            positions = [fight.position(mover)]
            for _ in range(_LINES):
                positions += self._some_of_a_line(fight, mover)
            for position in positions:
                position["komi"] += round(2 * self._random.normal(0, _KOMI_NOISE)) / 2
                yield new_example(position)

    def _some_of_a_line(self, fight: Game, mover: Colour) -> list[Position]:
        student = self._student
        lengths = self._random.permutation(len(_TEMPERATURES))[:_FROM_LINE] + 1
        most = int(lengths.max())
        turns = play_policies(fight.position(mover), student, student, most, _TEMPERATURES[:most], self._random)
        line = positions_along(fight.position(mover), turns)
        return [line[length] for length in lengths if length < len(line)]
