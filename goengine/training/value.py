"""AlphaGo's third stage: a value network learns how a policy's games against itself end.

All the positions of a game share one result, so a network that saw several could learn the game instead of the board.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import ClassVar

from goengine.jobs.shared import share
from goengine.training.network_trainer import NetworkTrainer
from goengine.training.policy_games import valued_positions
from goengine.training.recipe import ValueRecipe
from goengine.training.samples import Samples, joined, sample_count

_JOBS_PER_WORKER = 10  # in a round
_POINTS_PER_JOB = 200 * 81  # a job's games, times the board's area
_GATHERING = 0.7  # the most of the time left that a round's games take
_HELD_OUT_GAMES = 50  # in a job


class ValueTraining(NetworkTrainer):
    method = "value"
    losses: ClassVar = {"outcome": 1.0, "margin": 0.5, "ownership": 2.0}
    report = "{games:,} games; squared error on unseen games {value_error:.3f}, one rollout's {rollout_error:.3f}"

    _recipe: ValueRecipe

    def _open(self) -> None:
        super()._open()
        self._job = partial(valued_positions, self._recipe.setup, share(self._initial))

    @cached_property
    def _validation(self) -> Samples:
        """Its games need the executor, so they cannot be played before the first round."""
        return self._held_out(self._unseen_games)

    def _round(self) -> None:
        recipe = self._recipe
        progress = self.progress
        validation = self._validation

        def jobs() -> Iterator[partial[Samples]]:
            has_time = self._part_of_the_time(_GATHERING)
            for index in range(_JOBS_PER_WORKER * self._executor.workers):
                if has_time() or not index:
                    yield partial(self._job, _POINTS_PER_JOB // max(recipe.size, 9) ** 2, self._next_seed())

        number = progress.orders
        samples = joined(list(self._gather(jobs())))
        self._window.add(number, samples)
        progress.games = progress.labelled = progress.labelled + sample_count(samples)
        self._learn(recipe.reuse * sample_count(samples))
        self._keep_if_best(self._measure(validation, "value_error", "rollout_error"))

    def _unseen_games(self) -> Samples:
        wanted = self._recipe.validation
        counts = (min(_HELD_OUT_GAMES, wanted - start) for start in range(0, wanted, _HELD_OUT_GAMES))
        # No job of the training has a seed of three numbers.
        jobs = (partial(self._job, count, (self._recipe.seed, index, 1)) for index, count in enumerate(counts))
        return joined(list(self._gather(jobs)))
