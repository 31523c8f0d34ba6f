"""What every method of training shares: the run folder, the clock, and rounds with a checkpoint after each."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from goengine.archives import Arrays
from goengine.errors import GoError
from goengine.folders import open_folder
from goengine.training.recipe import Recipe
from goengine.training.run import Progress, Run


class Trainer(ABC):
    """Making one reads its inputs, and writes nothing. Then use it as `with trainer.opened(): trainer.train(show)`."""

    method: ClassVar[str]
    report: ClassVar[str]  # a line about a round, with the names of its metrics in braces
    decay_share: ClassVar[float]  # The learning rate falls to zero over this last share of the time.

    progress: Progress

    def __init__(self, recipe: Recipe, settings: Mapping[str, Any]) -> None:
        """`settings` are the method's own options that must not change."""
        self._recipe = recipe
        self._settings = {"method": self.method, **settings, "--seed": recipe.seed}
        self._run = Run(recipe.run)

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """Start or resume the run, and hold its folder. Raise GoError if it was started with other settings."""
        with open_folder(self._run.manifest, "training") as folder:
            folder.check_settings(self._settings)
            folder.write_manifest(self._settings)
            self._open()
            if self.progress.metrics and not self._run.best.exists():
                self._recover_best()
            yield self

    def train(self, show: Callable[[Progress], None]) -> None:
        """Go on until the time is spent, or until `stop_after`. `show` is called often."""
        recipe = self._recipe
        progress = self.progress
        self._show = show
        self._zero = time.monotonic() - progress.seconds
        self._end = min(recipe.minutes * 60, progress.seconds + (recipe.stop_after or recipe.minutes) * 60)
        try:
            while progress.seconds < self._end or not progress.steps:
                self._round()
                progress.seconds = time.monotonic() - self._zero
                self._run.save(self._checkpoint(), progress)
                show(progress)
        except KeyboardInterrupt:
            self._run.save(self._checkpoint(), progress)
            raise

    @abstractmethod
    def _open(self) -> None:
        """Write the first weights if the run is new, load the checkpoint, and set `progress`."""

    @abstractmethod
    def _round(self) -> None:
        """Get samples, learn, and note a line of metrics."""

    @abstractmethod
    def _checkpoint(self) -> Arrays:
        """Return the weights and the optimiser's state."""

    def _recover_best(self) -> None:
        raise GoError(f"{self._run.best} is missing; put it back, or start again in another folder")

    def _count_step(self, samples: int) -> None:
        self.progress.steps += 1
        self.progress.trained += samples

    def _tick(self) -> None:
        self.progress.seconds = time.monotonic() - self._zero
        self._show(self.progress)

    def _seconds_left(self) -> float:
        return max(self._zero + self._end - time.monotonic(), 0)

    def _rate(self) -> float:
        """Return the share of the full learning rate that is due now."""
        return min(max(1 - self.progress.seconds / (self._recipe.minutes * 60), 0) / self.decay_share, 1)
