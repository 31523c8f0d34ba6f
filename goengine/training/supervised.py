"""AlphaGo's first stage: a policy network learns to predict the moves of game records."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from goengine.jobs.parcels import Parcel
from goengine.network.design import without_values
from goengine.network.layers import Network
from goengine.training.examples import move_samples
from goengine.training.from_records import RecordsTrainer
from goengine.training.games import Games, Order
from goengine.training.labelling import read_order
from goengine.training.recipe import RecordsRecipe
from goengine.training.samples import Samples


class Supervision(RecordsTrainer):
    method = "supervised"
    losses: ClassVar = {"policy": 1.0}
    measures = ("matches_record",)

    def __init__(self, recipe: RecordsRecipe) -> None:
        super().__init__(recipe, {}, Games(recipe.games, recipe.max_games, recipe.sizes, recipe.seed, all_sizes=False))
        self._validation = self._held_out(lambda: move_samples(self._held_out_examples(), self._initial))
        self._parcel = Parcel(self._initial)

    def _untrained(self, network: Network) -> Network:
        return without_values(network)

    def _job_maker(self) -> Callable[[Order], Callable[[], tuple[int, Samples | None]]]:
        return lambda order: partial(read_order, order, self._parcel)
