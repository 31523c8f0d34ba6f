"""Learning the rollout policy and the tree policy from game records.

A run first chooses a vocabulary: the patterns that are commonest in a sample of the games. It then goes in rounds:
learn from more games, measure on held-out ones, save.
"""

from dataclasses import replace

import numpy as np

from goengine import __version__
from goengine.errors import GoError
from goengine.features.patterns import DIAMOND_BITS, SQUARE_BITS
from goengine.jit.kernel import Array
from goengine.playout.policies import Policies, load_policies, save_policies, untrained_policies
from goengine.playout.vocabulary import Vocabulary, answers_to, commonest
from goengine.records.corpus import is_held_out, read_corpus
from goengine.training.move_prediction import TALLY, AdagradWeights, Replayer
from goengine.training.recipe import PlayoutRecipe
from goengine.training.trainer import Trainer

_NAMES = ("rollout", "tree")
_SAMPLE_GAMES = 8000
_SQUARES = 8000  # the most patterns of each kind
_RESPONSES = 12_000
_DIAMONDS = 30_000
_LEAST_COUNT = 4  # A rarer pattern is dropped.
_RATE = 0.4
_FIRST_SQUARED_GRADIENT = 0.5  # It keeps a rare pattern's first steps small.
_ROUND_SECONDS = 20


def _new_weights(weights: Array) -> AdagradWeights:
    return AdagradWeights(weights.copy(), np.full_like(weights, _FIRST_SQUARED_GRADIENT), np.zeros_like(weights))


def choose_vocabulary(texts: list[bytes]) -> Vocabulary:
    replayer = Replayer(untrained_policies())
    played, answered = np.concatenate([replayer.patterns(text) for text in texts]).T
    if not len(played):
        raise GoError("none of the games could be used; they must start on an empty board")
    return Vocabulary(
        commonest(played % (1 << SQUARE_BITS), _SQUARES, 1),
        answers_to(commonest(answered[answered >= 0], _RESPONSES, _LEAST_COUNT)),
        commonest(played % (1 << DIAMOND_BITS), _DIAMONDS, _LEAST_COUNT),
    )


def measure(policies: Policies, texts: list[bytes]) -> dict[str, float]:
    """Return each policy's mean loss, and how often its first choice is the record's move. Passes are left out."""
    replayer = Replayer(policies)
    tallies = np.zeros(len(_NAMES), TALLY)
    weights = _new_weights(policies.rollout_weights), _new_weights(policies.tree_weights)
    for text in texts:
        replayer.study(text, *weights, 0, tallies)
    measured: dict[str, float] = {"moves": int(tallies["moves"][0])}
    for name, (moves, hits, loss) in zip(_NAMES, tallies.tolist(), strict=True):
        measured |= {f"{name}_loss": loss / max(moves, 1), f"{name}_matches": hits / max(moves, 1)}
    return measured


class PlayoutTraining(Trainer):
    method = "playout"
    report = (
        "{steps:,} games, {trained:,} moves; the rollout policy predicts {rollout_matches:.1%}, "
        "the tree policy {tree_matches:.1%}"
    )
    decay_share = 0.5

    def __init__(self, recipe: PlayoutRecipe) -> None:
        super().__init__(recipe, {})
        random = np.random.default_rng(recipe.seed)
        texts = [text for source in recipe.games for text in read_corpus(source, recipe.max_games)]
        self._games = [texts[index] for index in random.permutation(len(texts)) if not is_held_out(texts[index])]
        self._held_out = [text for text in texts if is_held_out(text)][: recipe.validation]
        if not (self._games and self._held_out):
            raise GoError("too few games: some are needed to learn from, and some are held out")

    def _open(self) -> None:
        if not self._run.initial.exists():
            save_policies(untrained_policies(choose_vocabulary(self._games[:_SAMPLE_GAMES])), self._run.initial)
        self._initial = load_policies(self._run.initial)
        self._weights = _new_weights(self._initial.rollout_weights), _new_weights(self._initial.tree_weights)
        self.progress = self._run.restore(self._load)
        self._replayer = Replayer(self._initial)
        self._replayer.study(
            self._games[0], *self._weights, 0, np.zeros(len(_NAMES), TALLY)
        )  # to compile off the clock

    def _checkpoint(self) -> dict[str, Array]:
        weights = zip(_NAMES, self._weights, strict=True)
        return {f"{name}/{key}": array for name, policy in weights for key, array in policy._asdict().items()}

    def _load(self, stored: dict[str, Array]) -> None:
        for name, array in self._checkpoint().items():
            array[:] = stored[name]

    def _round(self) -> None:
        progress = self.progress
        ends = min(progress.seconds + _ROUND_SECONDS, self._end)
        while progress.seconds < ends:
            tallies = np.zeros(len(_NAMES), TALLY)
            text = self._games[progress.steps % len(self._games)]
            self._replayer.study(text, *self._weights, _RATE * self._rate(), tallies)
            self._count_step(int(tallies["moves"][0]))
            self._tick()
        self._measure()

    def _measure(self) -> None:
        progress = self.progress
        rollout, tree = self._weights
        notes = {"goengine": __version__, "seed": self._recipe.seed, "games": progress.steps, "moves": progress.trained}
        policies = replace(self._initial, rollout_weights=rollout.weights, tree_weights=tree.weights, notes=notes)
        measured = measure(policies, self._held_out)
        measured["loss"] = measured["rollout_loss"] + measured["tree_loss"]
        if progress.is_best(measured):
            save_policies(policies, self._run.best)
        progress.note(measured)
