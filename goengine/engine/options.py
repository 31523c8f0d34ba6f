"""The options of an engine, for Python and the command line alike. It imports nothing slow."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from goengine.errors import GoError, check_number, check_type
from goengine.network.devices import DEVICES, PRECISIONS
from goengine.search.presets import PRESETS

if TYPE_CHECKING:
    from goengine.network.layers import Network
    from goengine.playout.policies import Policies

DEFAULT_MEMORY = 128  # MB


class Range(NamedTuple):
    kind: type
    least: float
    most: float


CHOICES = {"preset": tuple(PRESETS), "device": DEVICES, "precision": PRECISIONS}
RANGES = {
    "ensemble": Range(Integral, 1, 1024),
    "threads": Range(Integral, 1, 1024),
    "visits": Range(Real, 1, float("inf")),
    "seconds": Range(Real, 0, float("inf")),
    "memory": Range(Integral, 1, 2**20),
    "seed": Range(Integral, 0, float("inf")),
}


def check_option(name: str, value: object) -> None:
    """Raise GoError unless a value is None, or suits the option with that name in RANGES or CHOICES."""
    if value is None:
        return
    if name in RANGES:
        check_number(name, value, *RANGES[name])
    elif value and value not in CHOICES[name]:
        raise GoError(f"unknown {name} {value!r}; choose from {', '.join(CHOICES[name])}")


@dataclass(frozen=True)
class EngineOptions:
    """docs/options.md explains each. None leaves the choice to the engine."""

    network: "str | Path | Network | None" = None
    value_network: str | Path | None = None
    preset: str | None = None
    rollouts: "str | Path | Policies | None" = None
    ensemble: int | None = None
    device: str | None = None
    precision: str | None = None
    cluster: str | None = None
    threads: int | None = None
    visits: int | None = None
    seconds: float | None = None
    memory: int | None = None
    seed: int | None = None
    settings: Mapping[str, float | str] = field(default_factory=dict)
    resign: bool = True
    level: str | None = None

    def check(self) -> None:
        """Raise GoError for a bad one."""
        from goengine.network.layers import Network
        from goengine.playout.policies import Policies

        for name in (*CHOICES, *RANGES):
            check_option(name, getattr(self, name))
        check_type("network", self.network, str | os.PathLike | Network | None, "a name or a path")
        check_type("value_network", self.value_network, str | os.PathLike | None, "a name or a path")
        check_type("rollouts", self.rollouts, str | os.PathLike | Policies | None, "a path")
        check_type("cluster", self.cluster, str | None, '"local" or an address')
        check_type("settings", self.settings, Mapping | None, "a dict")
