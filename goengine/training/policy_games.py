"""Games between bare policies, with no search: the jobs of `train reinforce` and `train value`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.game import Game
from goengine.board.points import BLACK, PASS, POINTS, reading_order
from goengine.board.position import LEGAL, Position, advance, fill_verdicts
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import clone_record, local_array, new_record
from goengine.jit.random import new_random, random_below, random_fraction
from goengine.jobs.parcels import Parcel
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.program import build_program
from goengine.playout.policies import Policies
from goengine.search.by_network import SYMMETRIES
from goengine.search.by_rollouts import new_simulator, sum_rollouts
from goengine.search.tree import WORKER
from goengine.training.examples import Example, inputs, move_samples, new_example, result_targets
from goengine.training.samples import Samples

_MOVES_A_POINT = 2  # the cap on a game's length
_JUDGING_ROLLOUTS = 15
_OPENING_MOVES = 4  # In a trial these are drawn from the policy, so that the games differ.
_FIRST_CHOICE = 0.02  # a temperature


class Terms(NamedTuple):
    size: int
    komi: float
    rollouts: Parcel[Policies]  # They settle which stones are dead.


class Ending(NamedTuple):
    """From Black's view."""

    margin: float
    ownership: Array  # [y, x]

    @property
    def result(self) -> float:
        return float(np.sign(self.margin))


@kernel
def _play(position: Position, black: Runner, white: Runner, temperature: float, random: Record, moves: Array) -> int:
    """Draw moves until two passes, or until `moves` is full. Return how many there were."""
    verdicts = local_array(POINTS, np.uint8)
    for turn in range(len(moves)):
        if position.passes >= 2:
            return turn
        runner = black if position.to_move == BLACK else white
        fill_verdicts(position, verdicts)
        infer(runner, position, verdicts, random_below(random, SYMMETRIES), temperature)
        left, moves[turn] = random_fraction(random), PASS
        for point in range(POINTS):
            if left >= 0 and verdicts[point] == LEGAL and runner.opinion.policy[point] > 0:
                left, moves[turn] = left - runner.opinion.policy[point], point
        advance(position, moves[turn], position.to_move)
    return len(moves)


class Table:
    def __init__(self, terms: Terms, networks: Sequence[Parcel[Network]], seed: Sequence[int]) -> None:
        size = terms.size
        with threadpool_limits(1):
            self.runners = [new_runner(each.content, build_program(each.content, size, size)) for each in networks]
        self.random, self._area = np.random.default_rng(seed), size * size
        self._empty = Game(size, terms.komi).position()
        self._grid = np.array(reading_order(size, size)).reshape(size, size)
        self._simulator, self._worker = new_simulator(terms.rollouts.content), new_record(WORKER)
        self._worker.random = new_random(int(self.random.integers(2**63)))

    def new_position(self) -> Position:
        return clone_record(self._empty)

    def play(self, position: Position, black: Runner, white: Runner, temperature: float, most: int = -1) -> list[int]:
        """Play on, by default to the end, and return the moves."""
        moves = np.zeros(most if most >= 0 else max(_MOVES_A_POINT * self._area - position.turn, 0), np.int64)
        return moves[: _play(position, black, white, temperature, self._worker.random, moves)].tolist()

    def roll_out(self, position: Position, count: int = _JUDGING_ROLLOUTS) -> Ending:
        """Give each point to whoever owns it after most of the rollouts."""
        total = np.zeros(POINTS, np.float32)
        sum_rollouts(position, self._worker, self._simulator, count, total)
        ownership = np.rint(total[self._grid] / count)
        return Ending(float(ownership.sum() - position.komi), ownership)


def trial_games(
    terms: Terms, first: Parcel[Network], second: Parcel[Network], pairs: int, seed: Sequence[int]
) -> float:
    """Play openings twice, with the colours swapped, by each side's first choice. Return `first`'s points."""
    table, points = Table(terms, (first, second), seed), 0.0
    one, other = table.runners
    for _ in range(pairs):
        table.play(opening := table.new_position(), other, other, 1.0, _OPENING_MOVES)
        for sign, black, white in ((1, one, other), (-1, other, one)):
            table.play(position := clone_record(opening), black, white, _FIRST_CHOICE)
            points += (1 + sign * table.roll_out(position).result) / 2
    return points


def rewarded_games(
    terms: Terms, learner: Parcel[Network], opponent: Parcel[Network], pairs: int, seed: Sequence[int]
) -> Samples:
    """Return each of the learner's moves, with its game's "reward" and the colour's mean reward as a "baseline"."""
    table = Table(terms, (learner, opponent), seed)
    one, other = table.runners
    examples: list[Example] = []
    rewards: list[float] = []
    baselines: list[float] = []
    for sign, black, white in ((1, one, other), (-1, other, one)):
        results = []
        for _ in range(pairs):
            moves = table.play(end := table.new_position(), black, white, 1.0)
            results.append(sign * table.roll_out(end).result)
            position = table.new_position()
            for move in moves:
                if (position.to_move == BLACK) == (sign == 1):
                    examples.append(new_example(clone_record(position), move))
                    rewards.append(results[-1])
                advance(position, move, position.to_move)
        baselines += [sum(results) / pairs] * (len(rewards) - len(baselines))
    targets = {"reward": np.array(rewards, np.float32), "baseline": np.array(baselines, np.float32)}
    return move_samples(examples, learner.content) | targets


def valued_positions(terms: Terms, policy: Parcel[Network], games: int, seed: Sequence[int]) -> Samples:
    """Return one position from each game, with how the game ended and with the result of one "rollout" from it.

    As in AlphaGo, the position follows a random move at a random turn, so that the value network meets bad moves too.
    """
    table, endings, rollouts = Table(terms, (policy,), seed), [], []
    examples: list[Example] = []
    (runner,) = table.runners
    while len(examples) < games:
        table.play(position := table.new_position(), runner, runner, 1.0, int(table.random.integers(terms.size**2)))
        legal = np.flatnonzero(new_example(position).verdicts == LEGAL)
        if position.passes < 2:
            advance(position, int(table.random.choice(legal)), position.to_move)
            examples.append(new_example(clone_record(position)))
            rollouts.append(table.roll_out(position, 1).result * (1 if position.to_move == BLACK else -1))
            table.play(position, runner, runner, 1.0)
            endings.append(table.roll_out(position))
    margins, ownership = map(np.array, zip(*endings, strict=True))
    targets = result_targets(examples, np.sign(margins), margins, ownership)
    return inputs(examples, policy.content) | targets | {"rollout": np.array(rollouts, np.float32)}
