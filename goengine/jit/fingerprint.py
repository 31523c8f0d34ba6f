"""A hash of all that goes into a kernel's machine code, so that an edit costs only the kernels that it changes.

It covers the function's bytecode and the value of each global that it names, through inline functions and intrinsics.
A kernel that it calls counts by name alone, as the two are linked only when they are loaded.
"""

import hashlib
from enum import EnumMeta
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.extending import _Intrinsic


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def fingerprint(function: FunctionType) -> str:
    return digest(_function(function, (function,)))


@cache
def type_fingerprint(kind: Any) -> str:
    """Return a hash of one of numba's types. A type's name has all of its layout but a named tuple's field names."""
    members = [type_fingerprint(member) for member in kind] if isinstance(kind, types.BaseTuple) else []
    return digest(kind.name, getattr(kind, "fields", ()) if members else (), members)


def _function(function: FunctionType, callers: tuple[FunctionType, ...]) -> object:
    names = _names(function.__code__)
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    values += [getattr(module, name, None) for module in filter(_is_our_module, values) for name in names]
    return _value([function.__code__, function.__defaults__, *values], callers)


def _names(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return [*code.co_names, *inner]


def _is_our_module(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith("goengine.")


def _value(value: Any, callers: tuple[FunctionType, ...]) -> object:
    """Return what stands for a value in a fingerprint. `callers` are the functions that led to it."""
    if hasattr(type(value), "seen_by_callers"):
        return _value(value.seen_by_callers(), callers)
    match value:
        case FunctionType() if value not in callers and not value.__module__.startswith(("numba", "llvmlite", "numpy")):
            return digest(_function(value, (*callers, value)))
        case _Intrinsic():
            return _value(value._defn, callers)
        case CodeType():
            return value.co_code, value.co_names, _value(value.co_consts, callers)
        case np.ndarray():
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        case tuple() | list():
            return [_value(each, callers) for each in value]
        case dict():
            return _value(list(value.items()), callers)
        case frozenset() | set():
            return sorted(map(repr, value))
        case EnumMeta():
            return list(value)
        case type() | ModuleType():
            return value.__name__, getattr(value, "_fields", ())
        case _ if callable(value) and hasattr(value, "__name__"):
            return value.__name__
    return value  # A number, a text, a dtype, a member of an enumeration: its repr says all.
