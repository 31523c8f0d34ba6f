"""Jobs on a dask.distributed cluster: one place for each thread of each of its workers.

Dask carries the jobs, and we choose where each goes, because a place remembers its worker and its parcels. The job of
a worker that dies is given to another, and only one answer to it is ever taken. A job that has begun cannot be
interrupted: abandoning it drops its result, and closing the cluster closes its worker under it.
"""

import asyncio
import logging
import signal
import sys
import threading
import time
import uuid
import warnings
import weakref
from collections import deque
from collections.abc import Generator, Iterable, MutableMapping
from contextlib import ExitStack, suppress
from multiprocessing import resource_tracker
from typing import Any, ClassVar, NoReturn, TypeVar

import dask
from distributed import Client, KilledWorker, LocalCluster
from distributed.client import FutureCancelledError

from goengine import __version__
from goengine.errors import GoError
from goengine.jobs.parcels import Courier, Forgotten, Parcel, Shipment
from goengine.jobs.processes import ctrl_c_ignored
from goengine.jobs.worker import Place, Worker

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
WAIT_SECONDS = 120  # for a worker, while there is none
MAX_DEATHS = 3  # of workers, during one job

_LOOPBACK = "127.0.0.1"
_CENSUS_SECONDS, _FETCH_SECONDS, _CLOSING_SECONDS = 0.25, 10, 5
# The profiler samples every thread a hundred times a second, which a busy core feels.
_LOCAL_CONFIG = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "500ms"}


class Lost(Exception):
    """The place is gone, and its job with it."""


class _Client(Client):
    def __del__(self) -> None:
        """Dask's would try to close a client that never connected, wait for it, and print a traceback."""


class _RemotePlace(Place):
    """Dask drops it when the client lets go of it or dies."""

    by_name: ClassVar[MutableMapping[str, Place]] = weakref.WeakValueDictionary()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.by_name[name] = self

    def __del__(self) -> None:
        if self._worker:
            threading.Thread(target=self._worker.close).start()  # Dask's event loop must not wait.

    def __reduce__(self) -> NoReturn:
        raise TypeError("a place cannot be moved, or spilled to disk")


async def _close(name: str) -> None:
    if place := _RemotePlace.by_name.get(name):
        await asyncio.to_thread(place.close)


def _serve(place: Place, version: str, shipment: Shipment) -> tuple[object, Exception | None]:
    """Errors that the user can cause are answers, so that Dask does not log them with the whole shipment."""
    try:
        if version != __version__:
            raise GoError(f"a worker has goengine {__version__}, and this is {version}")
        return place.serve(shipment), None
    except (GoError, OSError, Forgotten) as error:
        return None, error.with_traceback(None)  # Its frames would keep the place alive.


class Seat:
    """Our side of one place."""

    def __init__(self, client: Client, address: str, news: threading.Event) -> None:
        self.address, self.is_lost = address, False
        self._client, self._news, self._courier = client, news, Courier()
        self._name = uuid.uuid4().hex
        self._place: Any = None
        self._answer: Any = None

    @property
    def is_idle(self) -> bool:
        return self.is_lost or self._answer is None or self._answer.done()

    def give(self, worker: Parcel[Worker[Any, Any]], job: object) -> None:
        """The seat must be idle. An answer that was not taken is dropped."""
        self._place = self._place or self._submit(_RemotePlace, self._name)
        self._answer = self._submit(_serve, self._place, __version__, self._courier.pack((worker, job)))
        self._answer.add_done_callback(lambda _: self._news.set())

    def take(self) -> Any:
        """Return the result, once the seat is idle. Raise the job's exception, or Lost."""
        try:
            while not self.is_lost:
                with suppress(TimeoutError):  # The worker may die before it hands the result over.
                    result, error = self._answer.result(timeout=_FETCH_SECONDS)
                    break
            else:
                raise Lost
        except (KilledWorker, FutureCancelledError) as cause:
            error = Forgotten(cause)
        except ModuleNotFoundError as cause:
            raise GoError(f"the worker at {self.address} lacks the module {cause.name}") from cause
        if isinstance(error, Forgotten):
            self.is_lost = True
            raise Lost from error
        if error:
            raise error
        return result

    def leave(self) -> None:
        """Have the worker closed, even in the middle of a job."""
        if self._place and not self.is_lost:
            self._client.run(_close, self._name, workers=[self.address], callback_timeout=_CLOSING_SECONDS)

    def _submit(self, function: Any, *arguments: object) -> Any:
        return self._client.submit(function, *arguments, workers=[self.address], key=f"goengine-{uuid.uuid4().hex}")


