"""Games between bare policies, with no search: the jobs of `train reinforce` and `train value`."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from goengine.board.board import Board
from goengine.board.game import Game
from goengine.board.points import POINTS, SYMMETRIES, Colour, reading_order
from goengine.board.position import LEGAL, Position, advance
from goengine.jit.kernel import Array
from goengine.jit.memory import clone_record
from goengine.jit.random import new_random
from goengine.network.layers import Network
from goengine.playout.policies import BUILTIN_POLICIES, load_policies
from goengine.playout.simulator import new_simulator, sum_rollouts
from goengine.training.examples import Example, inputs, move_samples, new_example, result_targets
from goengine.training.policy_loop import play_policies, policy_runner, positions_along
from goengine.training.recipe import GameSetup
from goengine.training.samples import Samples, joined, rows, turned

_MOVES_PER_POINT = 2  # the cap on a game's length
_JUDGING_ROLLOUTS = 15
_OPENING_MOVES = 4  # In a trial these are drawn from the policy, so that the games differ.
FIRST_CHOICE = 0.02  # a temperature
# Near its first choice a policy blunders less by chance, so a result says more about the moves that it hesitated over.
_TEMPERATURE = 0.5
_HESITANT = 0.9  # A move that is surer than this has nearly no gradient, and is not worth learning from.

_builtin_policies = cache(partial(load_policies, BUILTIN_POLICIES))


class RolloutScorer:
    """Counts games by area, giving each point to whoever owns it after most of some rollouts."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self._grid = np.reshape(reading_order(size, size), (size, size))
        self._simulator = new_simulator(_builtin_policies())
        self._random = new_random(int(random.integers(2**63)))

    @property
    def last_board(self) -> Board:
        """How the last rollout ended."""
        return self._simulator.rollout.state.board

    def ownership(self, position: Position, rollouts: int = _JUDGING_ROLLOUTS) -> Array:
        """Return Black's, as [y, x]."""
        total = np.zeros(POINTS, np.float32)
        sum_rollouts(position, self._random, self._simulator, rollouts, total)
        return np.rint(total[self._grid] / rollouts)

    def result(self, position: Position, rollouts: int = _JUDGING_ROLLOUTS) -> float:
        """Return 1 if Black wins, -1 if White does, or 0."""
        return float(np.sign(self.ownership(position, rollouts).sum() - position.komi))


def trial_games(
    setup: GameSetup,
    first: Network,
    second: Network,
    pairs: int,
    seed: Sequence[int],
    temperature: float = FIRST_CHOICE,
) -> float:
    """Play openings twice, with the colours swapped. Return `first`'s points."""
    random = np.random.default_rng(seed)
    scorer = RolloutScorer(setup.size, random)
    one, other = (policy_runner(network, setup.size) for network in (first, second))
    most = _MOVES_PER_POINT * setup.size**2 - _OPENING_MOVES
    empty = Game(*setup).position()
    points = 0.0
    for _ in range(pairs):
        play_policies(opening := clone_record(empty), other, other, _OPENING_MOVES, 1.0, random)
        for sign, black, white in ((1, one, other), (-1, other, one)):
            play_policies(end := clone_record(opening), black, white, most, temperature, random)
            points += (1 + sign * scorer.result(end)) / 2
    return points


def rewarded_games(setup: GameSetup, learner: Network, opponent: Network, pairs: int, seed: Sequence[int]) -> Samples:
    """Return the learner's moves, each with its game's "reward" and the colour's mean reward as a "baseline"."""
    random = np.random.default_rng(seed)
    scorer = RolloutScorer(setup.size, random)
    one, other = (policy_runner(network, setup.size) for network in (learner, opponent))
    most = _MOVES_PER_POINT * setup.size**2
    empty = Game(*setup).position()
    examples: list[Example] = []
    symmetries: list[int] = []
    rewards: list[float] = []
    baselines: list[float] = []
    for first, sign, black, white in ((0, 1, one, other), (1, -1, other, one)):
        results = []
        for _ in range(pairs):
            turns = play_policies(end := clone_record(empty), black, white, most, _TEMPERATURE, random)
            results.append(sign * scorer.result(end))
            line = positions_along(empty, turns)
            for index in range(first, len(turns), 2):
                if turns["confidence"][index] < _HESITANT or index < 2:
                    examples.append(new_example(line[index], int(turns["move"][index])))
                    symmetries.append(turns["symmetry"][index])
                    rewards.append(results[-1])
        baselines += [sum(results) / pairs] * (len(rewards) - len(baselines))
    targets = {"reward": np.array(rewards, np.float32), "baseline": np.array(baselines, np.float32)}
    targets["temperature"] = np.full(len(examples), _TEMPERATURE, np.float32)
    samples = move_samples(examples, learner) | targets
    # A network answers each symmetry a little differently. Under any other than the one that it chose by, the gradient
    # would be biased: after lost games it would unlearn its own moves, good or bad.
    return joined([turned(rows(samples, np.equal(symmetries, each)), each) for each in range(SYMMETRIES)])


def valued_positions(setup: GameSetup, policy: Network, games: int, seed: Sequence[int]) -> Samples:
    """Return one position from each game, with how the game ended and with the result of one "rollout" from it.

    As in AlphaGo, the position follows a random move at a random turn, so that the value network meets bad moves too.
    """
    random = np.random.default_rng(seed)
    scorer = RolloutScorer(setup.size, random)
    runner = policy_runner(policy, setup.size)
    empty = Game(*setup).position()
    examples: list[Example] = []
    rollouts = []
    endings = []
    while len(examples) < games:
        position = clone_record(empty)
        play_policies(position, runner, runner, int(random.integers(setup.size**2)), 1.0, random)
        if position.passes < 2:
            legal = np.flatnonzero(new_example(position).legality == LEGAL)
            advance(position, int(random.choice(legal)), position.to_move)
            examples.append(new_example(clone_record(position)))
            rollouts.append(Colour(position.to_move).sign * scorer.result(position, 1))
            play_policies(position, runner, runner, _MOVES_PER_POINT * setup.size**2 - position.turn, 1.0, random)
            endings.append(scorer.ownership(position))
    margins = np.sum(endings, (1, 2)) - setup.komi
    targets = result_targets(examples, np.sign(margins), margins, np.array(endings))
    return inputs(examples, policy) | targets | {"rollout": np.array(rollouts, np.float32)}
