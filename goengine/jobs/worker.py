"""The thing that does jobs, and the place where it does them."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from goengine.jobs.parcels import Depot, Shipment

_Job = TypeVar("_Job", contravariant=True)
_Result = TypeVar("_Result", covariant=True)


class Worker(Protocol[_Job, _Result]):
    """It is pickled before its first job, so it must acquire nothing until then."""

    def __call__(self, job: _Job, /) -> _Result:
        """Do one job. KeyboardInterrupt may be raised in here at any time, to abandon it."""

    def close(self) -> None:
        """Release what the jobs acquired. On a cluster, an abandoned job may still be running on another thread."""


class Caller:
    """The worker for jobs that need nothing kept: each is a function with its arguments, such as a `partial`."""

    def __call__(self, job: Callable[[], Any], /) -> Any:
        return job()

    def close(self) -> None:
        """Nothing is held between jobs."""


class Place:
    """It lives in another process, and keeps parcels and its latest worker from job to job."""

    def __init__(self) -> None:
        self._depot = Depot()
        self._worker: Worker[Any, Any] | None = None

    def serve(self, shipment: Shipment) -> Any:
        """Do a job. The shipment holds a parcel of the worker, and the job."""
        worker, job = self._depot.unpack(shipment)
        if worker.content is not self._worker:
            self.close()
            self._worker = worker.content
        return worker.content(job)

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()
