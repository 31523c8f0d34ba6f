"""Games between bare policies, with no search: the jobs of `train reinforce` and `train value`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.game import Game
from goengine.board.points import BLACK, POINTS, SYMMETRIES, WHITE, reading_order
from goengine.board.position import LEGAL, Position, advance, fill_verdicts
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import clone_record, local_array
from goengine.jit.random import new_random, random_below, random_fraction
from goengine.jobs.parcels import Parcel
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.program import build_program
from goengine.playout.policies import Policies
from goengine.playout.simulator import new_simulator, sum_rollouts
from goengine.training.examples import Example, inputs, move_samples, new_example, result_targets
from goengine.training.samples import Samples, joined, rows, turned

_MOVES_A_POINT = 2  # the cap on a game's length
_JUDGING_ROLLOUTS = 15
_OPENING_MOVES = 4  # In a trial these are drawn from the policy, so that the games differ.
FIRST_CHOICE = 0.02  # a temperature
# Near its first choice a policy blunders less by chance, so a result says more about the moves that it hesitated over.
_TEMPERATURE = 0.5
_HESITANT = 0.9  # A move that is surer than this has nearly no gradient, and is not worth learning from.

# `confidence` is the chance of the likeliest move.
TURN = np.dtype([("move", np.int64), ("symmetry", np.int64), ("confidence", np.float64)], align=True)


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
def _play(position: Position, black: Runner, white: Runner, temperature: float, random: Record, turns: Array) -> int:
    """Draw moves until two passes, or until `turns` is full. Return how many there were."""
    verdicts = local_array(POINTS, np.uint8)
    for index in range(len(turns)):
        if position.passes >= 2:
            return index
        runner, turn = black if position.to_move == BLACK else white, turns[index]
        fill_verdicts(position, verdicts)
        turn.symmetry = random_below(random, SYMMETRIES)
        infer(runner, position, verdicts, turn.symmetry, temperature, 1)
        left = random_fraction(random)
        for point in range(POINTS):
            chance = runner.opinion.policy[point] if verdicts[point] == LEGAL else 0
            turn.confidence = max(turn.confidence, chance)
            if left >= 0 and chance > 0:
                left, turn.move = left - chance, point
        advance(position, turn.move, position.to_move)
    return len(turns)


class Table:
    def __init__(self, terms: Terms, networks: Sequence[Parcel[Network]], seed: Sequence[int]) -> None:
        size = terms.size
        with threadpool_limits(1):
            self.runners = [new_runner(each.content, build_program(each.content, size, size)) for each in networks]
        self.random, self._area = np.random.default_rng(seed), size * size
        self._empty = Game(size, terms.komi).position()
        self._grid = np.array(reading_order(size, size)).reshape(size, size)
        self._simulator = new_simulator(terms.rollouts.content)
        self._dice = new_random(int(self.random.integers(2**63)))

    def new_position(self) -> Position:
        return clone_record(self._empty)

    def play(self, position: Position, black: Runner, white: Runner, temperature: float, most: int = -1) -> Array:
        """Play on, by default to the end, and return a TURN for each move."""
        turns = np.zeros(most if most >= 0 else max(_MOVES_A_POINT * self._area - position.turn, 0), TURN)
        return turns[: _play(position, black, white, temperature, self._dice, turns)]

    def roll_out(self, position: Position, count: int = _JUDGING_ROLLOUTS) -> Ending:
        """Give each point to whoever owns it after most of the rollouts."""
        total = np.zeros(POINTS, np.float32)
        sum_rollouts(position, self._dice, self._simulator, count, total)
        ownership = np.rint(total[self._grid] / count)
        return Ending(float(ownership.sum() - position.komi), ownership)


def trial_games(
    terms: Terms,
    first: Parcel[Network],
    second: Parcel[Network],
    pairs: int,
    seed: Sequence[int],
    temperature: float = FIRST_CHOICE,
) -> float:
    """Play openings twice, with the colours swapped. Return `first`'s points."""
    table, points = Table(terms, (first, second), seed), 0.0
    one, other = table.runners
    for _ in range(pairs):
        table.play(opening := table.new_position(), other, other, 1.0, _OPENING_MOVES)
        for sign, black, white in ((1, one, other), (-1, other, one)):
            table.play(position := clone_record(opening), black, white, temperature)
            points += (1 + sign * table.roll_out(position).result) / 2
    return points


def rewarded_games(
    terms: Terms, learner: Parcel[Network], opponent: Parcel[Network], pairs: int, seed: Sequence[int]
) -> Samples:
    """Return the learner's moves, each with its game's "reward" and the colour's mean reward as a "baseline"."""
    table = Table(terms, (learner, opponent), seed)
    one, other = table.runners
    examples: list[Example] = []
    rewards: list[float] = []
    baselines: list[float] = []
    symmetries: list[int] = []
    for sign, black, white in ((1, one, other), (-1, other, one)):
        results = []
        for _ in range(pairs):
            turns = table.play(end := table.new_position(), black, white, _TEMPERATURE)
            results.append(sign * table.roll_out(end).result)
            position = table.new_position()
            for index, (move, symmetry, confidence) in enumerate(turns.tolist()):
                if (index % 2 == 0) == (sign == 1) and (confidence < _HESITANT or index < 2):
                    examples.append(new_example(clone_record(position), move))
                    rewards.append(results[-1])
                    symmetries.append(symmetry)
                advance(position, move, WHITE if index % 2 else BLACK)
        baselines += [sum(results) / pairs] * (len(rewards) - len(baselines))
    targets = {"reward": np.array(rewards, np.float32), "baseline": np.array(baselines, np.float32)}
    targets["temperature"] = np.full(len(examples), _TEMPERATURE, np.float32)
    # A network answers each symmetry a little differently. Under any other than the one that it chose by, the gradient
    # would be biased: after lost games it would unlearn its own moves, good or bad.
    samples = move_samples(examples, learner.content) | targets
    return joined([turned(rows(samples, np.equal(symmetries, each)), each) for each in range(SYMMETRIES)])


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
