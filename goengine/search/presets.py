"""Which evaluator each preset has, and what that needs."""

from pathlib import Path

from goengine.errors import GoError
from goengine.network.catalogue import BUILTIN, find_network
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.playout.policies import BUILTIN_POLICIES, Policies, load_policies
from goengine.search.by_mixture import MixtureEvaluator
from goengine.search.by_network import NetworkEvaluator
from goengine.search.by_playouts import PlayoutEvaluator
from goengine.search.by_rollouts import RolloutEvaluator
from goengine.search.evaluator import Evaluator
from goengine.search.search import Search
from goengine.search.settings import Settings

WITH_NETWORK, WITH_ROLLOUTS = ("zero", "alphago"), ("alphago", "rave")
_CACHE_SHARE = 0.25


def load_weights(
    preset: str, network: str | Path | None, rollouts: str | Path | None
) -> tuple[Network | None, Policies | None]:
    """Load what a preset needs, from the files given or else the built-in ones."""
    if network and preset not in WITH_NETWORK:
        raise GoError(f"preset {preset} takes no network")
    if rollouts and preset not in WITH_ROLLOUTS:
        raise GoError(f"preset {preset} takes no rollout policy")
    return (
        load_network(find_network(network or BUILTIN)) if preset in WITH_NETWORK else None,
        load_policies(Path(rollouts or BUILTIN_POLICIES)) if preset in WITH_ROLLOUTS else None,
    )


def new_search(
    network: Network | None, policies: Policies | None, settings: Settings, threads: int, size: int, seed: int | None
) -> Search:
    """Return the search that uses these weights. Its tree and cache take `size` bytes."""
    evaluator: Evaluator
    if network and policies:
        evaluator = MixtureEvaluator(network, policies)
    elif network:
        cache_size = int(size * _CACHE_SHARE)
        evaluator, size = NetworkEvaluator(network, cache_size), size - cache_size
    else:
        evaluator = RolloutEvaluator(policies) if policies else PlayoutEvaluator()
    return Search(evaluator, settings, threads, size, seed)
