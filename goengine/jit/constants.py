"""Arguments that are known at compile time, as C++'s template parameters are."""

from enum import Enum
from typing import Any

from numba import types
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox


class Constant(Enum):
    """A kernel is compiled apart for each member that it is given, and intrinsics find the member in its type.

    Inside a kernel, name a member by a global variable, not as an attribute of its class.
    """


class ConstantType(types.Dummy):
    def __init__(self, member: Constant | None) -> None:
        self.member = member
        super().__init__(name=str(member))


register_model(ConstantType)(models.OpaqueModel)


@typeof_impl.register(Constant)
def _type_of(member: Constant, _: Any) -> ConstantType:
    return ConstantType(member)


@lower_constant(ConstantType)
def _lower(context: Any, *_: Any) -> Any:
    return context.get_dummy_value()


@unbox(ConstantType)
def _unbox(_: Any, __: Any, boxer: Any) -> Any:
    return NativeValue(boxer.context.get_dummy_value())
