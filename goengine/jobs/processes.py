"""Jobs in child processes. They are spawned, never forked, and end when their parent does, even if it is killed."""

import _thread
import multiprocessing
import queue
import signal
import threading
import time
import traceback
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from goengine.errors import GoError
from goengine.jobs.parcels import Courier, Parcel, Shipment
from goengine.jobs.worker import Place, Worker

Job = TypeVar("Job")
Result = TypeVar("Result")

_CLOSING_SECONDS = 15  # A child that takes longer to close its worker is killed.
_INTERRUPT = None  # sent in place of a job


class ProcessExecutor:
    """Runs jobs in up to `places` children, each started when it is first needed."""

    def __init__(self, places: int) -> None:
        self.places = places
        self._children: list[_Child] = []

    def run(
        self, worker: Worker[Job, Result], jobs: Iterable[Job], keep_interrupted: bool = False
    ) -> Generator[Result]:
        children, parcel = self._children, Parcel(worker)
        try:
            for job in jobs:
                if all(child.busy for child in children):
                    children.append(_Child())
                next(child for child in children if not child.busy).give(parcel, job)
                if sum(child.busy for child in children) == self.places:
                    yield _next_result(children)
            while any(child.busy for child in children):
                yield _next_result(children)
        except KeyboardInterrupt:
            if keep_interrupted:
                try:
                    yield from _interrupted_results(children)
                finally:
                    self.close()  # A child obeys only one interruption.
            raise
        finally:
            if any(child.busy for child in children):
                self.close()

    def close(self) -> None:
        children, self._children = self._children, []
        for child in children:
            child.jobs.close()
            child.results.close()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for child in children:
            child.process.join(max(deadline - time.monotonic(), 0))
            child.process.kill()
            child.process.join()


class _Child:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        their_jobs, self.jobs = context.Pipe(duplex=False)
        self.results, their_results = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(their_jobs, their_results))
        self.busy, self._courier = False, Courier()
        self.is_working = False  # It is busy, and no message to it or from it is half sent.
        with their_jobs, their_results, ctrl_c_ignored():
            self.process.start()

    def give(self, worker: Parcel[Worker[Any, Any]], job: object) -> None:
        self.busy = True
        with suppress(OSError):  # `take` reports a dead child.
            self.jobs.send(self._courier.pack((worker, job)))
        self.is_working = True

    def take(self) -> Any:
        self.is_working = False
        try:
            result, error = self.results.recv()
        except (EOFError, OSError):
            self.process.join(_CLOSING_SECONDS)
            raise GoError(f"a worker process ended unexpectedly, with status {self.process.exitcode}") from None
        self.busy = False
        if error:
            raise error
        return result


def _next_result(children: list[_Child]) -> Any:
    ready = wait([child.results for child in children if child.busy])
    return next(child for child in children if child.results in ready).take()


def _interrupted_results(children: list[_Child]) -> Iterator[Any]:
    working = [child for child in children if child.is_working]
    for child in working:
        with suppress(OSError):
            child.jobs.send(_INTERRUPT)
    deadline = time.monotonic() + _CLOSING_SECONDS
    for child in working:
        with suppress(GoError):  # A job that has nothing to return lets the interruption end its process.
            if wait([child.results], max(deadline - time.monotonic(), 0)):
                yield child.take()


@contextmanager
def ctrl_c_ignored() -> Iterator[None]:
    """A child inherits this, and so prints no traceback if Ctrl-C comes while it is still importing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _serve(jobs: Connection, results: Connection) -> None:
    """A child's whole life. The end of its pipe of jobs tells it to stop."""
    inbox: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()  # An empty list marks the end.
    interruptible = True

    def listen() -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    if (message := jobs.recv()) is _INTERRUPT:
                        _thread.interrupt_main(signal.SIGTERM)
                    else:
                        inbox.put([message])
        finally:
            _thread.interrupt_main(signal.SIGTERM)
            inbox.put([])

    def stop(*_: object) -> None:
        nonlocal interruptible
        if interruptible:
            interruptible = False
            raise KeyboardInterrupt

    # The terminal signals the parent too, which decides. Programs that a job starts would inherit SIG_IGN.
    for name in {"SIGINT", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: None)
    with closing(Place()) as place, suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            signal.signal(signal.SIGTERM, stop)
            threading.Thread(target=listen, daemon=True).start()
            while message := inbox.get():
                results.send(_attempt(place, message[0]))
        finally:
            interruptible = False


def _attempt(place: Place, shipment: Shipment) -> tuple[object, Exception | None]:
    try:
        return place.serve(shipment), None
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error
