"""Jobs on a dask.distributed cluster: one place for each thread of each of its workers.

Dask carries the jobs, and we choose where each goes, because a place remembers its worker and its parcels. The job of
a worker that dies is given to another, and only one answer to it is ever taken. A job that has begun cannot be
interrupted: abandoning it drops its result, and closing the cluster closes its worker under it.
"""

import logging
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from typing import TypeVar

from distributed import Client

from goengine.errors import GoError
from goengine.jobs.local_cluster import ignore_ctrl_c, start_here
from goengine.jobs.parcels import Parcel
from goengine.jobs.seats import Lost, Seat
from goengine.jobs.worker import Worker

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
WAIT_SECONDS = 120  # for a worker, while there is none
MAX_DEATHS = 3  # of workers, during one job

_CENSUS_SECONDS = 0.25


class _Client(Client):
    def __del__(self) -> None:
        """Dask's would try to close a client that never connected, wait for it, and print a traceback."""


class Cluster:
    def __init__(self, address: str, local_places: int) -> None:
        self._address, self._news, self._closed = address, threading.Event(), threading.Event()
        self.seats: list[Seat] = []  # Another thread keeps this up to date.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")  # A parcel may be large, but goes only once.
        with ExitStack() as stack:
            try:
                scheduler = stack.enter_context(start_here(local_places)) if address == "local" else address
                self._client = stack.enter_context(_Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
                if address == "local":
                    self._client.run(ignore_ctrl_c)
                self._count_workers()
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise GoError(f"cannot use the cluster {address}: {error}".splitlines()[0]) from error
            self._stack = stack.pop_all()
        threading.Thread(target=self._keep_counting, daemon=True).start()

    @property
    def places(self) -> int:
        return max(len(self.seats), 1)

    def run(
        self, worker: Worker[Job, Result], jobs: Iterable[Job], keep_interrupted: bool = False
    ) -> Generator[Result]:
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
