"""The thing that does jobs."""

from typing import Protocol, TypeVar

_Job = TypeVar("_Job", contravariant=True)
_Result = TypeVar("_Result", covariant=True)


class Worker(Protocol[_Job, _Result]):
    """It is pickled before its first job, so it must acquire nothing until then."""

    def __call__(self, job: _Job, /) -> _Result:
        """Do one job. KeyboardInterrupt may be raised in here at any time, to abandon it."""

    def close(self) -> None:
        """Release what the jobs acquired."""
