"""1x1 convolutions: small ones in plain float32, and the trunk's in any format."""

from goengine.jit.formats import FLOAT32, Format
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.matrices import BLOCK_ROWS, PANEL, multiply_block
from goengine.jit.memory import local_array
from goengine.jit.processor import LANES
from goengine.jit.tiles import ROW
from goengine.jit.vectors import load
from goengine.network.kernels.products import (
    GROUP,
    MATRIX,
    balance_of,
    multiply_rows,
    pack_matrix,
    pack_rows,
    place_points,
    rows_of_part,
)
from goengine.network.layout import (
    NOWHERE,
    Backward,
    Work,
    add_vector,
    cell,
    copy_floats,
    pad_to,
    padded,
    run_step,
    share,
    step_type,
)
from goengine.network.operation import Step, Target

_PRODUCT = step_type(("matrix", MATRIX))


def narrow_panels(weights: Array) -> Array:
    """Turn [..., in, out] into [..., panel, in, PANEL], which is how `multiply` reads a matrix."""
    weights = pad_to(weights, padded(weights.shape[-1]))
    return weights.reshape(*weights.shape[:-1], -1, PANEL).swapaxes(-2, -3)


def plain_step(matrix: Array) -> Step:
    return Step(_plain, None, narrow_panels(matrix).ravel(), is_split=True)


def trunk_step(matrix: Array, target: Target) -> Step:
    weights, described = pack_matrix(target, matrix, lambda rows: rows)
    scratch = GROUP * padded(len(matrix))
    return Step(_in_trunk, target.form, weights, _PRODUCT, {"matrix": described}, is_split=True, scratch=scratch)


@kernel
def multiply(
    form: Format,
    left: tuple[Array, int, int, int],
    right: tuple[Array, int, int],
    product: tuple[Array, int, int],
    factor: float,
    add: bool,
) -> None:
    """Multiply unpacked rows by narrow panels.

    `left` is (array, offset, words between rows, rows), `right` is (array, offset, words of depth), and `product` is
    (array, offset, columns).
    """
    source, at, stride, rows = left
    weights, first, depth = right
    target, to, channels = product
    blocks = (rows + BLOCK_ROWS - 1) // BLOCK_ROWS
    least, longer = divmod(rows, blocks)
    # Weights come from far-off memory, so while one panel is in use each block fetches its share of a later one.
    pace = (PANEL + blocks - 1) // blocks
    for column in range(0, channels, PANEL):
        panel = first + column * depth
        row = 0
        for block in range(blocks):
            count = least + (block < longer)
            inputs = (source, at + row * stride, stride, 1)
            outputs = (target, to + row * channels + column, channels)
            ahead = (weights, panel + (2 * PANEL + block * pace) * depth, pace)
            multiply_block(form, count, depth, inputs, (weights, panel, PANEL), outputs, factor, add, ahead)
            row += count


@inline
def span(layout: Record, step: Record) -> tuple[int, int]:
    """Return the first point of a step's source, and the number of points from there to the last on the board."""
    if not step.is_image:
        return 0, 1
    return cell(layout, 0, 0), (layout.height - 1) * layout.row + layout.width


@kernel
def _plain(_: None, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    corner, points = span(work.layout, step)
    start, end = share(points, part, parts)
    if start == end:
        return
    first = corner + start
    target = step.target + first * step.channels
    if step.extra != NOWHERE:
        copy_floats(work.memory, target, step.extra + first * step.channels, (end - start) * step.channels)
    left = (work.memory, step.source + first * step.stride, step.stride, end - start)
    right = (work.weights, step.weights, step.depth)
    multiply(FLOAT32, left, right, (work.memory, target, step.channels), 1.0, step.extra != NOWHERE)


@kernel
def _in_trunk(form: Format, work: Work, step: Record, stage: int, part: int, parts: int) -> None:
    weights = work.weights[step.weights :]
    group = local_array(GROUP, ROW)
    start, end = rows_of_part(work.layout, part, parts)
    for first in range(start, end, GROUP):
        rows = group[: min(GROUP, end - first)]
        place_points(work.layout, rows, first, step.source, step.stride)
        pack_rows(form, work.memory, weights[balance_of(step.matrix)], rows, work.scratch, 0, 0.0)
        place_points(work.layout, rows, first, step.target, step.channels)
        residual = (step.extra != NOWHERE, step.extra - step.target)
        multiply_rows(form, work.scratch, rows, (weights, step.matrix, 0, step.channels), work.memory, residual)


@kernel
def add_outer(
    form: Format, step: Record, words: int, inputs: Array, outputs: Array, factor: float, total: Array
) -> None:
    """Add the transpose of [words x in] times [words x out] to [in x out]. `factor` is for sums of integers."""
    for row in range(0, step.depth, BLOCK_ROWS):
        for column in range(0, step.channels, PANEL):
            left = (inputs, row, 1, step.stride)
            right = (outputs, column, step.channels)
            product = (total, row * step.channels + column, step.channels)
            rows = min(step.depth - row, BLOCK_ROWS)
            multiply_block(form, rows, words, left, right, product, factor, True, right)


@kernel
def pass_gradient_back(backward: Backward, back: Record, turned: Record, sample: int) -> None:
    """Send a convolution's gradient to its residual, and to its source by the convolution with the filter turned."""
    flow = backward.flows[sample]
    layout = backward.layout
    own = backward.scratch[layout.scratch - layout.shared :]
    work = Work(layout, backward.turned_weights, backward.planes[sample], flow, backward.scratch, own)
    run_step(work, turned)
    first, rows = span(layout, back)
    if back.extra != NOWHERE and back.extra != back.target:
        for at in range(first * back.channels, (first + rows) * back.channels, LANES):
            add_vector(flow, back.extra + at, load(flow, back.target + at))


@kernel
def plain_backward(_: None, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    first, rows = span(backward.layout, step)
    for sample in range(len(backward.planes)):
        inputs = backward.memories[sample][step.source + first * step.stride :]
        outputs = backward.flows[sample][back.target + first * step.channels :]
        add_outer(FLOAT32, step, rows, inputs, outputs, 1.0, backward.total[step.weights :])
        pass_gradient_back(backward, back, turned, sample)
