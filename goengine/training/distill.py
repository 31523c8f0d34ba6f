"""Distillation: a small network learns to give a larger one's answers, on records and on its own play."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from goengine.jobs.parcels import Parcel
from goengine.network.archive import save_network
from goengine.network.catalogue import find_network
from goengine.network.layers import OUTPUTS, Network
from goengine.network.loading import load_network
from goengine.network.operations.convolution import Convolution
from goengine.network.twin import find_device, on_device
from goengine.training.from_records import RecordsTrainer
from goengine.training.games import Games, Order
from goengine.training.labelling import label_order
from goengine.training.recipe import RecordsRecipe
from goengine.training.samples import Samples, rows
from goengine.training.teacher import encode_examples, label, on_cpu, with_hints

_CALIBRATION = 200  # positions from which the hints are chosen


@dataclass(frozen=True, kw_only=True)
class DistillRecipe(RecordsRecipe):
    teacher: str


class Distillation(RecordsTrainer):
    method = "distill"
    losses: ClassVar = {"policy": 1.0, "soft_policy": 2.0, "outcome": 2.0, "score": 1.0, "ownership": 8.0, "hint": 3.0}
    measures = ("matches_teacher", "matches_record", "lead_error")

    def __init__(self, recipe: DistillRecipe) -> None:
        find_device(recipe.device)  # before the games are read, which takes a while
        self._teacher = load_network(find_network(recipe.teacher))
        games = Games(recipe.games, recipe.max_games, recipe.sizes, recipe.seed)
        super().__init__(recipe, {"--teacher": self._teacher.name}, games)
        self._parcel = Parcel(self._teacher)
        self._backend = None if recipe.device == "cpu" else on_device(self._teacher, recipe.device, (*OUTPUTS, "hint"))

    def _trainable(self) -> Network:
        """Give the teacher its hints, and the student a layer that guesses them."""
        path = self._recipe.run / "teacher.npz"

        def labelled() -> Samples:
            samples = encode_examples(self._held_out_examples(), self._initial, self._teacher)
            teacher = with_hints(self._teacher, rows(samples, slice(_CALIBRATION)))
            save_network(teacher, path)
            return label(samples, teacher, on_cpu(teacher, self._games.main_size))

        self._validation, self._teacher = self._held_out(labelled), load_network(path)
        shape = 1, 1, self._initial.shapes["trunk"].channels, self._teacher.shapes["hint"].channels
        weights = np.random.default_rng(self._recipe.seed).normal(0, 0.05, shape).astype(np.float32)
        return replace(self._initial, layers=(*self._initial.layers, Convolution("hint", "trunk", weights)))

    def _notes(self) -> dict[str, Any]:
        return {"teacher": self._teacher.name, "labels": "model-labelled"}

    def _job_maker(self) -> Callable[[Order], Callable[[], tuple[int, Samples | None]]]:
        student = Parcel(self.network())
        return lambda order: partial(label_order, order, student, self._parcel, self._backend is None)

    def _finished(self, samples: Samples) -> Samples:
        return label(samples, self._teacher, self._backend) if self._backend else samples
