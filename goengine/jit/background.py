"""Compiling on another thread, while this one goes on with the kernels' Python source.

numba compiles one kernel at a time, so a call that had to compile its own would queue behind the whole search.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numba.core.dispatcher import Dispatcher

from goengine.jit.memory import copy

_Function = TypeVar("_Function", bound=Callable[..., Any])

_workers: set[threading.Thread] = set()


def in_background(job: Callable[[], object]) -> Future[None]:
    """Start a job on a thread that does not keep the process alive."""
    done: Future[None] = Future()

    def run() -> None:
        try:
            try:
                job()
            finally:
                _workers.discard(thread)
            done.set_result(None)
        except BaseException as error:
            done.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    _workers.add(thread)
    thread.start()
    return done


@cache
def uncompiled(kernel: Any) -> Callable[..., Any]:
    """Return a kernel, with all that it calls, as plain Python. Of the intrinsics it may use only `copy` on arrays."""
    source = kernel.py_func
    used = {name: source.__globals__[name] for name in source.__code__.co_names if name in source.__globals__}
    scope = {
        name: uncompiled(value) if isinstance(value, Dispatcher) else np.copyto if value is copy else value
        for name, value in used.items()
    }
    return FunctionType(source.__code__, scope)


def without_waiting(kernel: _Function) -> _Function:
    """Wrap a kernel for Python's use: while a background job may be compiling, it runs uncompiled if need be."""
    dispatcher: Any = kernel

    @wraps(dispatcher.py_func)
    def call(*args: Any) -> Any:
        must_wait = _workers and not dispatcher.is_callable_at_once and threading.current_thread() not in _workers
        return uncompiled(kernel)(*args) if must_wait else kernel(*args)

    return cast(_Function, call)
