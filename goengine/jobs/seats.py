"""One place on a Dask worker: its side, and ours."""

import asyncio
import threading
import uuid
import weakref
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any, ClassVar, NoReturn

from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError

from goengine import __version__
from goengine.errors import GoError
from goengine.jobs.parcels import Courier, Forgotten, Parcel, Shipment
from goengine.jobs.worker import Place, Worker

_FETCH_SECONDS, _CLOSING_SECONDS = 10, 5


class Lost(Exception):
    """The place is gone, and its job with it."""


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
        shipment = self._courier.pack((worker, job))
        try:
            self._place = self._place or self._submit(_RemotePlace, self._name)
            self._answer = self._submit(_serve, self._place, __version__, shipment)
            self._answer.add_done_callback(lambda _: self._news.set())
        except Exception:
            if self._client.status == "running":
                raise
            self.is_lost = True  # The scheduler has gone.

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
