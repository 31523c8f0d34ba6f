"""The decorators that compile a function to machine code.

A kernel runs outside the GIL, allocates nothing on the heap and checks no bounds (NUMBA_BOUNDSCHECK=1 turns the checks
on). It must not call itself: a recursive kernel crashes when it is loaded from the cache.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import numpy.typing as npt
from numba import njit, types

from goengine.jit.cache import KernelCache

Array: TypeAlias = npt.NDArray[Any]
Record: TypeAlias = Any  # One element of a structured array. Kernels get it by reference, and its fields by name.

# numba tests every signed index for being negative. An index that has been through this is spared the test.
unsigned = cast(Callable[[int], int], np.uint16)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer):
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else kind


def _compile(function: _Function, **options: bool | str) -> _Function:
    dispatcher = njit(function, nogil=True, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)
    # numba would compile a callee again for every constant and every width of number that it is called with.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(_widen, args)), keywords)
    if function.__module__.startswith("goengine."):
        dispatcher._cache = KernelCache(function.__module__, function.__name__)
    return dispatcher


def kernel(function: _Function) -> _Function:
    """Compile a function, on its first call."""
    return _compile(function)


def inline(function: _Function) -> _Function:
    """Compile a small function into each kernel that calls it."""
    return _compile(function, forceinline=True)


def paste(function: _Function) -> _Function:
    """Paste a function's source into each kernel that calls it.

    Every level of calls optimises all the code below it again, so a thin layer over much code is slow to compile.
    """
    return _compile(function, inline="always")
