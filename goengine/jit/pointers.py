"""Calling a kernel by its address. The callee is compiled apart from the caller, and only if it is wanted."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from goengine.jit.constants import Constant, ConstantType


def address_of(kernel: Any, constant: Constant | None, kinds: tuple[Any, ...]) -> int:
    """Compile a kernel that takes a constant, then arguments of these numba types, and returns nothing."""
    return int(kernel.address((ConstantType(constant), *kinds)))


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
