"""The files of a run.

run.json        the format's version, and the settings that cannot change
initial.npz     the weights that the run began with
best.npz        the best so far
checkpoint.npz  the weights, the optimiser's state and the progress
metrics.jsonl   one line of measurements for each round
plot.png        a picture of them
data/           the replay window, if the method has one
"""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from operator import itemgetter
from pathlib import Path

import numpy as np

from goengine.archives import save_arrays
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.folders import Folder
from goengine.jit.kernel import Array
from goengine.network.catalogue import BUILTIN, RELEASED_BUILTINS, find_network
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.training.samples import load_arrays

Measures = dict[str, float]


@dataclass
class Progress:
    seconds: float = 0.0
    orders: int = 0  # jobs handed out
    games: int = 0  # played to learn from
    labelled: int = 0
    steps: int = 0
    trained: int = 0  # samples, counting repeats
    lowest: list[float] = field(default_factory=list)  # see `resignation.py`
    metrics: list[Measures] = field(default_factory=list)

    def is_best(self, measured: Measures, loss: Callable[[Measures], float] = itemgetter("loss")) -> bool:
        return loss(measured) < min(map(loss, self.metrics), default=math.inf)

    def note(self, measured: Measures) -> None:
        counts = {key: getattr(self, key) for key in ("seconds", "games", "labelled", "steps", "trained")}
        self.metrics.append({key: round(value, 4) for key, value in (counts | measured).items()})


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = folder / "run.json"
        self.initial = folder / "initial.npz"
        self.teacher = folder / "teacher.npz"
        self.best = folder / "best.npz"
        self._checkpoint = folder / "checkpoint.npz"
        self._metrics = folder / "metrics.jsonl"

    def network_for(self, option: str, name_or_path: str) -> Network:
        """Load the network of `--from` or `--teacher`. A run keeps the built-in one that it began with."""
        path = find_network(name_or_path)
        copy = {"--from": self.initial, "--teacher": self.teacher}[option]
        if (
            path == BUILTIN
            and copy.exists()
            and Folder(self.manifest, "training").stored.get(option) in RELEASED_BUILTINS
        ):
            return load_network(copy)
        return load_network(path)

    def save(self, arrays: dict[str, Array], progress: Progress) -> None:
        text = json.dumps(asdict(progress)).encode()
        save_arrays(self._checkpoint, arrays | {"progress": np.frombuffer(text, np.uint8)})
        write_atomically(self._metrics, "".join(f"{json.dumps(line)}\n" for line in progress.metrics).encode())
        if progress.metrics and find_spec("matplotlib"):  # `train playout` needs no extra.
            from goengine.training.plot import plot

            write_atomically(self.folder / "plot.png", plot(progress.metrics))

    def restore(self, load: Callable[[dict[str, Array]], None]) -> Progress:
        """Give `load` the arrays of the last checkpoint, if there is one. Raise GoError if it was lost."""
        if not self._checkpoint.exists():
            self._check_is_new()
            return Progress()
        arrays = load_arrays(self._checkpoint)
        try:
            progress = Progress(**json.loads(arrays.pop("progress").tobytes()))
            load(arrays)
        except (LookupError, ValueError, TypeError, RuntimeError) as error:
            raise GoError(f"{self._checkpoint} does not belong to this run") from error
        return progress

    def _check_is_new(self) -> None:
        """Starting again would overwrite the best weights with worse ones."""
        has_learned = self.best.exists() and self.best.read_bytes() != self.initial.read_bytes()
        if has_learned or self._metrics.exists():
            start = f" (a network can go on with --from {self.best})" if has_learned else ""
            raise GoError(f"{self._checkpoint} is missing; put it back, or start again in another folder{start}")
