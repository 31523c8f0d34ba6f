"""Memory for kernels, which cannot allocate: records, arrays on the stack, and aligned arrays."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable
from numba.np.arrayobj import populate_array

from goengine.jit.kernel import Array, Record

CACHE_LINE = 64


def new_record(dtype: np.dtype[Any]) -> Record:
    """Return a zeroed record, whose fields read as attributes in Python as they do in kernels."""
    return np.zeros(1, dtype).view(np.recarray)[0]


def clone_record(record: Record) -> Record:
    """Return an independent copy of a record."""
    return np.frombuffer(bytearray(record.tobytes()), record.dtype).view(np.recarray)[0]


def aligned_zeros(count: int) -> Array:
    """Return float32 zeros that start on a cache line."""
    raw = np.zeros(count + CACHE_LINE // 4, np.float32)
    start = -raw.ctypes.data % CACHE_LINE // 4
    return raw[start : start + count]


def local_array(length: int, dtype: Any) -> Array:
    """Return a zeroed array on the calling kernel's stack. `length` is a constant; the array must not be returned."""
    return np.zeros(length, dtype)


@type_callable(local_array)
def _type_local_array(_: Any) -> Any:
    def typer(length: Any, dtype: Any) -> Any:
        return types.Array(dtype.dtype, 1, "C") if isinstance(length, types.IntegerLiteral) else None

    return typer


@lower_builtin(local_array, types.IntegerLiteral, types.Any)
def _lower_local_array(context: Any, builder: Any, signature: Any, _: Any) -> Any:
    kind = signature.return_type
    length = signature.args[0].literal_value
    element = context.get_data_type(kind.dtype)
    size = context.get_abi_sizeof(element)
    with builder.goto_entry_block():
        data = builder.alloca(element, length)
    data.align = CACHE_LINE
    cgutils.memset(builder, data, context.get_constant(types.intp, length * size), 0)
    array = context.make_array(kind)(context, builder)
    populate_array(
        array, data=data, shape=[cgutils.intp_t(length)], strides=[cgutils.intp_t(size)], itemsize=size, meminfo=None
    )
    return array._getvalue()


@intrinsic
def copy(_: Any, target: Any, source: Any) -> Any:
    """Copy a record over another of its type, or a contiguous array over another of its type and length."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if isinstance(target, types.Record):
            to = args[0]
            origin = args[1]
            size = cgutils.intp_t(target.size)
        else:
            first, second = (
                context.make_array(k)(context, builder, a) for k, a in zip(signature.args, args, strict=True)
            )
            to = first.data
            origin = second.data
            size = builder.mul(first.nitems, first.itemsize)
        cgutils.raw_memcpy(builder, to, origin, size, 1)

    same = target == source if isinstance(target, types.Record) else target.dtype == source.dtype
    return (types.void(target, source), emit) if same else None


@intrinsic
def copy_bytes(_: Any, target: Any, source: Any, count: Any) -> Any:
    """Copy the first `count` bytes of a record over another of its type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, *args, 1)

    return (types.void(target, source, types.intp), emit) if target == source else None


@intrinsic
def clear(_: Any, record: Any) -> Any:
    """Set every field of a record to zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], cgutils.intp_t(record.size), 0)

    return types.void(record), emit
