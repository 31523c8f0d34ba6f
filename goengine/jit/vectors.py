"""Explicit SIMD for kernels: a `Vector` is LANES float32 values in one register.

LLVM does not vectorise short loops over channels well by itself. Arrays here are flat float32 arrays, and a place in
one is an offset. Nothing checks bounds.
"""

import math
import operator
import platform
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


def _host_vectors() -> tuple[int, int]:
    """Return the floats in a vector register, and the number of such registers."""
    features = numba.config.CPU_FEATURES
    features = (get_host_cpu_features() if features is None else features).split(",")
    if "+avx512f" in features:
        return 16, 32
    if "+avx" in features:
        return 8, 16
    return 4, 32 if platform.machine().lower() in ("arm64", "aarch64") else 16


LANES, REGISTERS = _host_vectors()
IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


_VECTOR = Vector()


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, IR_VECTOR)


class Emitter:
    """Writes vector instructions, for the intrinsics here and in `matrices`."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def address(self, kind: Any, array: Any, offset: Any) -> Any:
        return self.builder.gep(self.context.make_array(kind)(self.context, self.builder, array).data, [offset])

    def step(self, address: Any, stride: Any, times: int) -> Any:
        stride = cgutils.intp_t(stride) if isinstance(stride, int) else stride
        return self.builder.gep(address, [self.builder.mul(stride, cgutils.intp_t(times))])

    def load(self, address: Any) -> Any:
        return self.builder.load(self.builder.bitcast(address, IR_VECTOR.as_pointer()), align=4)

    def store(self, address: Any, value: Any) -> None:
        self.builder.store(value, self.builder.bitcast(address, IR_VECTOR.as_pointer()), align=4)

    def splat(self, scalar: Any) -> Any:
        if isinstance(scalar, float):
            return ir.Constant(IR_VECTOR, [scalar] * LANES)
        first = self.builder.insert_element(ir.Constant(IR_VECTOR, None), scalar, cgutils.int32_t(0))
        return self.builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None))

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        kind = ir.FunctionType(IR_VECTOR, [IR_VECTOR] * 3)
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return self.builder.call(function, [a, b, c])

    def choose(self, comparison: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(comparison, a, b), a, b)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = Emitter(context, builder)
        return emitter.load(emitter.address(array, *args))

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emitter = Emitter(context, builder)
        emitter.store(emitter.address(array, args[0], args[1]), args[2])

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """Return a number in every lane."""
    return _VECTOR(types.float32), lambda context, builder, _, args: Emitter(context, builder).splat(*args)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c."""
    return _VECTOR(_VECTOR, _VECTOR, _VECTOR), lambda context, builder, _, args: Emitter(context, builder).fma(*args)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, _, args: Emitter(context, builder).choose(">", *args)


@intrinsic
def where_positive(_: Any, test: Any, value: Any) -> Any:
    """Return `value` in the lanes where `test` is above zero, and zero in the others."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = ir.Constant(IR_VECTOR, None)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), args[1], zero)

    return _VECTOR(_VECTOR, _VECTOR), emit


@intrinsic
def exp(_: Any, x: Any) -> Any:
    """Return e to the power of x, with x clipped to -40..40 so that the result can be squared."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter, integers = Emitter(context, builder), ir.VectorType(cgutils.int32_t, LANES)
        clipped = emitter.choose("<", emitter.choose(">", args[0], emitter.splat(-40.0)), emitter.splat(40.0))
        # x = n ln 2 + r. The bits of the float 2 ** n are n + 127 shifted, and e ** r is a short Taylor series.
        biased = builder.fptosi(emitter.fma(clipped, emitter.splat(1 / math.log(2)), emitter.splat(127.5)), integers)
        whole = builder.fsub(builder.sitofp(biased, IR_VECTOR), emitter.splat(127.0))
        rest = emitter.fma(whole, emitter.splat(-math.log(2)), clipped)
        series = emitter.splat(1 / math.factorial(6))
        for power in reversed(range(6)):
            series = emitter.fma(series, rest, emitter.splat(1 / math.factorial(power)))
        scale = builder.shl(biased, ir.Constant(integers, [23] * LANES))
        return builder.fmul(series, builder.bitcast(scale, IR_VECTOR))

    return _VECTOR(_VECTOR), emit


def _define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    type_callable(python_operator)(lambda _: lambda a, b: _VECTOR if a == b == _VECTOR else None)
    lower_builtin(python_operator, Vector, Vector)(lambda _, builder, __, args: getattr(builder, instruction)(*args))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
