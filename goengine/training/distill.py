"""Distillation: a small network learns to give a larger one's answers.

A run goes in rounds. Each labels new positions on every core, with the student as it now plays, then trains on the
replay window, measures the student on held-out games, and saves a checkpoint.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from goengine import __version__
from goengine.archives import save_arrays
from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.jobs.executor import local_executor
from goengine.network.archive import save_network
from goengine.network.catalogue import find_network
from goengine.network.design import Design, new_network
from goengine.network.layers import OUTPUTS, Convolution, Network
from goengine.network.loading import load_network
from goengine.network.twin import Twin, find_device
from goengine.training.games import Games
from goengine.training.labelling import Labeller, Order
from goengine.training.learner import Learner
from goengine.training.positions import plain_examples
from goengine.training.run import Progress, Run
from goengine.training.samples import Samples, load_arrays, rows, sample_count
from goengine.training.teacher import Backend, encode_examples, label, on_kernels, with_hints
from goengine.training.window import Window

_WARM_UP_STEPS = 150
_DECAY_SHARE = 0.6  # The learning rate falls to zero over this last share of the time.
_LAST_LABELS = 0.92  # Positions labelled later than this share of the time would hardly be used.
_ORDERS_A_THREAD = 6  # in a round
_CALIBRATION = 200  # positions from which the hints are chosen
_GPU_BATCH = 256


@dataclass(frozen=True)
class Recipe:
    """The options of `goengine train distill`; docs/training.md describes them."""

    run: Path
    games: tuple[Path, ...]
    teacher: str
    minutes: float
    stint: float | None
    blocks: int
    channels: int
    start: str | None
    sizes: tuple[int, ...]
    max_games: int
    batch: int
    reuse: float
    window: int
    validation: int
    seed: int
    threads: int
    device: str


def _on_device(twin: Twin) -> Backend:
    @torch.no_grad()
    def run(planes: Array, scalars: Array) -> dict[str, Array]:
        parts: dict[str, list[Array]] = {name: [] for name in (*OUTPUTS, "hint")}
        for start in range(0, len(planes), _GPU_BATCH):
            tensors = twin(
                *(torch.from_numpy(x[start : start + _GPU_BATCH]).to(twin.device) for x in (planes, scalars))
            )
            for name, arrays in parts.items():
                arrays.append(tensors[name].cpu().numpy())
        return {name: np.concatenate(arrays) for name, arrays in parts.items()}

    return run


class Distillation:
    def __init__(self, recipe: Recipe, use_kernels: bool = True) -> None:
        """Open or start a run. Without `use_kernels`, a CPU takes the path that a GPU does."""
        self._recipe, device = recipe, find_device(recipe.device)
        teacher = load_network(find_network(recipe.teacher))
        design = Design(recipe.blocks, recipe.channels)
        first = load_network(find_network(recipe.start)) if recipe.start else new_network(design, recipe.seed)
        self._games = Games(recipe.games, recipe.max_games, recipe.sizes, recipe.seed)
        origin = {"--from": first.name} if recipe.start else {"--blocks": recipe.blocks, "--channels": recipe.channels}
        self._run = Run(recipe.run, {"method": "distill", "--teacher": teacher.name, "--seed": recipe.seed, **origin})
        if not self._run.initial.exists():
            save_network(first, self._run.initial)
        self._initial = load_network(self._run.initial)
        self._teacher, self._validation = self._prepare(teacher)
        self._backend = None if use_kernels and device.type == "cpu" else _on_device(Twin(self._teacher, device))

        shape = 1, 1, self._initial.shapes["trunk"].channels, self._teacher.shapes["hint"].channels
        hint = Convolution(
            "hint", "trunk", np.random.default_rng(recipe.seed).normal(0, 0.05, shape).astype(np.float32)
        )
        student = replace(self._initial, layers=(*self._initial.layers, hint))
        self._learner = Learner(Twin(student, device), recipe.threads, use_kernels)
        self.progress: Progress = self._run.restore(self._learner.restore)
        self._window = Window(recipe.run / "data", recipe.window)
        self._labelled_before = self.progress.labelled

    def _prepare(self, teacher: Network) -> tuple[Network, Samples]:
        """Return the teacher with its hints, and the validation samples. A run makes both once."""
        recipe, size = self._recipe, self._games.main_size
        teacher_path, validation_path = recipe.run / "teacher.npz", recipe.run / "validation.npz"
        if not validation_path.exists():
            texts = self._games.held_out[: recipe.validation]
            examples = plain_examples(texts, size, recipe.validation, np.random.default_rng(recipe.seed))
            if not examples:
                raise GoError("none of the held-out games could be read")
            samples = encode_examples(examples, self._initial, teacher)
            teacher = with_hints(teacher, rows(samples, slice(_CALIBRATION)))
            save_network(teacher, teacher_path)
            save_arrays(validation_path, label(samples, teacher, on_kernels(teacher, size)))
        return load_network(teacher_path), load_arrays(validation_path)

    def student(self) -> Network:
        """Return the student as it is now, without the layer that only training needs."""
        with self._learner.optimiser.averaged():
            network, recipe = self._learner.twin.to_network(), self._recipe
        stage = {
            "method": "distill",
            "goengine": __version__,
            "teacher": self._teacher.name,
            "labels": "model-labelled",
        }
        counts = {"seed": recipe.seed, "positions": self.progress.labelled, "samples": self.progress.trained}
        earlier = network.notes.get("training", [])
        notes = network.notes | {"training": [*earlier, stage | counts]}
        blocks = sum(layer.name.endswith(".second") for layer in network.layers)
        samples = self.progress.trained + sum(entry["samples"] for entry in earlier)
        name = f"goengine-b{blocks}c{network.shapes['trunk'].channels}-s{samples}"
        return replace(network, name=name, layers=network.layers[:-1], notes=notes)

    def train(self, show: Callable[[Progress], None]) -> None:
        """Go on until the time is spent or the stint is over. `show` is called often."""
        recipe, progress = self._recipe, self.progress
        self._zero = time.monotonic() - progress.seconds
        self._end = min(recipe.minutes * 60, progress.seconds + (recipe.stint or recipe.minutes) * 60)
        # The learner's threads use every core already; pools inside numpy and torch would only spin against them.
        with threadpool_limits(1):
            torch.set_num_threads(1)
            try:
                while self._time_is_left() or not progress.steps:
                    if progress.seconds < _LAST_LABELS * recipe.minutes * 60 or not len(self._window):
                        self._label(show)
                    self._learn(show)
                    self._measure()
                    self._run.save(self._learner.state(), progress)
                    show(progress)
            except KeyboardInterrupt:
                self._run.save(self._learner.state(), progress)
                raise

    def _time_is_left(self) -> bool:
        self.progress.seconds = time.monotonic() - self._zero
        return self.progress.seconds < self._end

    def _label(self, show: Callable[[Progress], None]) -> None:
        recipe, progress = self._recipe, self.progress
        points = 361 * min(max(recipe.window // 400, 20), 1000)

        def orders() -> Iterator[Order]:
            for _ in range(_ORDERS_A_THREAD * max(recipe.threads, 2)):
                if self._time_is_left() or not len(self._window):
                    progress.orders += 1
                    yield self._games.order(progress.orders, points)

        labeller = Labeller(self.student(), self._teacher, recipe.seed, run_teacher=self._backend is None)
        with closing(local_executor(recipe.threads).run(labeller, orders())) as results:
            for number, samples in results:
                self._window.add(number, label(samples, self._teacher, self._backend) if self._backend else samples)
                progress.labelled += sample_count(samples)
                show(progress)

    def _learn(self, show: Callable[[Progress], None]) -> None:
        recipe, progress = self._recipe, self.progress
        # A window that is still filling is reused less, or its first positions would be learned by heart.
        reuse = recipe.reuse * min(0.4 + len(self._window) / recipe.window, 1)
        goal = progress.trained + reuse * (progress.labelled - self._labelled_before or len(self._window) / 10)
        self._labelled_before = progress.labelled
        while progress.trained < goal and (self._time_is_left() or not progress.steps):
            batch = self._window.batch(361 * recipe.batch, np.random.default_rng([recipe.seed, progress.steps, 2]))
            left = max(1 - progress.seconds / (recipe.minutes * 60), 0)
            self._learner.step(batch, min((progress.steps + 1) / _WARM_UP_STEPS, left / _DECAY_SHARE, 1))
            progress.steps, progress.trained = progress.steps + 1, progress.trained + sample_count(batch)
            show(progress)

    def _measure(self) -> None:
        with self._learner.optimiser.averaged():
            progress, measured = self.progress, self._learner.measure(self._validation)
        if progress.is_best(measured):
            save_network(self.student(), self._run.best)
        progress.note(measured)
