"""Explicit SIMD for kernels: a `Vector` is LANES float32 values in one register.

LLVM does not vectorise short loops over channels well by itself. Arrays here are flat float32 arrays, and a place in
one is an offset. Nothing checks bounds.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from goengine.jit.processor import LANES

IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)
IR_INTEGERS = ir.VectorType(cgutils.int32_t, LANES)
ROUNDER = 1.5 * 2**23  # Added to a float, it leaves the nearest integer in the low bits.


def integers(value: int) -> Any:
    """Return an IR constant with an int32 in every lane."""
    return ir.Constant(IR_INTEGERS, [value] * LANES)


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


VECTOR = Vector()


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, IR_VECTOR)


class Emitter:
    """Writes vector instructions, for the intrinsics of this package."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context = context
        self.builder = builder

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
        return self.shuffle(first, first, [0] * LANES)

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        return self.call(f"llvm.fmuladd.v{LANES}f32", IR_VECTOR, a, b, c)

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def shuffle(self, a: Any, b: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.Constant(IR_INTEGERS, lanes))

    def choose(self, comparison: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(comparison, a, b), a, b)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = Emitter(context, builder)
        return emitter.load(emitter.address(array, *args))

    return VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emitter = Emitter(context, builder)
        emitter.store(emitter.address(array, args[0], args[1]), args[2])

    return types.void(array, types.intp, VECTOR), emit


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """Return a number in every lane."""
    return VECTOR(types.float32), lambda context, builder, _, args: Emitter(context, builder).splat(*args)


@intrinsic
def lane_of(_: Any, vector: Any, lane: Any) -> Any:
    return types.float32(VECTOR, types.intp), lambda _, builder, __, args: builder.extract_element(*args)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c."""
    return VECTOR(VECTOR, VECTOR, VECTOR), lambda context, builder, _, args: Emitter(context, builder).fma(*args)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return VECTOR(VECTOR, VECTOR), lambda context, builder, _, args: Emitter(context, builder).choose(">", *args)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return VECTOR(VECTOR, VECTOR), lambda context, builder, _, args: Emitter(context, builder).choose("<", *args)


@intrinsic
def where_positive(_: Any, test: Any, value: Any) -> Any:
    """Return `value` in the lanes where `test` is above zero, and zero in the others."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = ir.Constant(IR_VECTOR, None)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), args[1], zero)

    return VECTOR(VECTOR, VECTOR), emit


@intrinsic
def reciprocal(_: Any, x: Any) -> Any:
    """Return 1 / x to about 22 bits, which is several times faster than a division."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fdiv(Emitter(context, builder).splat(1.0), args[0], flags=("fast",))

    return VECTOR(VECTOR), emit


@intrinsic
def square_root(_: Any, x: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Emitter(context, builder).call(f"llvm.sqrt.v{LANES}f32", IR_VECTOR, *args)

    return VECTOR(VECTOR), emit


def _power_of_two(degree: int) -> Any:
    """Return an intrinsic for 2 ** x, with x from -100 to 100: 2 ** floor(x) times a polynomial in the rest."""
    series = np.polynomial.Chebyshev.interpolate(np.exp2, degree, [0, 1]).convert(kind=np.polynomial.Polynomial)
    highest, *lower = series.coef[::-1].tolist()

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = Emitter(context, builder)
        (x,) = args
        if LANES == 16:  # AVX-512 has an instruction for each end.
            unmasked = x, ir.IntType(16)(-1), cgutils.int32_t(4)
            rest = emitter.call("llvm.x86.avx512.mask.reduce.ps.512", IR_VECTOR, x, cgutils.int32_t(9), *unmasked)
        else:
            whole = builder.fadd(builder.fsub(x, emitter.splat(0.5)), emitter.splat(ROUNDER))
            rest = builder.fsub(x, builder.fsub(whole, emitter.splat(ROUNDER)))
        value = emitter.splat(highest)
        for coefficient in lower:
            value = emitter.fma(value, rest, emitter.splat(coefficient))
        if LANES == 16:
            return emitter.call("llvm.x86.avx512.mask.scalef.ps.512", IR_VECTOR, value, x, *unmasked)
        exponent = builder.shl(builder.bitcast(whole, IR_INTEGERS), integers(23))
        return builder.bitcast(builder.add(builder.bitcast(value, IR_INTEGERS), exponent), IR_VECTOR)

    @intrinsic
    def power(_: Any, x: Any) -> Any:
        return VECTOR(VECTOR), emit

    return power


LOG2_E = 1 / math.log(2)
exp2 = _power_of_two(5)  # to 2e-7
rough_exp2 = _power_of_two(3)  # to 2e-4


def _across_lanes(combine: Callable[[Emitter, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = Emitter(context, builder)
        (value,) = args
        for bit in reversed(range(LANES.bit_length() - 1)):
            value = combine(emitter, value, emitter.shuffle(value, value, [lane ^ 1 << bit for lane in range(LANES)]))
        return builder.extract_element(value, cgutils.int32_t(0))

    @intrinsic
    def reduce(_: Any, value: Any) -> Any:
        return types.float32(VECTOR), emit

    return reduce


lane_sum = _across_lanes(lambda emitter, a, b: emitter.builder.fadd(a, b))
lane_maximum = _across_lanes(lambda emitter, a, b: emitter.choose(">", a, b))
lane_minimum = _across_lanes(lambda emitter, a, b: emitter.choose("<", a, b))


@intrinsic
def transpose(_: Any, array: Any, source: Any, source_stride: Any, target: Any, target_stride: Any) -> Any:
    """Transpose a square of LANES vectors."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emitter = Emitter(context, builder)
        origin = emitter.address(array, args[0], args[1])
        goal = emitter.address(array, args[0], args[3])
        rows = [emitter.load(emitter.step(origin, args[2], row)) for row in range(LANES)]
        half = LANES // 2
        zips = [[first + lane // 2 + lane % 2 * LANES for lane in range(LANES)] for first in (0, half)]
        for _ in range(LANES.bit_length() - 1):
            rows = [emitter.shuffle(rows[row], rows[row + half], lanes) for row in range(half) for lanes in zips]
        for row, value in enumerate(rows):
            emitter.store(emitter.step(goal, args[4], row), value)

    return types.void(array, *[types.intp] * 4), emit


def _define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    type_callable(python_operator)(lambda _: lambda a, b: VECTOR if a == b == VECTOR else None)
    lower_builtin(python_operator, Vector, Vector)(lambda _, builder, __, args: getattr(builder, instruction)(*args))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
