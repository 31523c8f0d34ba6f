"""Distillation: a small network learns to give a larger one's answers, on records and on its own play."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from goengine.jit.kernel import Array
from goengine.jit.processor import HAS_INT8_DOT, HAS_INT16_DOT
from goengine.jobs.shared import share
from goengine.network.archive import save_network
from goengine.network.catalogue import find_network
from goengine.network.layers import OUTPUTS, Backend, Network
from goengine.network.loading import load_network
from goengine.network.operations.convolution import Convolution
from goengine.training.from_records import RecordsTrainer
from goengine.training.games import Games, Order
from goengine.training.labelling import label_order
from goengine.training.recipe import DistillRecipe
from goengine.training.samples import HINT_SCALE, Samples, rows
from goengine.training.soap import Soap
from goengine.training.teacher import encode_examples, label, on_cpu, with_hints

_CALIBRATION = 200  # positions from which the hints are chosen

_RIDGE = 1e-3  # of the points, added to the diagonal


def _hint_weights(student: Backend, samples: Samples) -> Array:
    """Fit the hints to the student's trunk. With random weights, their error would undo what it has learned."""
    trunk = student(samples["planes"], samples["scalars"])["trunk"]
    trunk = trunk.reshape(-1, trunk.shape[-1])
    hints = samples["hint"].reshape(len(trunk), -1) / HINT_SCALE
    moments = trunk.T @ trunk + _RIDGE * len(trunk) * np.eye(trunk.shape[1])
    return np.linalg.solve(moments, trunk.T @ hints).astype(np.float32)[None, None]


class Distillation(RecordsTrainer):
    method = "distill"
    losses: ClassVar = {"policy": 1.0, "soft_policy": 2.0, "outcome": 2.0, "score": 1.0, "ownership": 8.0, "hint": 3.0}
    optimiser = Soap
    in_int8 = HAS_INT8_DOT
    in_int16 = HAS_INT16_DOT
    measures = ("matches_teacher", "matches_record", "lead_error")
    report = (
        "{labelled:,} positions, {trained:,} samples; loss {loss:.3f}, the teacher's move {matches_teacher:.1%}, "
        "the record's {matches_record:.1%}"
    )

    def __init__(self, recipe: DistillRecipe) -> None:
        super().__init__(recipe)
        self._teacher = self._run.network_for("--teacher", recipe.teacher)
        self._settings["--teacher"] = self._teacher.name
        self._notes = {"teacher": self._teacher.name, "labels": "model-labelled"}
        self._second = load_network(find_network(recipe.second_teacher)) if recipe.second_teacher else None
        self._second_share = recipe.second_share
        self._explorer = load_network(find_network(recipe.explorer)) if recipe.explorer else None
        if self._second:
            self._notes["second_teacher"] = self._second.name
        self._games = Games(recipe.games, recipe.max_games, recipe.sizes, recipe.seed)

    def _open(self) -> None:
        super()._open()
        self._shared_teacher = share(self._teacher)
        self._shared_second = self._second and share(self._second)

    def _backend(self, network: Network, names: Sequence[str]) -> Backend:
        """Return an exact back end for the held-out positions."""
        return on_cpu(network, self._games.main_size, names)

    def _trainable(self) -> Network:
        """Give the teacher its hints, and the student a layer that guesses them."""
        path = self._run.teacher

        def labelled() -> Samples:
            samples = encode_examples(self._held_out_examples(), self._initial, self._teacher)
            teacher = with_hints(self._teacher, rows(samples, slice(_CALIBRATION)), self._backend)
            save_network(teacher, path)
            return label(samples, teacher, self._backend(teacher, [*OUTPUTS, "hint"]))

        self._validation = self._held_out(labelled)
        self._teacher = load_network(path)
        weights = _hint_weights(self._backend(self._initial, ["trunk"]), rows(self._validation, slice(_CALIBRATION)))
        return replace(self._initial, layers=(*self._initial.layers, Convolution("hint", "trunk", weights)))

    def _job(self) -> Callable[[Order], tuple[int, Samples | None]]:
        student = share(self.network())
        player = share(self._explorer) if self._explorer else student
        return partial(label_order, player, student, self._shared_teacher, self._shared_second, self._second_share)
