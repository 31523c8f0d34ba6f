"""Putting an engine's search together: one tree, several, or several with all but one on a cluster."""

import weakref
from functools import partial

from goengine.errors import GoError
from goengine.jobs.executor import open_cluster
from goengine.jobs.shared import share
from goengine.search.ensemble import Ensemble
from goengine.search.factory import Weights, new_search
from goengine.search.remote import RemoteSearch
from goengine.search.search import Search
from goengine.search.settings import Settings


def assemble(
    weights: Weights,
    settings: Settings,
    threads: int,
    size: int,
    seed: int | None,
    trees: int | None,
    device: str,
    cluster: str | None,
    precision: str,
) -> Search | Ensemble:
    """The trees on this machine share `threads` and `size` bytes. A worker's tree has one thread and `size` bytes."""

    def recipe(index: int, threads: int, size: int) -> partial[Search]:
        own_seed = None if seed is None else seed + (index << 64)
        return partial(new_search, *weights, settings, threads, size, own_seed, device, precision)

    here = 1 if cluster else trees or 1
    try:
        members = [recipe(index, max(threads // here, 1), size // here)() for index in range(here)]
    except MemoryError:
        raise GoError(f"cannot reserve {size >> 20} MB of memory") from None
    if not cluster or trees == 1:
        return Ensemble(members) if here > 1 else members[0]
    pool = open_cluster(cluster, trees and trees - 1)
    count = trees - 1 if trees else pool.workers
    new_remote = share(partial(new_search, *weights, settings, 1, size, device=device, precision=precision))
    seeds = [None if seed is None else seed + (index + 1 << 64) for index in range(count)]
    remote = [RemoteSearch(pool, index, new_remote, seeds[index], settings) for index in range(count)]
    ensemble = Ensemble(members, remote)
    weakref.finalize(ensemble, pool.close)
    return ensemble
