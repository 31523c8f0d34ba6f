"""Arguments that a worker keeps from job to job: large ones, such as networks, and those that hold running engines."""

import pickle
import threading
import uuid
import weakref
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

from goengine import __version__
from goengine.errors import GoError

Value = TypeVar("Value")

_closable: "weakref.WeakSet[WorkerCopy]" = weakref.WeakSet()


def share(value: Value) -> Value:
    """Return a stand-in for a picklable value, to be a positional argument of jobs. They get the value itself.

    Each worker has its own copy, which its jobs may change, and which may be replaced by a fresh one. A copy that has
    a `close` method is closed at the end, even under a running job. A job in this process gets the original.
    """
    return cast(Value, Shared(value))


class Shared:
    """The stand-in. It unpickles as a `WorkerCopy`."""

    def __init__(self, value: object) -> None:
        self.value = value
        self._key = uuid.uuid4().hex

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerCopy, (pickle.dumps(self.value), self._key)


class WorkerCopy:
    """A shared value on a worker. It pickles as it was before any job, so Dask can move it off a retiring worker."""

    def __init__(self, pickled: bytes, key: str) -> None:
        self._pickled = pickled
        self.key = key

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerCopy, (self._pickled, self.key)

    @cached_property
    def value(self) -> Any:
        value = pickle.loads(self._pickled)
        if hasattr(value, "close"):
            _closable.add(self)
            # Dask drops a copy in its event loop, which must not wait.
            weakref.finalize(self, threading.Thread(target=value.close).start).atexit = False
        return value


def close_copies(prefix: str = "") -> None:
    """Close this process's copies whose keys start so."""
    for copy in [each for each in _closable if each.key.startswith(prefix)]:
        copy.value.close()


def call(function: Callable[..., Value], args: Iterable[object]) -> Value:
    """Run a job, with each stand-in or copy replaced by its value."""
    return function(*(each.value if isinstance(each, Shared | WorkerCopy) else each for each in args))


def call_pickled(version: str, job: bytes, copies: dict[int, WorkerCopy]) -> Any:
    """Run a job from another machine. `copies` are its shared arguments, by position."""
    if version != __version__:
        raise GoError(f"a worker has goengine {__version__}, and this is {version}")
    function, args = pickle.loads(job)
    return call(function, (copies.get(index, each) for index, each in enumerate(args)))
