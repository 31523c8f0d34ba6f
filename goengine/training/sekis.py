"""Training positions around a seki. Only one record in a hundred ends with one, so rollouts make more."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from goengine.board.game import Game
from goengine.board.points import EMPTY, STRIDE, Colour, reading_order, to_vertex
from goengine.board.position import LEGAL
from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.layers import Network
from goengine.training.examples import Example, new_example
from goengine.training.policy_games import RolloutScorer
from goengine.training.positions import Explorer, recorded

_ROLLOUTS = 12  # the most from one record
_WALL = 2  # steps from a seki's stones, within which the board is copied with it
_REACH = 3  # steps from a shared liberty, within which stones are taken off
_MOST_REMOVED = 4
_UNFINISHED = 5  # variations of each seki


def _within(steps: int, centres: Array, points: Array) -> Array:
    """Return the points that are at most so many steps along the lines from one of the centres."""
    offsets = np.subtract(np.divmod(points[:, None], STRIDE), np.divmod(centres[None], STRIDE))
    return points[np.abs(offsets).sum(0).min(1) <= steps]


class SekiExplorer(Explorer):
    def __init__(self, student: Network, size: int, random: np.random.Generator) -> None:
        super().__init__(student, size, random)
        self._points = np.array(reading_order(size, size))
        self._scorer = RolloutScorer(size, random)

    def examples(self, texts: Sequence[bytes]) -> Iterator[Example]:
        """Yield positions for ever: sekis on the records' last boards, and when those run out, the usual ones."""
        for text in texts:
            for game, _ in recorded(text, self._size, 0, self._random):
                if len(shared := self._add_seki(game)):
                    yield from self._play_on(game, shared)
                    for _ in range(_UNFINISHED):
                        yield from self._play_on(self._unfinished(game, shared), shared)
        yield from super().examples(texts)

    def _add_seki(self, game: Game) -> Array:
        """Copy into a game the first seki that a rollout from it ends with. Return the shared liberties, if any."""
        position = game.position()
        points = self._points
        for _ in range(_ROLLOUTS):
            shared = points[self._scorer.ownership(position, 1).ravel() == 0]
            if not len(shared):
                continue
            end = self._scorer.last_board
            stones = points[end.colour[points] != EMPTY]
            inner = stones[np.isin(end.chain[stones], end.chain[_within(1, shared, stones)])]
            copied = _within(_WALL, inner, points)
            black, white, empty = (map(to_vertex, copied[end.colour[copied] == it]) for it in (*Colour, EMPTY))
            with suppress(GoError):  # The copy may take the last liberty of a chain beside it.
                game.set_up(black, white, empty)
                return shared
        return points[:0]

    def _unfinished(self, game: Game, shared: Array) -> Game:
        """Take a few stones off a seki, so that whoever moves first may kill or live."""
        near = map(to_vertex, self._random.permutation(_within(_REACH, shared, self._points)))
        game = game.copy()
        game.set_up(empty=[*filter(game.stone_at, near)][: self._random.integers(_MOST_REMOVED) + 1])
        return game

    def _play_on(self, game: Game, shared: Array) -> Iterator[Example]:
        """Yield a position and two that may follow, of which one begins by filling a shared liberty."""
        game.rules = self._some_rules()
        example = self._with_some_komi(new_example(game.position(Colour(self._random.choice([*Colour])))))
        yield example
        if len(legal := shared[example.legality[shared] == LEGAL]):
            yield from self.after(example, int(self._random.choice(legal)))
