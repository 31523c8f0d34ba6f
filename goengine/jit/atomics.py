"""Atomic operations on the fields of a record, for threads that share a tree. The field's name is a constant."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from goengine.jit.kernel import kernel
from goengine.jit.processor import FEATURES

_TRIES_AWAKE = 256
_PAUSES = 8
_SLEEP_MICROSECONDS = 50


def _on_field(record: Any, name: Any, values: int, operation: Callable[..., Any], result: Any = None) -> Any:
    if not isinstance(name, types.StringLiteral):
        return None
    kind = record.typeof(name.literal_value)
    offset = record.offset(name.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = cgutils.get_record_member(builder, args[0], offset, context.get_data_type(kind))
        return operation(builder, kind, address, *args[2:])

    return (result or kind)(record, name, *[kind] * values), emit


@intrinsic(prefer_literal=True)
def atomic_add(_: Any, record: Any, name: Any, amount: Any) -> Any:
    """Add to an integer or float field, and return what it held before."""

    def operation(builder: Any, kind: Any, address: Any, value: Any) -> Any:
        return builder.atomic_rmw("fadd" if isinstance(kind, types.Float) else "add", address, value, "acq_rel")

    return _on_field(record, name, 1, operation)


@intrinsic(prefer_literal=True)
def compare_and_set(_: Any, record: Any, name: Any, expected: Any, value: Any) -> Any:
    """Set an integer field only if it holds `expected`, and return whether it did."""

    def operation(builder: Any, kind: Any, address: Any, old: Any, new: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(address, old, new, "acq_rel", "acquire"), 1)

    return _on_field(record, name, 2, operation, types.boolean)


@intrinsic(prefer_literal=True)
def acquire(_: Any, record: Any, name: Any) -> Any:
    """Read an integer field, and see all that the thread which released it wrote before."""

    def operation(builder: Any, kind: Any, address: Any) -> Any:
        return builder.load_atomic(address, "acquire", kind.bitwidth // 8)

    return _on_field(record, name, 0, operation)


@intrinsic(prefer_literal=True)
def release(_: Any, record: Any, name: Any, value: Any) -> Any:
    """Write an integer field, after all that this thread wrote before."""

    def operation(builder: Any, kind: Any, address: Any, new: Any) -> Any:
        builder.store_atomic(new, address, "release", kind.bitwidth // 8)
        return new

    return _on_field(record, name, 1, operation)


@intrinsic(prefer_literal=True)
def exchange(_: Any, record: Any, name: Any, value: Any) -> Any:
    """Write an integer or float field, and return what it held before."""

    def operation(builder: Any, kind: Any, address: Any, new: Any) -> Any:
        return builder.atomic_rmw("xchg", address, new, "acq_rel")

    return _on_field(record, name, 1, operation)


@intrinsic
def _pause(_: Any) -> Any:
    """Tell the core that this thread is only waiting, so that its other thread may go faster."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if "sse2" in FEATURES:
            _call(builder, "llvm.x86.sse2.pause", ir.VoidType())

    return types.void(), emit


@intrinsic
def _sleep(_: Any) -> Any:
    """Sleep briefly, by waiting for a lock that is taken. Python's locks need no GIL, and every system has them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lock = _call(builder, "PyThread_allocate_lock", cgutils.voidptr_t)
        for _ in range(2):
            timeout = ir.IntType(64)(_SLEEP_MICROSECONDS)
            _call(builder, "PyThread_acquire_lock_timed", cgutils.int32_t, lock, timeout, cgutils.int32_t(0))
        _call(builder, "PyThread_release_lock", ir.VoidType(), lock)
        _call(builder, "PyThread_free_lock", ir.VoidType(), lock)

    return types.void(), emit


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


@kernel
def back_off(tries: int) -> int:
    """Wait for another thread, after so many tries in a row, and return one more.

    It sleeps, but for the first 0.1 ms or so: waking takes longer than many of a network's steps.
    """
    if tries < _TRIES_AWAKE:
        for _ in range(_PAUSES):
            _pause()
    else:
        _sleep()
    return tries + 1
