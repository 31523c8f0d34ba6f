"""What every method of training a network shares: the first network, the learner, and jobs that make samples."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from goengine import __version__
from goengine.archives import Arrays, save_arrays
from goengine.errors import GoError
from goengine.jobs.executor import open_executor
from goengine.jobs.pool import Result
from goengine.network.archive import save_network
from goengine.network.design import Design, new_network, planes_named
from goengine.network.growth import grown
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.network.twin import TorchNetwork, find_device
from goengine.training.learner import Learner
from goengine.training.optimiser import Muon, Optimiser
from goengine.training.recipe import DesignRecipe, NetworkRecipe, PlayRecipe, WindowRecipe
from goengine.training.run import Measures, Progress, Run
from goengine.training.samples import Samples, load_arrays, sample_cost, sample_count
from goengine.training.trainer import Trainer
from goengine.training.window import Window


def first_network(recipe: NetworkRecipe) -> tuple[Network, dict[str, Any]]:
    """Return the network to begin with, and the options that chose it."""
    start = Run(recipe.run).network_for("--from", recipe.start) if recipe.start else None
    origin = {"--from": start.name} if start else {}
    if start and not (isinstance(recipe, DesignRecipe) and recipe.grow):
        return start, origin
    if not isinstance(recipe, DesignRecipe) or (recipe.grow and not start):
        raise GoError("--from must name the network to begin with")
    design = Design(recipe.blocks, recipe.channels, planes_named(recipe.planes), groups=recipe.groups)
    shape = {"--blocks": recipe.blocks, "--channels": recipe.channels, "--planes": recipe.planes}
    if recipe.groups:
        shape["--groups"] = True
    return grown(start, design, recipe.seed) if start else new_network(design, recipe.seed), origin | shape


class NetworkTrainer(Trainer):
    losses: ClassVar[Mapping[str, float]]  # the weight of each, by its name in `losses.py`
    optimiser: ClassVar[type[Optimiser]] = Muon
    in_int8: ClassVar[bool] = False  # whether the kernels round the 3x3 convolutions to bytes
    in_int16: ClassVar[bool] = False  # or else to 16 bits
    decay_share = 0.6

    _recipe: NetworkRecipe

    def __init__(self, recipe: NetworkRecipe) -> None:
        self._device = find_device(recipe.device)
        self._initial, settings = first_network(recipe)
        if isinstance(recipe, PlayRecipe):
            settings |= {"--size": recipe.size, "--komi": recipe.setup.komi}
        super().__init__(recipe, settings)
        self._notes: dict[str, Any] = {}  # what else a network's file should say of how it was made

    def _open(self) -> None:
        recipe = self._recipe
        if not self._run.initial.exists():
            save_network(self._initial, self._run.initial)
        self._initial = load_network(self._run.initial)
        self._learner = self._new_learner(TorchNetwork(self._trainable(), self._device))
        self.progress = self._run.restore(self._learner.restore)
        if isinstance(recipe, WindowRecipe):
            self._window = Window(recipe.run / "data", recipe.window)

    def _new_learner(self, twin: TorchNetwork) -> Learner:
        recipe = self._recipe
        on_cpu = recipe.device == "cpu"
        return Learner(twin, self.losses, recipe.threads, on_cpu, self.optimiser, self.in_int8, self.in_int16)

    def _checkpoint(self) -> Arrays:
        return self._learner.state()

    def _recover_best(self) -> None:
        save_network(self.network(), self._run.best)
        logging.getLogger(__name__).warning(
            "Warning: %s was missing. It now holds the checkpoint's latest weights, which may be better or worse, "
            "so the figures from here on do not quite follow from the earlier ones.",
            self._run.best,
        )

    def _trainable(self) -> Network:
        """Return the first network, with any layers after it that only training needs."""
        return self._initial

    def network(self) -> Network:
        """Return the mean of the recent weights, with a name and notes."""
        with self._learner.optimiser.averaged():
            network = self._learner.twin.to_network()
            progress = self.progress
        stage = {"method": self.method, "goengine": __version__, **self._notes, "seed": self._recipe.seed}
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
        # The learner's threads use every core already; pools inside numpy and torch would only spin against them.
        with threadpool_limits(1), closing(open_executor(self._recipe.threads, self._recipe.cluster)) as self._executor:
            torch.set_num_threads(1)
            super().train(show)

    def _run_ends(self) -> float:
        """Return when, by time.monotonic(). `stop_after` only stops new work; this cuts work short."""
        return self._zero + self._recipe.minutes * 60

    def _rate(self) -> float:
        return self._recipe.rate * super()._rate()

    def _part_of_the_time(self, share: float) -> Callable[[], bool]:
        """Return what tells whether there is still time to get samples. The rest is kept for learning them."""
        until = time.monotonic() + share * self._seconds_left()
        return lambda: time.monotonic() < until

    def _next_seed(self) -> tuple[int, int]:
        """Return the seed of a new job."""
        self.progress.orders += 1
        return self._recipe.seed, self.progress.orders

    def _gather(self, jobs: Iterable[partial[Result]]) -> Iterator[Result]:
        for result in self._executor.run(jobs):
            self._tick()
            yield result

    def _held_out(self, make: Callable[[], Samples]) -> Samples:
        """Return the samples to measure by. A run makes them once."""
        path = self._recipe.run / "validation.npz"
        if not path.exists():
            save_arrays(path, make())
        return load_arrays(path)

    def _step(self, batch: Samples) -> float:
        warm_up = (self.progress.steps + 1) / self.optimiser.warm_up_steps
        loss = self._learner.step(batch, min(warm_up, self._rate()))
        self._count_step(sample_count(batch))
        self._tick()
        return loss

    def _draw(self, draw_batch: Callable[[int, np.random.Generator], Result]) -> Result:
        """Return the next step's batch. Its seed is the step's number, so that a run that resumes repeats none."""
        random = np.random.default_rng([self._recipe.seed, self.progress.steps, 2])
        return draw_batch(sample_cost(19) * self._recipe.batch, random)

    def _learn(self, samples: float) -> None:
        """Train on so many samples from the window."""
        progress = self.progress
        goal = progress.trained + samples
        while progress.trained < goal and (time.monotonic() < self._run_ends() or not progress.steps):
            self._step(self._draw(self._window.batch))

    def _measure(self, samples: Samples, *measures: str) -> Measures:
        with self._learner.optimiser.averaged():
            return self._learner.measure(samples, measures)

    def _keep_if_best(self, measured: Measures) -> None:
        """End a round of a method that is judged by its loss."""
        if self.progress.is_best(measured, self._loss_in_play):
            save_network(self.network(), self._run.best)
        self.progress.note(measured)

    def _loss_in_play(self, measured: Measures) -> float:
        """Return the loss without the hints, which only speed up learning."""
        return sum(weight * measured[name] for name, weight in self.losses.items() if name != "hint")
