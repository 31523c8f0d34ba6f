"""Calling a kernel by its address. The callee is compiled apart from the caller, and only if it is wanted."""

import ctypes
from typing import Any

from numba import typeof, types
from numba.core import cgutils
from numba.extending import intrinsic

from goengine.jit.constants import ConstantType

# Wraps a Python function so that `call` can call it with two integers. They follow three pointers; it returns 0.
PYTHON_KERNEL = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3, *[ctypes.c_int64] * 2)


def address_of(kernel: Any, constant: Any, kinds: tuple[Any, ...]) -> int:
    """Compile a kernel that takes a Constant, a kernel or None, then arguments of these types, and returns nothing."""
    return int(kernel.address((typeof(constant) if constant else ConstantType(None), *kinds)))


@intrinsic
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Call a kernel with a tuple of the arguments after its constant. Nothing checks that their types are right.

    Records pass as bare pointers, so the callee may read one as a type of its own.
    """
    kinds = (ConstantType(None), *(types.unliteral(kind) for kind in arguments.types))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        function_type = context.call_conv.get_function_type(types.none, kinds)
        function = builder.inttoptr(args[0], function_type.as_pointer())
        values = [context.get_dummy_value(), *cgutils.unpack_tuple(builder, args[1])]
        context.call_conv.call_function(builder, function, types.none, kinds, values)

    return types.void(types.int64, arguments), emit
