"""Distillation on a GPU. It labels and learns without a pause, while the other cores find positions."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import torch

from goengine.errors import GoError
from goengine.jobs.pool import POLL_SECONDS
from goengine.jobs.shared import share
from goengine.network.layers import Backend, Network
from goengine.network.operations.group_pooling import parts_for
from goengine.network.twin import TorchNetwork, on_device
from goengine.training.device_labels import device_labels
from goengine.training.device_learner import DeviceLearner
from goengine.training.device_window import DeviceWindow, Tensors, sent
from goengine.training.distill import Distillation
from goengine.training.from_records import LAST_SAMPLES
from goengine.training.games import Order
from goengine.training.labelling import encode_order
from goengine.training.recipe import DistillRecipe
from goengine.training.run import Progress
from goengine.training.samples import Samples, sample_count

_ROUND_STEPS = 3000
_ORDERS_AHEAD = 3  # for each worker
_TARGETS = ("hint", "policy", "pass", "outcome", "score", "ownership")


class DeviceDistillation(Distillation):
    _learner: DeviceLearner

    def __init__(self, recipe: DistillRecipe) -> None:
        if recipe.second_teacher:
            raise GoError("--second-teacher saves a CPU's time; with --device, give that network as --teacher")
        super().__init__(recipe)
        self._owed = 0.0  # samples to learn before more are labelled

    def _backend(self, network: Network, names: Sequence[str]) -> Backend:
        return on_device(network, self._recipe.device, names)

    def _new_learner(self, twin: TorchNetwork) -> DeviceLearner:
        return DeviceLearner(twin, self.losses, self.optimiser)

    def train(self, show: Callable[[Progress], None]) -> None:
        self._twin = TorchNetwork(self._teacher, self._device)
        self._on_device = DeviceWindow(self._recipe.window, self._games.sample_shares())
        try:
            for samples in self._window.shards():  # from a stretch of this run on a CPU
                self._keep(samples, sent({name: samples[name] for name in _TARGETS}, self._device))
            super().train(show)
        except torch.OutOfMemoryError:
            raise GoError("the GPU is out of memory; resume with a smaller --window or --batch") from None

    def _job(self) -> Callable[[Order], tuple[int, Samples]]:
        return partial(
            encode_order, share(self._explorer or self.network()), self._initial.inputs, self._teacher.inputs
        )

    @cached_property
    def _arrivals(self) -> Iterator[tuple[int, Samples] | None]:
        jobs = (partial(self._round_job, order) for order in iter(self._next_order, None))
        return self._executor.run_ahead(jobs, _ORDERS_AHEAD)

    def _round(self) -> None:
        progress = self.progress
        self._round_job = self._job()
        first = progress.steps
        while progress.steps == first or (progress.steps < first + _ROUND_STEPS and self._seconds_left()):
            if self._wants_samples() and (arrival := next(self._arrivals)):
                self._label(arrival[1])
            if len(self._on_device):
                self._learn_a_batch()
            else:
                time.sleep(POLL_SECONDS)
            self._tick()
        self._keep_if_best(self._measure(self._validation, *self.measures))

    def _wants_samples(self) -> bool:
        """A run that resumes near its end must first fill its window again."""
        recipe = self._recipe
        is_short = 2 * len(self._on_device) <= min(recipe.window, self.progress.labelled)
        return not self._owed and (is_short or self.progress.seconds < LAST_SAMPLES * recipe.minutes * 60)

    def _label(self, samples: Samples) -> None:
        self._keep(samples, device_labels(sent(samples, self._device), self._twin))
        self.progress.labelled += sample_count(samples)
        self._owed = self._recipe.reuse * sample_count(samples)

    def _keep(self, samples: Samples, targets: Tensors) -> None:
        inputs = {name: samples[name] for name in ("planes", "scalars")} | parts_for(self._initial, samples["planes"])
        self._on_device.add(sent(inputs, self._device) | targets)

    def _learn_a_batch(self) -> None:
        batch = self._draw(self._on_device.batch)
        self._learner.learn(batch, self._rate())
        self._count_step(len(batch["planes"]))
        self._owed = max(self._owed - len(batch["planes"]), 0)
