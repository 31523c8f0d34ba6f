"""Asking for memory before it is needed."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_READ = 0
_DATA = 1


def emit_prefetch(builder: Any, address: Any, level: int = 1) -> None:
    """Emit a request to bring an address into the cache of that level."""
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    hints = map(cgutils.int32_t, (_READ, 4 - level, _DATA))
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *hints])


@intrinsic
def prefetch(_: Any, record: Any) -> Any:
    """Start loading the first bytes of a record into the cache, without waiting for them."""
    return types.void(record), lambda _, builder, __, args: emit_prefetch(builder, args[0])
