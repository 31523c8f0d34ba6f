"""The options of each method of `goengine train`, with their defaults. docs/training.md describes them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from goengine.jobs.executor import default_workers

# Under area scoring. From 9x9 up it is taken to be 7.
_FAIR_KOMI = {2: 1.0, 3: 9.0, 4: 2.0, 5: 25.0, 6: 4.0, 7: 9.0, 8: 10.0}


def fair_komi(size: int) -> float:
    return _FAIR_KOMI.get(size, 7.0)


class GameSetup(NamedTuple):
    size: int
    komi: float


@dataclass(frozen=True, kw_only=True)
class Recipe:
    run: Path
    minutes: float
    stop_after: float | None = None
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class RecordsRecipe(Recipe):
    """For methods that read games."""

    games: tuple[Path, ...]
    max_games: int = 30_000
    validation: int = 1000


@dataclass(frozen=True, kw_only=True)
class NetworkRecipe(Recipe):
    """For methods that train a network."""

    start: str | None = "builtin"
    batch: int = 48
    rate: float = 1.0
    threads: int = field(default_factory=default_workers)
    device: str = "cpu"
    cluster: str | None = None


@dataclass(frozen=True, kw_only=True)
class DesignRecipe(NetworkRecipe):
    """For methods that can begin with random weights."""

    start: str | None = None
    blocks: int = 4
    channels: int = 32
    planes: str = "features"
    groups: bool = False
    grow: bool = False


@dataclass(frozen=True, kw_only=True)
class WindowRecipe(NetworkRecipe):
    """For methods that learn from a replay window."""

    reuse: float = 4.0
    window: int = 200_000


@dataclass(frozen=True, kw_only=True)
class PlayRecipe(NetworkRecipe):
    """For methods that play their own games."""

    size: int = 9
    komi: float | None = None

    @property
    def setup(self) -> GameSetup:
        return GameSetup(self.size, fair_komi(self.size) if self.komi is None else self.komi)


@dataclass(frozen=True, kw_only=True)
class SupervisedRecipe(DesignRecipe, WindowRecipe, RecordsRecipe):
    sizes: tuple[int, ...] = ()
    reuse: float = 2.0


@dataclass(frozen=True, kw_only=True)
class DistillRecipe(SupervisedRecipe):
    teacher: str
    second_teacher: str | None = None
    second_share: float = 0.05
    explorer: str | None = None
    blocks: int = 6
    channels: int = 48
    batch: int = 128
    reuse: float = 4.0


@dataclass(frozen=True, kw_only=True)
class ReinforceRecipe(PlayRecipe):
    batch: int = 256


@dataclass(frozen=True, kw_only=True)
class ValueRecipe(PlayRecipe, WindowRecipe):
    validation: int = 1000


@dataclass(frozen=True, kw_only=True)
class ZeroRecipe(DesignRecipe, PlayRecipe, WindowRecipe):
    visits: int = 96
    round_games: int = 160
    gate_games: int = 40
    batch: int = 32
    reuse: float = 8.0


@dataclass(frozen=True, kw_only=True)
class PlayoutRecipe(RecordsRecipe):
    validation: int = 200
