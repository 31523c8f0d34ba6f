"""Where training positions come from: game records, and the student's own play.

Records teach good shape. But a search spends most of its visits off any record, and few records reach the last pass.
So the student also plays on from them, and is then shown what the teacher makes of its mistakes.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from goengine.board.game import Game
from goengine.board.handicap import free_handicap
from goengine.board.points import PASS, SYMMETRIES, Colour
from goengine.board.position import Position, advance
from goengine.board.rules import RULE_SETS, Rules
from goengine.errors import GoError
from goengine.jit.kernel import Array, Record
from goengine.jit.memory import clone_record
from goengine.network.calibration import FASTEST
from goengine.network.inference import infer
from goengine.network.layers import Network
from goengine.records.reading import parse_records
from goengine.training.examples import Example, new_example
from goengine.training.policy_loop import play_policies, policy_runner, positions_along

_RULES = {
    "chinese-kgs": 8,
    "chinese": 3,
    "japanese": 7,
    "aga": 1,
    "new-zealand": 1,
    "tromp-taylor": 2,
    "cgos": 2,
    "stone-scoring": 0.5,
}
_FROM_RECORD = 24  # positions taken from each record
_PLAYED_FROM_RECORD = 40  # and where no teacher has to label them, so that reading is what they cost
_DETOURS = 6  # short lines that the student plays from a record
_DETOUR_LENGTH = 10  # their most moves
_FROM_DETOUR = 3  # positions taken from one, at most
_FOLLOW_UP_LENGTH = 6  # the most moves after a position that the student misjudged
_PLAYED_OUT = 0.2  # the share of records that the student finishes
_FROM_OWN_PLAY = 40  # positions taken from such an ending, or from a game of the student's own
_BLUNDERS = 0.04  # the share of the student's moves that are drawn nearly at random
_BALANCED = 0.4  # the share of positions whose komi is moved until the student finds them about even
_ODD_KOMI = 0.15  # and the share whose komi is moved at random


def _example(game: Game, played: int = PASS) -> Example:
    return new_example(game.position(), played)


def recorded(text: bytes, size: int, count: int, random: np.random.Generator) -> Iterator[tuple[Game, int | None]]:
    """Yield a record's game at `count` random moves, each with its next move, and then at its end, with None.

    A record that is damaged, or of another size, yields what it can.
    """
    try:
        record = parse_records(text)[0]
        if record.width == record.height == size:
            wanted = set(random.permutation(len(record.moves))[:count].tolist())
            for turn, game in enumerate(record.replay()):
                if turn == len(record.moves):
                    yield game.copy(), None
                elif turn in wanted and game.to_move == record.moves[turn].colour:
                    yield game.copy(), game.point(record.moves[turn].vertex)
    except GoError:
        return


def played_examples(
    texts: Sequence[bytes], size: int, random: np.random.Generator, each: int = _PLAYED_FROM_RECORD
) -> Iterator[Example]:
    """Yield positions exactly as they were played, with their moves."""
    for text in texts:
        yield from (_example(game, move) for game, move in recorded(text, size, each, random) if move is not None)


def plain_examples(texts: Sequence[bytes], size: int, count: int, random: np.random.Generator) -> list[Example]:
    """Return up to `count` positions as they were played, but not before a pass, to measure a network by."""
    each = -(-count // max(len(texts), 1))
    return [example for example in played_examples(texts, size, random, each) if example.played != PASS][:count]


class Explorer:
    """Makes varied positions on one size of board."""

    def __init__(self, student: Network, size: int, random: np.random.Generator) -> None:
        self._size = size
        self._random = random
        self._student = policy_runner(student, size, FASTEST)

    def examples(self, texts: Sequence[bytes]) -> Iterator[Example]:
        """Yield positions for ever: from the records, and when they run out, from games of the student's own."""
        random = self._random
        for text in texts:
            found = list(recorded(text, self._size, _FROM_RECORD, random))
            for index, (game, move) in enumerate(found):
                game.rules = self._some_rules()
                yield self._with_some_komi(_example(game, PASS if move is None else move))
                if index == len(found) - 1 and random.random() < _PLAYED_OUT:
                    yield from self._play_out(game)
                elif random.random() < _DETOURS / _FROM_RECORD:
                    yield from self._detour(game)
        while True:
            game = Game(self._size, rules=self._some_rules())
            if random.random() < 0.2:
                game.place_handicap(
                    free_handicap(int(random.integers(2, max(self._size // 2, 2) + 1)), self._size, self._size)
                )
                game.komi = 0.5
            yield from self._play_out(game)

    def after(self, example: Example, move: int) -> Iterator[Example]:
        """Yield positions that may follow: one after a move and a few of the student's, and one after those alone."""
        for first in ([move], []):
            position = clone_record(example.position)
            for point in first:
                advance(position, point, position.to_move)
            self._play(position, int(self._random.integers(_FOLLOW_UP_LENGTH)) + 1 - len(first))
            yield new_example(position)

    def _some_rules(self) -> Rules:
        weights = np.array(list(_RULES.values()))
        return RULE_SETS[self._random.choice(list(_RULES), p=weights / weights.sum())]

    def _play(self, position: Position, most: int) -> Array:
        temperatures = np.where(self._random.random(most) < _BLUNDERS, 4.0, 0.8)
        return play_policies(position, self._student, self._student, most, temperatures, self._random)

    def _detour(self, game: Game) -> Iterator[Example]:
        turns = self._play(game.position(), int(self._random.integers(_DETOUR_LENGTH)) + 1)
        *line, last = positions_along(game.position(), turns)
        earlier = [line[index] for index in self._random.permutation(range(1, len(line)))[: _FROM_DETOUR - 1]]
        yield from (self._with_some_komi(new_example(position)) for position in (*earlier, last))

    def _play_out(self, game: Game) -> Iterator[Example]:
        """Play to the second pass, and yield some positions on the way: the last two, and one after an early pass."""
        line = positions_along(game.position(), self._play(game.position(), round(1.2 * self._size**2)))
        for position in line[1:-1]:
            if self._random.random() < 1.5 / self._size**2:
                advance(early := clone_record(position), PASS, position.to_move)
                yield self._with_some_komi(new_example(early))
        chosen = {*self._random.permutation(len(line))[:_FROM_OWN_PLAY].tolist(), max(len(line) - 2, 0), len(line) - 1}
        yield from (self._with_some_komi(new_example(line[index])) for index in sorted(chosen))

    def _predict(self, example: Example) -> Record:
        """Return the student's prediction, which lasts until its next."""
        infer(self._student, example.position, example.legality, int(self._random.integers(SYMMETRIES)), 1.0, 1)
        return self._student.prediction

    def _with_some_komi(self, example: Example) -> Example:
        """Most positions of a real game are as good as decided, and teach little about the chances of winning."""
        position = example.position
        draw = self._random.random()
        if draw < _BALANCED:
            lead = Colour(position.to_move).sign * self._predict(example).lead
            change = np.clip(lead, -3 * self._size, 3 * self._size) + self._random.normal(0, 2)
        else:
            change = self._random.normal(0, 0.6 * self._size) * (draw < _BALANCED + _ODD_KOMI)
        position.komi += round(2 * change) / 2
        return example
