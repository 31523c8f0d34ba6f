"""What every method of training a network shares: the run folder, the learner, the clock, and rounds.

A round gets new samples from the executor, learns, and measures. A checkpoint follows each.
"""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from goengine import __version__
from goengine.archives import save_arrays
from goengine.jobs.executor import Executor, open_executor
from goengine.jobs.worker import Caller
from goengine.network.archive import save_network
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.network.twin import TorchNetwork, find_device
from goengine.training.learner import Learner
from goengine.training.optimiser import Muon, Optimiser
from goengine.training.recipe import Recipe
from goengine.training.run import Progress, Run
from goengine.training.samples import Samples, load_arrays, sample_cost, sample_count
from goengine.training.window import Window

Result = TypeVar("Result")

_DECAY_SHARE = 0.6  # The learning rate falls to zero over this last share of the time.


class Trainer(ABC):
    method: ClassVar[str]
    losses: ClassVar[Mapping[str, float]]  # the weight of each, by its name in `losses.py`
    optimiser: ClassVar[type[Optimiser]] = Muon

    _executor: Executor

    def __init__(self, recipe: Recipe, settings: Mapping[str, Any]) -> None:
        """Open or start a run. `settings` are the method's own options that must not change."""
        self._recipe, device = recipe, find_device(recipe.device)
        first, origin = recipe.first_network()
        self._run = Run(recipe.run, {"method": self.method, **settings, "--seed": recipe.seed, **origin})
        if not self._run.initial.exists():
            save_network(first if recipe.start else self._untrained(first), self._run.initial)
        self._initial = load_network(self._run.initial)
        twin = TorchNetwork(self._trainable(), device)
        self._learner = Learner(twin, self.losses, recipe.threads, recipe.device == "cpu", self.optimiser)
        self.progress: Progress = self._run.restore(self._learner.restore, can_recover_best=True)
        if self._run.has_lost_best(self.progress):
            self._recover_best()
        self._window = Window(recipe.run / "data", recipe.window)

    def _recover_best(self) -> None:
        save_network(self.network(), self._run.best)
        logging.getLogger(__name__).warning(
            "Warning: %s was missing. It now holds the checkpoint's latest weights, which may be better or worse, "
            "so the figures from here on do not quite follow from the earlier ones.",
            self._run.best,
        )

    def _untrained(self, network: Network) -> Network:
        """Return what a run begins with, given random weights."""
        return network

    def _trainable(self) -> Network:
        """Return the first network, with any layers after it that only training needs."""
        return self._initial

    def _notes(self) -> dict[str, Any]:
        """Return what a network's file should say of how it was made."""
        return {}

    @abstractmethod
    def _round(self) -> None:
        """Get samples, learn, and note a line of metrics."""

    def network(self) -> Network:
        """Return the mean of the recent weights, with a name and notes."""
        with self._learner.optimiser.averaged():
            network, progress = self._learner.twin.to_network(), self.progress
        stage = {"method": self.method, "goengine": __version__, **self._notes(), "seed": self._recipe.seed}
        stages = [
            *network.notes.get("training", []),
            stage | {"positions": progress.labelled, "samples": progress.trained},
        ]
        blocks = sum(layer.name.endswith(".second") for layer in network.layers)
        shape = f"b{blocks}c{network.shapes['trunk'].channels}-" if blocks else ""
        name = f"goengine-{shape}s{sum(each['samples'] for each in stages)}"
        layers = network.layers[: len(self._initial.layers)]
        return replace(network, name=name, layers=layers, notes=network.notes | {"training": stages})

    def train(self, show: Callable[[Progress], None]) -> None:
        """Go on until the time is spent or the stint is over. `show` is called often."""
        recipe, progress, self._show = self._recipe, self.progress, show
        if progress.steps and progress.seconds >= recipe.minutes * 60:
            return
        # The learner's threads use every core already; pools inside numpy and torch would only spin against them.
        with (
            self._run.alone(),
            threadpool_limits(1),
            closing(open_executor(recipe.threads, recipe.cluster)) as executor,
        ):
            torch.set_num_threads(1)
            self._executor, self._zero = executor, time.monotonic() - progress.seconds
            self._end = min(recipe.minutes * 60, progress.seconds + (recipe.stint or recipe.minutes) * 60)
            try:
                while self._seconds_left() or not progress.steps:
                    self._round()
                    self._seconds_left()
                    self._run.save(self._learner.state(), progress)
                    show(progress)
            except KeyboardInterrupt:
                self._run.save(self._learner.state(), progress)
                raise

    def _seconds_left(self) -> float:
        self.progress.seconds = time.monotonic() - self._zero
        return max(self._end - self.progress.seconds, 0)

    def _run_ends(self) -> float:
        """Return when, by time.monotonic(). The end of a stint only stops new work; this cuts work short."""
        return self._zero + self._recipe.minutes * 60

    def _part_of_the_time(self, share: float) -> Callable[[], bool]:
        """Return what tells whether there is still time to get samples. The rest is kept for learning them."""
        until = time.monotonic() + share * self._seconds_left()
        return lambda: time.monotonic() < until

    def _next_seed(self) -> tuple[int, int]:
        """Return the seed of a new job."""
        self.progress.orders += 1
        return self._recipe.seed, self.progress.orders

    def _gather(self, jobs: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        with closing(self._executor.run(Caller(), jobs)) as results:
            for result in results:
                self._seconds_left()
                self._show(self.progress)
                yield result

    def _held_out(self, make: Callable[[], Samples]) -> Samples:
        """Return the samples to measure by. A run makes them once."""
        path = self._recipe.run / "validation.npz"
        if not path.exists():
            save_arrays(path, make())
        return load_arrays(path)

    def _step(self, batch: Samples) -> float:
        progress = self.progress
        left = max(1 - progress.seconds / (self._recipe.minutes * 60), 0)
        warmth = (progress.steps + 1) / self.optimiser.warm_up_steps
        loss = self._learner.step(batch, min(warmth, left / _DECAY_SHARE, 1))
        progress.steps, progress.trained = progress.steps + 1, progress.trained + sample_count(batch)
        self._seconds_left()
        self._show(progress)
        return loss

    def _learn(self, samples: float) -> None:
        """Train on so many samples from the window."""
        recipe, progress, goal = self._recipe, self.progress, self.progress.trained + samples
        while progress.trained < goal and (time.monotonic() < self._run_ends() or not progress.steps):
            random = np.random.default_rng([recipe.seed, progress.steps, 2])
            self._step(self._window.batch(sample_cost(19) * recipe.batch, random))

    def _measure(self, samples: Samples, *measures: str) -> dict[str, float]:
        with self._learner.optimiser.averaged():
            return self._learner.measure(samples, measures)

    def _keep_if_best(self, measured: dict[str, float]) -> None:
        """End a round of a method that is judged by its loss."""
        if self.progress.is_best(measured):
            save_network(self.network(), self._run.best)
        self.progress.note(measured)
