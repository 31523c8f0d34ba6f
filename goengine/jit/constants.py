"""Arguments that are known at compile time, as C++'s template parameters are."""

from enum import Enum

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


def register_opaque(kind: type) -> None:
    """Tell numba that a type says all there is to know of its values, so that nothing is passed for them."""
    register_model(kind)(models.OpaqueModel)
    lower_constant(kind)(lambda context, *_: context.get_dummy_value())
    unbox(kind)(lambda _, __, boxer: NativeValue(boxer.context.get_dummy_value()))


register_opaque(ConstantType)
typeof_impl.register(Constant)(lambda member, _: ConstantType(member))
