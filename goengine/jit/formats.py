"""Number formats for the operands of matrix products, and each processor's instruction for them.

Memory is always a flat float32 array of *words*. A word holds one float32, two 16-bit numbers or four bytes, which are
neighbours along the depth of a product. A dot product of two vectors of words adds to one 32-bit sum in each lane.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from goengine.jit.constants import Constant, ConstantType
from goengine.jit.kernel import Array
from goengine.jit.processor import FEATURES, HAS_BFLOAT16_DOT, HAS_INT16_DOT, HAS_VNNI, LANES
from goengine.jit.vectors import IR_INTEGERS, IR_VECTOR, ROUNDER, VECTOR, Emitter, integers


class Format(Constant):
    FLOAT32 = "float32"
    BFLOAT16 = "bfloat16"
    INT16 = "int16"
    INT8 = "int8"

    @property
    def bits(self) -> int:
        return {"float32": 32, "bfloat16": 16, "int16": 16, "int8": 8}[self.value]

    @property
    def per_word(self) -> int:
        return 32 // self.bits

    @property
    def is_integer(self) -> bool:
        return self.value.startswith("int")


FLOAT32 = Format.FLOAT32
BFLOAT16 = Format.BFLOAT16
INT16 = Format.INT16
INT8 = Format.INT8

# The left operand's bytes span 256 values from here. x86 takes them as unsigned, and ARM as signed.
LOWEST_BYTE = 0 if HAS_VNNI else -128
_PAIR_PRODUCTS = {16: "llvm.x86.avx512.pmaddw.d.512", 8: "llvm.x86.avx2.pmadd.wd", 4: "llvm.x86.sse2.pmadd.wd"}


def to_words(form: Format, numbers: Array) -> Array:
    """Pack [..., depth, columns] into [..., words, columns]. For an integer format they must be whole and in range."""
    if form is FLOAT32:
        return numbers.astype(np.float32, copy=False)
    if form is BFLOAT16:
        narrow = ((numbers.astype(np.float32).view(np.uint32) + 0x8000) >> 16).astype(np.uint16)
    else:
        narrow = numbers.astype(form.value)
    *outer, _, columns = narrow.shape
    grouped = narrow.reshape(*outer, -1, form.per_word, columns).swapaxes(-1, -2)
    return np.ascontiguousarray(grouped).view(np.float32)[..., 0]


def emit_dot(emitter: Emitter, form: Format, total: Any, left: Any, right: Any) -> Any:
    """Emit total + left . right, lane by lane. All three are typed as float vectors, whatever their bits mean."""
    if form is FLOAT32:
        return emitter.fma(left, right, total)
    builder = emitter.builder
    left = builder.bitcast(left, IR_INTEGERS)
    right = builder.bitcast(right, IR_INTEGERS)
    if form is BFLOAT16:
        return _dot_bfloat16(emitter, total, left, right)
    return builder.bitcast(_dot_integers(emitter, form, builder.bitcast(total, IR_INTEGERS), left, right), IR_VECTOR)


def _dot_bfloat16(emitter: Emitter, total: Any, left: Any, right: Any) -> Any:
    builder = emitter.builder
    if HAS_BFLOAT16_DOT:
        return emitter.call("llvm.x86.avx512bf16.dpbf16ps.512", IR_VECTOR, total, left, right)
    for isolate, bits in ((builder.shl, 16), (builder.and_, -65536)):
        a, b = (builder.bitcast(isolate(words, integers(bits)), IR_VECTOR) for words in (left, right))
        total = emitter.fma(a, b, total)
    return total


def _dot_integers(emitter: Emitter, form: Format, total: Any, left: Any, right: Any) -> Any:
    builder = emitter.builder
    if HAS_VNNI:
        instruction = "vpdpbusd" if form is INT8 else "vpdpwssd"
        return emitter.call(f"llvm.x86.avx512.{instruction}.{32 * LANES}", IR_INTEGERS, total, left, right)
    narrow = ir.VectorType(ir.IntType(form.bits), LANES * form.per_word)
    operands = builder.bitcast(left, narrow), builder.bitcast(right, narrow)
    if form is INT8 and "dotprod" in FEATURES:
        return emitter.call("llvm.aarch64.neon.sdot.v4i32.v16i8", IR_INTEGERS, total, *operands)
    if form is INT16 and HAS_INT16_DOT:
        return builder.add(total, emitter.call(_PAIR_PRODUCTS[LANES], IR_INTEGERS, *operands))
    for above in range(0, 32, form.bits):
        a, b = (builder.ashr(builder.shl(words, integers(above)), integers(32 - form.bits)) for words in (left, right))
        total = builder.add(total, builder.mul(a, b))
    return total


def emit_floats(emitter: Emitter, form: Format, total: Any) -> Any:
    """Emit the sums of `emit_dot` as floats."""
    builder = emitter.builder
    return builder.sitofp(builder.bitcast(total, IR_INTEGERS), IR_VECTOR) if form.is_integer else total


def _narrowed(emitter: Emitter, form: Format, value: Any, scale: Any, zero: Any) -> Any:
    """Emit integers whose low bits are the numbers of a narrow format."""
    builder = emitter.builder
    if form.is_integer:
        return builder.bitcast(emitter.fma(value, scale, builder.fadd(zero, emitter.splat(ROUNDER))), IR_INTEGERS)
    return builder.lshr(builder.add(builder.bitcast(value, IR_INTEGERS), integers(0x8000)), integers(16))


@intrinsic
def store_as(_: Any, form: Any, array: Any, offset: Any, value: Any, scale: Any, zero: Any) -> Any:
    """Store a vector in a format, at an offset in words. Integers are round(value * scale + zero); floats are `value`.

    `zero` must be whole.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emitter = Emitter(context, builder)
        address = emitter.address(array, args[1], args[2])
        if form.member is FLOAT32:
            emitter.store(address, args[3])
            return
        narrow = ir.VectorType(ir.IntType(form.member.bits), LANES)
        numbers = builder.trunc(_narrowed(emitter, form.member, *args[3:]), narrow)
        builder.store(numbers, builder.bitcast(address, narrow.as_pointer()), align=4)

    return types.void(form, array, types.intp, VECTOR, VECTOR, VECTOR), emit


