"""Small matrix products, unrolled so that they stay in registers.

The Python loops here run at compile time: they write one instruction per step. Operands are tuples that start with a
flat float32 array and an offset into it, followed by strides.
"""

from collections.abc import Sequence
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from goengine.jit.formats import emit_dot, emit_floats
from goengine.jit.kernel import Array
from goengine.jit.prefetch import emit_prefetch
from goengine.jit.processor import LANES, REGISTERS
from goengine.jit.vectors import Emitter

PANEL = 16  # columns of a product that are made at once: one cache line
_VECTORS = PANEL // LANES
# As many rows as leave registers for one row of the panel and one broadcast value.
BLOCK_ROWS = min((REGISTERS - _VECTORS - 1) // _VECTORS, 16)


def operand(emitter: Emitter, kind: Any, value: Any) -> list[Any]:
    """Return an operand's address, then its strides."""
    array, *numbers = cgutils.unpack_tuple(emitter.builder, value)
    offset, *strides = (
        emitter.context.cast(emitter.builder, number, number_kind, types.intp)
        for number, number_kind in zip(numbers, kind.types[1:], strict=True)
    )
    return [emitter.address(kind[0], array, offset), *strides]


@intrinsic
def multiply_block(
    _: Any, form: Any, rows: Any, depth: Any, left: Any, right: Any, product: Any, factor: Any, add: Any, ahead: Any
) -> Any:
    """Multiply [rows x depth] by [depth x PANEL] words, for 1 to BLOCK_ROWS rows. With `add`, add to the product.

    Sums of integers are multiplied by `factor`. `left` has a row stride and a column stride; `right` and `product` have
    a row stride. `ahead` is memory to prefetch meanwhile, one stride for each step of the depth.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emitter = Emitter(context, builder)
        args = args[1:]
        a, a_row, a_column = operand(emitter, left, args[2])
        b, b_row = operand(emitter, right, args[3])
        c, c_row = operand(emitter, product, args[4])
        wanted, wanted_stride = operand(emitter, ahead, args[7])

        def unrolled(count: int) -> None:
            cells = [(row, part) for row in range(count) for part in range(_VECTORS)]
            places = {cell: emitter.step(emitter.step(c, c_row, cell[0]), LANES, cell[1]) for cell in cells}
            sums = {cell: cgutils.alloca_once_value(builder, emitter.splat(0.0)) for cell in cells}
            with cgutils.for_range(builder, args[1]) as loop:
                emit_prefetch(builder, builder.gep(wanted, [builder.mul(loop.index, wanted_stride)]))
                a_now = builder.gep(a, [builder.mul(loop.index, a_column)])
                b_now = builder.gep(b, [builder.mul(loop.index, b_row)])
                panel = [emitter.load(emitter.step(b_now, LANES, part)) for part in range(_VECTORS)]
                for row in range(count):
                    value = emitter.splat(builder.load(emitter.step(a_now, a_row, row)))
                    for part in range(_VECTORS):
                        total = emit_dot(emitter, form.member, builder.load(sums[row, part]), value, panel[part])
                        builder.store(total, sums[row, part])
            if form.member.is_integer:
                for cell in cells:
                    total = emit_floats(emitter, form.member, builder.load(sums[cell]))
                    builder.store(builder.fmul(total, emitter.splat(args[5])), sums[cell])
            with builder.if_then(args[6]):
                for cell in cells:
                    builder.store(builder.fadd(builder.load(sums[cell]), emitter.load(places[cell])), sums[cell])
            for cell in cells:
                emitter.store(places[cell], builder.load(sums[cell]))

        for count in range(1, BLOCK_ROWS + 1):
            with builder.if_then(builder.icmp_signed("==", args[0], cgutils.intp_t(count))):
                unrolled(count)

    return types.void(form, types.intp, types.intp, left, right, product, types.float32, types.boolean, ahead), emit


def _combine(emitter: Emitter, coefficients: Sequence[float], values: Sequence[Any]) -> Any:
    """Emit a weighted sum, with no work for a weight of 0 and no multiplication for 1 or -1."""
    builder = emitter.builder
    terms = sorted(((float(c), v) for c, v in zip(coefficients, values, strict=True) if c), key=lambda t: t[0] != 1)
    weight, total = terms[0]
    if weight != 1:
        total = builder.fmul(emitter.splat(weight), total)
    for weight, value in terms[1:]:
        if abs(weight) == 1:
            total = builder.fadd(total, value) if weight > 0 else builder.fsub(total, value)
        else:
            total = emitter.fma(emitter.splat(weight), value, total)
    return total


def tile_transform(factors: dict[int, Sequence[Array]]) -> Any:
    """Return an intrinsic `(key, source, target, add)` that turns a square X of vectors into M X M'.

    M is the product of the constant matrices `factors[key]`; sparse factors save work. Both operands have a row stride
    and a column stride. With `add`, the result is added to the target.
    """

    @intrinsic
    def transform(_: Any, key: Any, source: Any, target: Any, add: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            emitter = Emitter(context, builder)
            origin, origin_row, origin_column = operand(emitter, source, args[1])
            goal, goal_row, goal_column = operand(emitter, target, args[2])

            def apply(matrices: Sequence[Array], line: Sequence[Any]) -> Sequence[Any]:
                for matrix in reversed(matrices):
                    line = [_combine(emitter, row, line) for row in matrix]
                return line

            def unrolled(matrices: Sequence[Array]) -> None:
                side = matrices[-1].shape[1]
                columns = []
                for x in range(side):
                    top = emitter.step(origin, origin_column, x)
                    columns.append(
                        apply(matrices, [emitter.load(emitter.step(top, origin_row, y)) for y in range(side)])
                    )
                for y, line in enumerate(zip(*columns, strict=True)):
                    for x, value in enumerate(apply(matrices, line)):
                        place = emitter.step(emitter.step(goal, goal_row, y), goal_column, x)
                        emitter.store(place, builder.fadd(value, emitter.load(place)) if add.literal_value else value)

            for choice, matrices in factors.items():
                with builder.if_then(builder.icmp_signed("==", args[0], cgutils.intp_t(choice))):
                    unrolled(matrices)

        return (types.void(types.intp, source, target, add), emit) if isinstance(add, types.Literal) else None

    return transform
