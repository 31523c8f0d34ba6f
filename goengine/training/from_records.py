"""The round of the methods that read games: turn records into samples on every core, learn, and measure."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

import numpy as np

from goengine.errors import GoError
from goengine.training.examples import Example
from goengine.training.games import Games, Order
from goengine.training.network_trainer import NetworkTrainer
from goengine.training.positions import plain_examples
from goengine.training.recipe import SupervisedRecipe
from goengine.training.samples import Samples, sample_cost, sample_count

LAST_SAMPLES = 0.92  # Samples made later than this share of the time would hardly be used.
_GATHERING = 0.5  # the most of the time left that a round's orders take
_ORDERS_PER_WORKER = 6  # in a round


class RecordsTrainer(NetworkTrainer):
    measures: ClassVar[tuple[str, ...]]

    _recipe: SupervisedRecipe
    _games: Games
    _validation: Samples

    @abstractmethod
    def _job(self) -> Callable[[Order], tuple[int, Samples | None]]:
        """Return this round's job, as a `partial`. It returns its order's number, and its samples."""

    def _held_out_examples(self) -> list[Example]:
        recipe = self._recipe
        texts = self._games.held_out[: recipe.validation]
        random = np.random.default_rng(recipe.seed)
        if examples := plain_examples(texts, self._games.main_size, recipe.validation, random):
            return examples
        raise GoError("none of the held-out games could be read")

    def _round(self) -> None:
        recipe = self._recipe
        progress = self.progress
        before = self.progress.labelled
        if progress.seconds < LAST_SAMPLES * recipe.minutes * 60 or not len(self._window):
            job = self._job()
            for number, samples in self._gather(partial(job, order) for order in self._orders()):
                if samples:
                    self._window.add(number, samples)
                    progress.labelled += sample_count(samples)
        if not len(self._window):
            raise GoError("none of the games could be read")
        # A window that is still filling is reused less, or its first positions would be learned by heart.
        reuse = recipe.reuse * min(0.4 + len(self._window) / recipe.window, 1)
        self._learn(reuse * (progress.labelled - before or len(self._window) / 10))
        self._keep_if_best(self._measure(self._validation, *self.measures))

    def _orders(self) -> Iterator[Order]:
        has_time = self._part_of_the_time(_GATHERING)
        for index in range(_ORDERS_PER_WORKER * max(self._executor.workers, 2)):
            if has_time() or not (index or len(self._window)):
                yield self._next_order()

    def _next_order(self) -> Order:
        points = sample_cost(19) * min(max(self._recipe.window // 400, 20), 1000)
        return self._games.order(self._next_seed()[1], points)
