"""What an executor promises, and the choice of one.

Work is a picklable `Worker` and a stream of picklable jobs. An executor puts a copy of the worker in each of its
places and feeds it one job at a time, so a worker may keep costly things, such as running engines, between jobs.
A back end for a cluster is one more class with a `run` method.
"""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Protocol, TypeVar

from goengine.jobs.processes import ProcessExecutor
from goengine.jobs.worker import Worker

Job = TypeVar("Job")
Result = TypeVar("Result")


class Executor(Protocol):
    def run(self, worker: Worker[Job, Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
        """Yield results as they come, taking a job only when there is a place for it.

        A job's exception is raised here. However the generator ends, unfinished jobs are abandoned and every copy of
        the worker is closed; a caller that may stop early must therefore close it.
        """


class InlineExecutor:
    """Runs jobs one by one, in this process."""

    def run(self, worker: Worker[Job, Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
        with closing(worker):
            yield from map(worker, jobs)


def local_executor(places: int) -> Executor:
    """Return an executor that runs up to `places` jobs at once on this machine."""
    return InlineExecutor() if places == 1 else ProcessExecutor(places)
