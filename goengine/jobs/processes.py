"""Jobs in child processes. They are spawned, never forked, and end when their parent does, even if it is killed."""

import _thread
import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any

from goengine.errors import GoError
from goengine.jobs.pool import Pool, Result
from goengine.jobs.shared import WorkerCopy, call, close_copies

_CLOSING_SECONDS = 15  # A child that takes longer to end is killed.

# A child's state.
_abandoned = threading.Event()
_is_in_job = False
_copies: dict[str, WorkerCopy] = {}  # those of the latest job


class ProcessPool(Pool, ProcessPoolExecutor):
    """Runs jobs in up to `workers` children. Closing it raises KeyboardInterrupt in those that are running."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        # Nothing is sent on this pipe. The children see it close, whether we close it or die.
        theirs, self._lifeline = multiprocessing.Pipe(duplex=False)
        with starting_children():
            super().__init__(workers, multiprocessing.get_context("spawn"), _start_child, (theirs,))
        self._children = self._processes  # The base class forgets them when it shuts down.

    def submit(self, function: Callable[..., Result], /, *args: Any, **keywords: Any) -> Future[Result]:
        with starting_children() if len(self._children) < self.workers else nullcontext():
            return super().submit(_run_job, partial(function, **keywords), args)

    def _spawn_process(self) -> None:
        """The base class wakes its watcher before it starts a child, and so may never see that child die."""
        super()._spawn_process()  # type: ignore[misc]
        self._executor_manager_thread_wakeup.wakeup()

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            self.close()
            status = max((child.exitcode or 0 for child in self._children.values()), key=abs, default=0)
            raise GoError(f"a worker process ended unexpectedly, with status {status}") from None

    def close(self) -> None:
        self._lifeline.close()
        deadline = threading.Timer(_CLOSING_SECONDS, self._kill)
        deadline.start()
        self.shutdown(cancel_futures=True)
        deadline.cancel()

    def _kill(self) -> None:
        for child in self._children.values():
            child.kill()


@contextmanager
def starting_children() -> Iterator[None]:
    """Keep the processes that the block starts from printing a traceback or a warning when we are stopped."""
    if sys.platform != "win32":  # If we end abruptly, Python's tracker frees our semaphores, and need not say so.
        sys.warnoptions.append("ignore:resource_tracker")
        resource_tracker.ensure_running()
        sys.warnoptions.pop()
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)  # A child inherits this while it is still importing.
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _start_child(lifeline: Connection) -> None:
    def interrupt(*_: object) -> None:
        global _is_in_job
        if _abandoned.is_set() and _is_in_job:
            _is_in_job = False
            raise KeyboardInterrupt

    def leave(*_: object) -> None:
        try:
            close_copies()
        finally:
            os._exit(0)

    def watch(parent: Any) -> None:
        wait([lifeline])
        _abandoned.set()
        _thread.interrupt_main()
        parent.join()
        leave()

    # The terminal signals the parent too, which decides. Programs that a job starts would inherit SIG_IGN.
    for name in {"SIGINT", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], interrupt)
    signal.signal(signal.SIGTERM, leave)
    atexit.register(close_copies)
    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()


def _run_job(function: Callable[..., Result], args: tuple[object, ...]) -> Result:
    global _copies, _is_in_job
    kept = [_copies.get(each.key, each) if isinstance(each, WorkerCopy) else each for each in args]
    _copies = {each.key: each for each in kept if isinstance(each, WorkerCopy)}
    _is_in_job = True
    try:
        if _abandoned.is_set():
            raise KeyboardInterrupt
        return call(function, kept)
    finally:
        _is_in_job = False
