"""The choice of an executor."""

import os
from typing import TYPE_CHECKING

from goengine.extras import need_extra
from goengine.jobs.pool import InlinePool, Pool
from goengine.jobs.processes import ProcessPool

if TYPE_CHECKING:
    from goengine.jobs.cluster import Cluster

MAX_WORKERS = 60  # on one machine; Windows can wait on no more processes at once


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(available_cores(), MAX_WORKERS)


def open_cluster(address: str, workers: int | None = None) -> "Cluster":
    """Connect to a Dask scheduler. For "local", start one with so many `workers`, by default one for each core."""
    need_extra("cluster", "--cluster")
    from goengine.jobs.cluster import Cluster

    return Cluster(address, workers or available_cores())


def open_executor(workers: int | None, cluster: str | None = None) -> Pool:
    """Return an executor on a cluster, or on `workers` cores of this machine, by default all. Close it when done."""
    if cluster:
        return open_cluster(cluster, workers)
    workers = workers or default_workers()
    return InlinePool() if workers == 1 else ProcessPool(workers)