class Cluster:
    def __init__(self, address: str, local_places: int) -> None:
        self._address, self._news, self._closed = address, threading.Event(), threading.Event()
        self.seats: list[Seat] = []  # Another thread keeps this up to date.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")  # A parcel may be large, but goes only once.
        with ExitStack() as stack:
            try:
                scheduler = stack.enter_context(_start_here(local_places)) if address == "local" else address
                self._client = stack.enter_context(_Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
                if address == "local":
                    self._client.run(_ignore_ctrl_c)
                self._count_workers()
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise GoError(f"cannot use the cluster {address}: {error}".splitlines()[0]) from error
            self._stack = stack.pop_all()
        threading.Thread(target=self._keep_counting, daemon=True).start()

    @property
    def places(self) -> int:
        return max(len(self.seats), 1)

    def run(self, worker: Worker[Job, Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
        parcel, fresh = Parcel(worker), ((job, 0) for job in jobs)
        running: dict[Seat, tuple[Job, int]] = {}  # each job, with how many workers have died during it
        again: deque[tuple[Job, int]] = deque()
        is_exhausted, last_seen = False, time.monotonic()
        while running or again or not is_exhausted:
            self._news.clear()
            for seat in self.seats:
                if seat.is_idle and not seat.is_lost and seat not in running:
                    if not (entry := again.popleft() if again else next(fresh, None)):
                        is_exhausted = True
                        break
                    seat.give(parcel, entry[0])
                    running[seat] = entry
            if self._closed.is_set():
                raise GoError(f"the connection to the cluster {self._address} was lost")
            if self.seats:
                last_seen = time.monotonic()
            elif time.monotonic() > last_seen + WAIT_SECONDS:
                raise GoError(f"the cluster {self._address} has had no worker for {WAIT_SECONDS} seconds")
            if seat_done := next((seat for seat in running if seat.is_idle), None):
                job, deaths = running.pop(seat_done)
                try:
                    result = seat_done.take()
                except Lost:
                    if deaths + 1 == MAX_DEATHS:
                        raise GoError(f"{MAX_DEATHS} of the cluster's workers died during the same job") from None
                    again.append((job, deaths + 1))
                else:
                    yield result
            elif running or again or not is_exhausted:
                self._news.wait(_CENSUS_SECONDS)

    def close(self) -> None:
        with suppress(Exception):  # Whatever fails here, Dask drops the places when we have gone.
            for seat in self.seats:
                seat.leave()
        self._closed.set()
        with suppress(OSError):
            self._stack.close()

    def _count_workers(self) -> None:
        threads, seats = self._client.nthreads(), self.seats
        for seat in seats:
            seat.is_lost |= seat.address not in threads
        seats = [seat for seat in seats if not seat.is_lost]
        for address, count in threads.items():
            missing = count - sum(seat.address == address for seat in seats)
            seats += [Seat(self._client, address, self._news) for _ in range(missing)]
        self.seats = seats

    def _keep_counting(self) -> None:
        with suppress(Exception):  # A client whose scheduler has gone raises many kinds.
            while not self._closed.wait(_CENSUS_SECONDS):
                self._count_workers()
        self._closed.set()
        for seat in self.seats:
            seat.is_lost = True
        self.seats = []


def _ignore_ctrl_c() -> None:
    """The terminal signals our workers too, but it is for us to stop them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _start_quiet_tracker() -> None:
    """A GTP engine ends abruptly. Python's tracker then frees Dask's semaphores, and need not warn of it."""
    if sys.platform != "win32":
        sys.warnoptions.append("ignore:resource_tracker")
        resource_tracker.ensure_running()
        sys.warnoptions.pop()


def _start_here(places: int) -> LocalCluster:
    """Dask also serves HTTP, on every interface unless it is told otherwise."""
    _start_quiet_tracker()
    with dask.config.set(_LOCAL_CONFIG), ctrl_c_ignored():
        return LocalCluster(
            n_workers=places,
            threads_per_worker=1,
            host=_LOOPBACK,
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            worker_dashboard_address=None,
        )
