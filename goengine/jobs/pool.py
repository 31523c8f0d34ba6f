"""What our executors add to `concurrent.futures.Executor`: a stream of jobs, and a way to abandon them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from goengine.jobs.shared import call

Result = TypeVar("Result")

POLL_SECONDS = 0.25  # Workers may join a cluster, and on Windows Ctrl-C cannot end a wait.


class Pool(Executor):
    """An executor whose jobs may have arguments from `share`."""

    workers = 1  # how many jobs can run at once

    def run(self, jobs: Iterable[partial[Result]], keep_interrupted: bool = False) -> Iterator[Result]:
        """Yield the jobs' results as they come, taking a job only when a worker is free. Raise a job's exception.

        With `keep_interrupted`, Ctrl-C closes the pool, and what the running jobs then return is yielded first.
        """
        jobs = iter(jobs)
        running: set[Future[Result]] = set()
        try:
            with self.explaining_failures():
                while True:
                    for job in islice(jobs, max(self.workers - len(running), 0)):
                        running.add(self.submit(job.func, *job.args, **job.keywords))
                    if not running:
                        return
                    for future in self._wait(running):
                        running.remove(future)
                        yield future.result()
        except KeyboardInterrupt:
            if keep_interrupted:
                self.close()
                yield from (it.result() for it in running if it.done() and not it.cancelled() and not it.exception())
            raise

    def run_ahead(self, jobs: Iterator[partial[Result]], ahead: int) -> Iterator[Result | None]:
        """Yield the oldest result, or None at once if there is none. So many jobs for each worker are kept in hand."""
        running: list[Future[Result]] = []
        with self.explaining_failures():
            while True:
                for job in islice(jobs, max(ahead * self.workers - len(running), 0)):
                    running.append(self.submit(job.func, *job.args, **job.keywords))
                done = self._wait(set(running), 0)
                oldest = next((future for future in running if future in done), None)
                if oldest:
                    running.remove(oldest)
                yield oldest.result() if oldest else None

    def explaining_failures(self) -> AbstractContextManager[None]:
        """Return a context that turns a failure of the workers, as `submit` and futures raise it, into GoError."""
        return nullcontext()

    def close(self) -> None:
        """Abandon the unfinished jobs, and end the processes that this started."""

    def _wait(self, running: set[Future[Result]], seconds: float = POLL_SECONDS) -> set[Future[Result]]:
        return wait(running, seconds, FIRST_COMPLETED).done


class InlinePool(Pool):
    """Runs each job in this process, as it is submitted."""

    def submit(self, function: Callable[..., Result], /, *args: Any, **keywords: Any) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(call(partial(function, **keywords), args))
        except Exception as error:
            future.set_exception(error)
        return future
