"""What an executor promises, and the choice of one.

Work is a picklable `Worker` and a stream of picklable jobs. An executor puts a copy of the worker in each of its
places and feeds it one job at a time, so a worker may keep costly things, such as running engines, between jobs.
Places last from one run to the next, and so do the parcels that they were sent.
"""

import os
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Protocol, TypeVar

from goengine.extras import need_extra
from goengine.jobs.processes import ProcessExecutor
from goengine.jobs.worker import Worker

if TYPE_CHECKING:
    from goengine.jobs.cluster import Cluster

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_PLACES = 60  # on one machine; Windows can wait on no more pipes at once


class Executor(Protocol):
    @property
    def places(self) -> int:
        """How many jobs can run at once."""

    def run(
        self, worker: Worker[Job, Result], jobs: Iterable[Job], keep_interrupted: bool = False
    ) -> Generator[Result]:
        """Yield each job's result once, as they come, taking a job only when there is a place for it.

        A job's exception is raised here. Unfinished jobs are abandoned when the generator ends, so a caller that may
        stop early must close it. With `keep_interrupted`, Ctrl-C is first passed on to the jobs that are running, and
        what they then return is yielded. A cluster cannot pass it on.
        """

    def close(self) -> None:
        """Close every copy of the last worker, and end the processes that this started."""


class InlineExecutor:
    """Runs jobs one by one, in this process."""

    places = 1

    def run(
        self, worker: Worker[Job, Result], jobs: Iterable[Job], keep_interrupted: bool = False
    ) -> Generator[Result]:
        with closing(worker):
            yield from map(worker, jobs)

    def close(self) -> None:
        """Each run has closed its worker."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_cluster(address: str, places: int | None = None) -> "Cluster":
    """Connect to a Dask scheduler. For "local", start one with `places` workers, by default one for each core."""
    need_extra("cluster", "--cluster")
    from goengine.jobs.cluster import Cluster

    return Cluster(address, places or available_cores())


def open_executor(places: int | None, cluster: str | None = None) -> Executor:
    """Return an executor on a cluster, or on `places` cores of this machine, by default all. Close it when done."""
    if cluster:
        return open_cluster(cluster, places)
    places = places or min(available_cores(), MAX_PLACES)
    return InlineExecutor() if places == 1 else ProcessExecutor(places)
