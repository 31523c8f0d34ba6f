"""The inner loop of large matrix products, in any format: one tile of the result, held in registers.

Both operands are packed, so that every address in the loop is a constant away from one pointer.

    left   [chunk][row][CHUNK numbers], with a ROW record for each row
    right  a panel: [word][COLUMNS], then a float scale for each column, then the sum of each column's numbers
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from goengine.jit.formats import INT8, emit_dot, emit_floats
from goengine.jit.matrices import PANEL, operand
from goengine.jit.prefetch import emit_prefetch
from goengine.jit.processor import LANES, REGISTERS
from goengine.jit.vectors import Emitter

CHUNK = PANEL  # numbers along the depth that lie together
COLUMNS = 2 * LANES
TILE_ROWS = (REGISTERS - 4) // 2  # The other registers hold a row of the panel, a word of `left` and a product.

# A packed number q stands for (q - zero) * factor. The row's results go to the offset `place`.
ROW = np.dtype([("place", np.int64), ("factor", np.float32), ("zero", np.float32)], align=True)


@intrinsic
def multiply_tile(_: Any, form: Any, left: Any, rows: Any, right: Any, product: Any) -> Any:
    """Multiply TILE_ROWS rows by a panel, and store the results as floats.

    left     (array, offset, chunks, words between chunks, taps, words between taps). The depth runs over each chunk at
             each tap, which lets a convolution read the same rows again from a later start.
    rows     (array of ROW, the first, how many to store)
    right    (array, offset, words from there to memory to prefetch, words to advance that by at each word of depth)
    product  (array, offset to add to each place, columns to store, whether to add a residual, words from the product to
             that residual). With no more than LANES columns, half the work is spared.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emitter = Emitter(context, builder)
        a, chunks, chunk_stride, taps, tap_stride = operand(emitter, left, args[1])
        notes, count = operand(emitter, rows, args[2])
        b, lead, pace = operand(emitter, right, args[3])
        c, columns, has_residual, residual = operand(emitter, product, args[4])
        words = CHUNK // form.member.per_word

        def accumulate(vectors: int) -> tuple[list[list[Any]], Any]:
            sums = [
                [cgutils.alloca_once_value(builder, emitter.splat(0.0)) for _ in range(vectors)]
                for _ in range(TILE_ROWS)
            ]
            b_now = cgutils.alloca_once_value(builder, b)
            wanted = cgutils.alloca_once_value(builder, builder.gep(b, [lead]))
            with (
                cgutils.for_range(builder, taps) as tap,
                cgutils.for_range(builder, chunks) as chunk,
                cgutils.for_range(builder, cgutils.intp_t(words)) as word,
            ):
                start = builder.add(builder.mul(tap.index, tap_stride), builder.mul(chunk.index, chunk_stride))
                a_now = builder.gep(a, [builder.add(start, word.index)])
                panel = [emitter.load(emitter.step(builder.load(b_now), LANES, part)) for part in range(vectors)]
                emit_prefetch(builder, builder.load(wanted), level=2)
                for row, totals in enumerate(sums):
                    value = emitter.splat(builder.load(emitter.step(a_now, words, row)))
                    for total, weights in zip(totals, panel, strict=True):
                        builder.store(emit_dot(emitter, form.member, builder.load(total), value, weights), total)
                builder.store(emitter.step(builder.load(b_now), COLUMNS, 1), b_now)
                builder.store(builder.gep(builder.load(wanted), [pace]), wanted)
            return sums, builder.load(b_now)

        def field(row: Any, name: str) -> Any:
            record = rows[0].dtype
            kind = context.get_data_type(record.typeof(name))
            return builder.load(
                cgutils.get_record_member(
                    builder,
                    builder.gep(notes, [cgutils.intp_t(row) if isinstance(row, int) else row]),
                    record.offset(name),
                    kind,
                )
            )

        def finish(sums: list[list[Any]], tail: Any) -> None:
            parts = range(len(sums[0]))
            scales = [emitter.load(emitter.step(tail, LANES, part)) for part in parts]
            done = builder.append_basic_block()
            for row, totals in enumerate(sums):
                place = builder.gep(c, [field(row, "place")])
                values = [emit_floats(emitter, form.member, builder.load(total)) for total in totals]
                if form.member is INT8:
                    zero = builder.fneg(emitter.splat(field(row, "zero")))
                    values = [
                        emitter.fma(zero, emitter.load(emitter.step(tail, LANES, 2 + p)), values[p]) for p in parts
                    ]
                if form.member.is_integer:
                    values = [builder.fmul(value, scale) for value, scale in zip(values, scales, strict=True)]
                factor = emitter.splat(field(row, "factor"))
                places = [emitter.step(place, LANES, part) for part in parts]
                with builder.if_else(builder.icmp_signed("!=", has_residual, cgutils.intp_t(0))) as (adding, plain):
                    with adding:
                        for to, value in zip(places, values, strict=True):
                            emitter.store(to, emitter.fma(value, factor, emitter.load(builder.gep(to, [residual]))))
                    with plain:
                        for to, value in zip(places, values, strict=True):
                            emitter.store(to, builder.fmul(value, factor))
                following = builder.append_basic_block()
                builder.cbranch(builder.icmp_signed(">", count, cgutils.intp_t(row + 1)), following, done)
                builder.position_at_end(following)
            builder.branch(done)
            builder.position_at_end(done)

        with (
            builder.if_then(builder.icmp_signed("!=", has_residual, cgutils.intp_t(0))),
            cgutils.for_range(
                builder,
                builder.select(
                    builder.icmp_signed("<", count, cgutils.intp_t(TILE_ROWS)), count, cgutils.intp_t(TILE_ROWS)
                ),
            ) as row,
        ):
            line = builder.gep(c, [builder.add(field(row.index, "place"), residual)])
            for at in range(0, COLUMNS, PANEL):
                emit_prefetch(builder, emitter.step(line, at, 1))
        with builder.if_else(builder.icmp_signed(">", columns, cgutils.intp_t(LANES))) as (whole, half):
            with whole:
                finish(*accumulate(2))
            with half:
                finish(*accumulate(1))

    return types.void(form, left, rows, right, product), emit
