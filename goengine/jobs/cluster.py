"""Jobs on a dask.distributed cluster.

The job of a dead or retired worker is run again on another, and has one answer. A job that has begun cannot be
interrupted: closing the cluster drops its result, and closes its shared arguments under it.
"""

import asyncio
import logging
import pickle
import signal
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary, WeakSet

import dask
from distributed import Client, KilledWorker, LocalCluster

from goengine import __version__
from goengine.errors import GoError
from goengine.jobs.pool import POLL_SECONDS, Pool, Result
from goengine.jobs.processes import starting_children
from goengine.jobs.shared import Shared, WorkerCopy, call_pickled, close_copies

CONNECT_SECONDS = 10
WAIT_SECONDS = 120  # for a worker, while there is none

_CLOSING_SECONDS = 5
_LOOPBACK = "127.0.0.1"
# The profiler samples every thread a hundred times a second, which a busy core feels.
_LOCAL_CONFIG = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "500ms"}

Slot: TypeAlias = tuple[str, int]  # a Dask worker's address, and one of its threads


class _Client(Client):
    def __del__(self) -> None:
        """Do nothing. Dask's would try to close a client that never connected, wait for it, and print a traceback."""


class Cluster(Pool):
    """Dask's executor, with each job steered to a slot. Left to itself, Dask sends all to where their data is."""

    def __init__(self, address: str, local_workers: int) -> None:
        self.slots: list[Slot] = []  # oldest first; another thread keeps this up to date
        self._address = address
        self._id = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._last_seen = time.monotonic()  # a worker
        self._latest: dict[Slot | None, Future[Any]] = {}
        self._answers: WeakSet[Future[Any]] = WeakSet()
        self._sent: WeakKeyDictionary[Shared, tuple[Any, dict[Slot | None, Any]]] = WeakKeyDictionary()
        for name in ("distributed", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")  # A shared value may be large, but goes only once.
        with ExitStack() as stack:
            try:
                scheduler = stack.enter_context(_start_here(local_workers)) if address == "local" else address
                self._client = stack.enter_context(_Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
                if address == "local":  # The terminal signals our workers too, but it is for us to stop them.
                    self._client.run(_ignore_ctrl_c)
                self._count_workers()
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise GoError(f"cannot use the cluster {address}: {error}".splitlines()[0]) from error
            self._stack = stack.pop_all()
        self._executor = self._client.get_executor(pure=False)
        threading.Thread(target=self._keep_counting, daemon=True).start()

    def submit(self, function: Callable[..., Result], /, *args: Any, **keywords: Any) -> Future[Result]:
        """Run a job in an idle slot. If there is none, or its worker goes, Dask places the job and retries it."""
        answer: Future[Result] = Future()
        answer.set_running_or_notify_cancel()

        def attempt(slot: Slot | None) -> None:
            self.submit_to(slot, partial(function, **keywords), *args).add_done_callback(finish)

        def finish(future: Future[Result]) -> None:
            try:
                if future.cancelled():
                    self._check_connection()
                    attempt(None)
                else:
                    answer.set_result(future.result())
            except Exception as error:
                answer.set_exception(error)

        idle = (slot for slot in self.slots if not (job := self._latest.get(slot)) or job.done())
        attempt(next(idle, None))
        self._answers.add(answer)
        return answer

    def submit_to(self, slot: Slot | None, function: Callable[..., Result], *args: Any) -> Future[Result]:
        """Run a job in a slot, and cancel it if the slot goes. Raise GoError if the scheduler has gone."""
        # With `allow_other_workers` Dask would move the job itself, but not to a worker that joins an empty cluster.
        workers = [slot[0]] if slot else None
        job = pickle.dumps((function, [None if isinstance(each, Shared) else each for each in args]))
        try:
            with self._lock:
                copies = {at: self._copy(it, slot) for at, it in enumerate(args) if isinstance(it, Shared)}
            self._latest[slot] = future = self._executor.submit(call_pickled, __version__, job, copies, workers=workers)
        except Exception:
            self._check_connection()
            raise
        return future

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise GoError("several of the cluster's workers died during the same job") from None
        except ModuleNotFoundError as error:
            raise GoError(f"a worker of the cluster lacks the module {error.name}") from error

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if wait and not cancel_futures:
            futures.wait(list(self._answers))
        self.close()

    def close(self) -> None:
        if self.slots:
            with suppress(Exception):  # Whatever fails here, Dask drops the copies when we have gone.
                self._client.run(asyncio.to_thread, close_copies, self._id, callback_timeout=_CLOSING_SECONDS)
        self._closed.set()
        with suppress(OSError):
            self._stack.close()

    def _copy(self, shared: Shared, slot: Slot | None) -> Any:
        """Return Dask's future of a slot's own copy. It is a task, as scattered data would die with its worker."""
        if shared not in self._sent:
            self._sent[shared] = self._client.submit(bytes, pickle.dumps(shared.value), pure=False), {}
        pickled, copies = self._sent[shared]
        for gone in copies.keys() - self.slots:  # Jobs that have no slot may run at once, so each has a new copy.
            del copies[gone]
        if slot not in copies:
            copies[slot] = self._client.submit(WorkerCopy, pickled, self._id, pure=False, workers=slot and [slot[0]])
        return copies[slot]

    def _wait(self, running: set[Future[Result]], seconds: float = POLL_SECONDS) -> set[Future[Result]]:
        self._check_connection()
        if time.monotonic() > self._last_seen + WAIT_SECONDS and not self.slots:
            raise GoError(f"the cluster {self._address} has had no worker for {WAIT_SECONDS} seconds")
        return super()._wait(running, seconds)

    def _check_connection(self) -> None:
        if self._closed.is_set() or self._client.status != "running":
            raise GoError(f"the connection to the cluster {self._address} was lost")

    def _count_workers(self) -> None:
        found = {(address, thread) for address, count in self._client.nthreads().items() for thread in range(count)}
        self.slots = [slot for slot in self.slots if slot in found] + sorted(found.difference(self.slots))
        self.workers = max(len(found), 1)
        if found:
            self._last_seen = time.monotonic()
        for slot in self._latest.copy().keys() - found - {None}:
            self._latest.pop(slot).cancel()

    def _keep_counting(self) -> None:
        with suppress(Exception):  # A client whose scheduler has gone raises many kinds.
            while not self._closed.wait(POLL_SECONDS):
                self._count_workers()
        self._closed.set()
        self.slots = []


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _start_here(workers: int) -> LocalCluster:
    """Start a scheduler and workers on loopback. Dask also serves HTTP, on every interface unless told otherwise."""
    with dask.config.set(_LOCAL_CONFIG), starting_children():
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            worker_dashboard_address=None,
        )
