"""Asking for memory before it is needed."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_READ, _KEEP_CLOSE, _DATA = 0, 3, 1


@intrinsic
def prefetch(_: Any, record: Any) -> Any:
    """Start loading the first bytes of a record into the cache, without waiting for them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        hints = map(cgutils.int32_t, (_READ, _KEEP_CLOSE, _DATA))
        builder.call(function, [builder.bitcast(args[0], cgutils.voidptr_t), *hints])

    return types.void(record), emit
