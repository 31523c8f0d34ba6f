"""What every method of training a network is told, and the network that it starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goengine.network.catalogue import find_network
from goengine.network.design import Design, new_network, planes_named
from goengine.network.layers import Network
from goengine.network.loading import load_network

# Under area scoring. From 9x9 up it is taken to be 7.
_FAIR_KOMI = {2: 1.0, 3: 9.0, 4: 2.0, 5: 25.0, 6: 4.0, 7: 9.0, 8: 10.0}


def fair_komi(size: int) -> float:
    return _FAIR_KOMI.get(size, 7.0)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The options of `goengine train`; docs/training.md describes them."""

    run: Path
    minutes: float
    stint: float | None = None
    start: str | None = None
    blocks: int = 4
    channels: int = 32
    planes: str = "features"
    batch: int = 48
    reuse: float = 4.0
    window: int = 200_000
    seed: int = 0
    threads: int = 1
    device: str = "cpu"
    cluster: str | None = None

    def first_network(self) -> tuple[Network, dict[str, Any]]:
        """Return the network to begin with, and the options that chose it."""
        if self.start:
            network = load_network(find_network(self.start))
            return network, {"--from": network.name}
        design = Design(self.blocks, self.channels, planes_named(self.planes))
        shape = {"--blocks": self.blocks, "--channels": self.channels, "--planes": self.planes}
        return new_network(design, self.seed), shape


@dataclass(frozen=True, kw_only=True)
class RecordsRecipe(Recipe):
    """For methods that read games."""

    games: tuple[Path, ...]
    sizes: tuple[int, ...] = ()
    max_games: int = 30_000
    validation: int = 1000


@dataclass(frozen=True, kw_only=True)
class PlayRecipe(Recipe):
    """For methods that play their own."""

    size: int
    komi: float
