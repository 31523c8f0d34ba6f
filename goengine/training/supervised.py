"""AlphaGo's first stage: a policy network learns to predict the moves of game records."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from goengine.jobs.shared import share
from goengine.network.design import without_values
from goengine.training.examples import move_samples
from goengine.training.from_records import RecordsTrainer
from goengine.training.games import Games, Order
from goengine.training.labelling import read_order
from goengine.training.recipe import SupervisedRecipe
from goengine.training.samples import Samples


class Supervision(RecordsTrainer):
    method = "supervised"
    losses: ClassVar = {"policy": 1.0}
    measures = ("matches_record",)
    report = "{labelled:,} positions; loss {loss:.3f}, predicts {matches_record:.1%} of held-out moves"

    def __init__(self, recipe: SupervisedRecipe) -> None:
        super().__init__(recipe)
        self._games = Games(recipe.games, recipe.max_games, recipe.sizes, recipe.seed, all_sizes=False)
        if not recipe.start:
            self._initial = without_values(self._initial)

    def _open(self) -> None:
        super()._open()
        self._validation = self._held_out(lambda: move_samples(self._held_out_examples(), self._initial))
        self._network = share(self._initial)

    def _job(self) -> Callable[[Order], tuple[int, Samples | None]]:
        return partial(read_order, self._network)