@intrinsic
def load_words(_: Any, form: Any, array: Any, offset: Any, stride: Any, scale: Any) -> Any:
    """Return a vector of words, from as many float vectors as a word has numbers. Integers are scaled first."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = Emitter(context, builder)
        address = emitter.address(array, args[1], args[2])
        if form.member is FLOAT32:
            return emitter.load(address)
        bits = form.member.bits
        words = integers(0)
        for index in range(form.member.per_word):
            value = emitter.load(emitter.step(address, args[3], index))
            number = builder.and_(
                _narrowed(emitter, form.member, value, args[4], emitter.splat(0.0)), integers(2**bits - 1)
            )
            words = builder.or_(words, builder.shl(number, integers(index * bits)))
        return builder.bitcast(words, IR_VECTOR)

    return VECTOR(form, array, types.intp, types.intp, VECTOR), emit


@intrinsic
def sum_bytes(_: Any, words: Any) -> Any:
    """Return the sum of each word's four signed bytes, as floats."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emitter = Emitter(context, builder)
        ones = builder.bitcast(integers(0x01010101), IR_VECTOR)
        return emit_floats(emitter, INT8, emit_dot(emitter, INT8, emitter.splat(0.0), ones, args[0]))

    return VECTOR(VECTOR), emit


@intrinsic
def per_word(_: Any, form: Any) -> Any:
    """Return how many numbers of a format a word holds."""
    return types.intp(form), lambda *_: cgutils.intp_t(form.member.per_word)


@intrinsic
def is_format(_: Any, form: Any, other: Any) -> Any:
    return types.boolean(form, other), lambda *_: cgutils.bool_t(form == other)


@intrinsic
def at_least_16_bits(_: Any, form: Any) -> Any:
    """Return the format itself, or int16 in place of int8."""
    wider = ConstantType(INT16) if form.member is INT8 else form
    return wider(form), lambda context, *_: context.get_dummy_value()
