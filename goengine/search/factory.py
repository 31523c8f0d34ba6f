"""Loading a preset's weights, and making the search that uses them."""

from pathlib import Path
from typing import NamedTuple

from goengine.errors import GoError
from goengine.extras import need_extra
from goengine.network.catalogue import BUILTIN, find_network
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.network.splice import splice
from goengine.playout.policies import BUILTIN_POLICIES, Policies, load_policies
from goengine.search.evaluators.device import DeviceEvaluator
from goengine.search.evaluators.evaluator import Evaluator
from goengine.search.evaluators.mixture import MixtureEvaluator
from goengine.search.evaluators.network import NetworkEvaluator
from goengine.search.evaluators.playouts import PlayoutEvaluator
from goengine.search.evaluators.rollouts import RolloutEvaluator
from goengine.search.presets import PRESETS
from goengine.search.search import Search
from goengine.search.settings import Settings

_CACHE_SHARE = 0.25


class Weights(NamedTuple):
    network: Network | None
    policies: Policies | None


def load_weights(
    preset: str,
    network: str | Path | Network | None,
    value_network: str | Path | None,
    rollouts: str | Path | Policies | None,
) -> Weights:
    """Load what a preset needs, from the files given or else the built-in ones."""
    if (network or value_network) and not PRESETS[preset].uses_network:
        raise GoError(f"preset {preset} takes no network")
    if rollouts and not PRESETS[preset].uses_rollouts:
        raise GoError(f"preset {preset} takes no rollout policy")
    if not isinstance(network, Network):
        network = load_network(find_network(network or BUILTIN)) if PRESETS[preset].uses_network else None
    if not isinstance(rollouts, Policies):
        rollouts = load_policies(Path(rollouts or BUILTIN_POLICIES)) if PRESETS[preset].uses_rollouts else None
    if network and value_network:
        network = splice(network, load_network(find_network(value_network)))
    return Weights(network, rollouts)


def new_search(
    network: Network | None,
    policies: Policies | None,
    settings: Settings,
    threads: int,
    size: int,
    seed: int | None,
    device: str = "cpu",
    precision: str = "float32",
) -> Search:
    """Return the search that uses these weights. Its tree and cache take `size` bytes."""
    evaluator: Evaluator
    if network and not policies:
        cache_size = int(size * _CACHE_SHARE)
        evaluator = _network_evaluator(network, cache_size, threads, device, precision)
        size = size - cache_size
    elif device != "cpu":
        raise GoError(f"only preset zero can use the device {device}")
    elif policies:
        evaluator = MixtureEvaluator(network, policies, threads, precision) if network else RolloutEvaluator(policies)
    else:
        evaluator = PlayoutEvaluator()
    return Search(evaluator, settings, threads, size, seed)


def _network_evaluator(
    network: Network, cache_size: int, threads: int, device: str, precision: str
) -> NetworkEvaluator:
    if device == "cpu":
        return NetworkEvaluator(network, cache_size, threads, precision)
    if precision not in ("auto", "float32"):
        raise GoError(f"the device {device} computes in float32, not in {precision}")
    need_extra("train", f"the device {device}")
    from goengine.network.twin import on_device

    return DeviceEvaluator(network, cache_size, threads, on_device(network, device))
