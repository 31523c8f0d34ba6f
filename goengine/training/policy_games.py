"""Games between bare policies, with no search: the jobs of `train reinforce` and `train value`."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from goengine.board.game import Game
from goengine.board.points import POINTS, SYMMETRIES, reading_order, to_vertex
from goengine.board.position import LEGAL
from goengine.jit.kernel import Array
from goengine.jit.random import new_random
from goengine.network.layers import Network
from goengine.playout.policies import BUILTIN_POLICIES, load_policies
from goengine.playout.simulator import new_simulator, sum_rollouts
from goengine.training.examples import Example, inputs, move_samples, new_example, result_targets
from goengine.training.game_loop import DrawnMove, PolicyPlayer, play, play_pair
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

    def __init__(self, random: np.random.Generator) -> None:
        self._simulator = new_simulator(_builtin_policies())
        self._random = new_random(int(random.integers(2**63)))

    def ownership(self, game: Game, rollouts: int = _JUDGING_ROLLOUTS) -> Array:
        """Return Black's, as [y, x]."""
        total = np.zeros(POINTS, np.float32)
        sum_rollouts(game.position(), self._random, self._simulator, rollouts, total)
        return np.rint(total[reading_order(game.width, game.height)] / rollouts).reshape(game.height, game.width)

    def margin(self, game: Game, rollouts: int = _JUDGING_ROLLOUTS) -> float:
        """Return Black's."""
        return float(self.ownership(game, rollouts).sum() - game.komi)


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
    scorer = RolloutScorer(random)
    one, other = (PolicyPlayer(network, setup.size, random, temperature) for network in (first, second))
    draw = partial(other, temperature=1.0)
    points = 0.0
    for _ in range(pairs):
        play(opening := Game(*setup), draw, draw, _OPENING_MOVES)
        points += play_pair(opening, one, other, _MOVES_PER_POINT * setup.size**2 - _OPENING_MOVES, scorer.margin)
    return points


def rewarded_games(setup: GameSetup, learner: Network, opponent: Network, pairs: int, seed: Sequence[int]) -> Samples:
    """Return the learner's moves, each with its game's "reward" and the colour's mean reward as a "baseline"."""
    random = np.random.default_rng(seed)
    scorer = RolloutScorer(random)
    one, other = (PolicyPlayer(network, setup.size, random, _TEMPERATURE) for network in (learner, opponent))
    moves: list[DrawnMove] = []
    rewards: list[float] = []
    baselines: list[float] = []

    def recording(game: Game) -> str:
        vertex = one(game)
        if one.latest.confidence < _HESITANT or len(game.history) < 2:
            moves.append(one.latest)
        return vertex

    for sign, black, white in ((1, recording, other), (-1, other, recording)):
        results = []
        for _ in range(pairs):
            play(game := Game(*setup), black, white, _MOVES_PER_POINT * setup.size**2)
            results.append(sign * np.sign(scorer.margin(game)))
            rewards += results[-1:] * (len(moves) - len(rewards))
        baselines += [sum(results) / pairs] * (len(moves) - len(baselines))
    targets = {"reward": np.array(rewards, np.float32), "baseline": np.array(baselines, np.float32)}
    targets["temperature"] = np.full(len(moves), _TEMPERATURE, np.float32)
    samples = move_samples([move.example for move in moves], learner) | targets
    # A network answers each symmetry a little differently. Under any other than the one that it chose by, the gradient
    # would be biased: after lost games it would unlearn its own moves, good or bad.
    symmetries = np.array([move.symmetry for move in moves])
    return joined([turned(rows(samples, symmetries == each), each) for each in range(SYMMETRIES)])


def valued_positions(setup: GameSetup, policy: Network, games: int, seed: Sequence[int]) -> Samples:
    """Return one position from each game, with how the game ended and with the result of one "rollout" from it.

    As in AlphaGo, the position follows a random move at a random turn, so that the value network meets bad moves too.
    """
    random = np.random.default_rng(seed)
    scorer = RolloutScorer(random)
    player = PolicyPlayer(policy, setup.size, random)
    examples: list[Example] = []
    rollouts = []
    endings = []
    while len(examples) < games:
        play(game := Game(*setup), player, player, int(random.integers(setup.size**2)))
        if game.passes < 2:
            legal = np.flatnonzero(new_example(game.position()).legality == LEGAL)
            game.play(game.to_move, to_vertex(int(random.choice(legal))))
            examples.append(new_example(game.position()))
            rollouts.append(game.to_move.sign * np.sign(scorer.margin(game, 1)))
            play(game, player, player, _MOVES_PER_POINT * setup.size**2 - len(game.history))
            endings.append(scorer.ownership(game))
    margins = np.sum(endings, (1, 2)) - setup.komi
    targets = result_targets(examples, np.sign(margins), margins, np.array(endings))
    return inputs(examples, policy) | targets | {"rollout": np.array(rollouts, np.float32)}
