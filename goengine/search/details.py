"""Means over the leaves under each of the root's moves: ownership, its spread, and the chance of no result.

They are kept only when a search asks for them. Threads share them without a lock, and may lose a sample.
"""

import numpy as np

from goengine.board.board import end_point
from goengine.board.points import Colour, reading_order
from goengine.jit.kernel import Array, Record, kernel
from goengine.search.analysis import Details
from goengine.search.tree import ROOT_ROW


@kernel
def add_details(header: Record, worker: Record) -> None:
    """Count the worker's leaf into the row of the move that led to it from the root."""
    row = worker.moves[0] if worker.depth else ROOT_ROW
    header.move_leaves[row] += 1
    share = np.float32(1 / header.move_leaves[row])
    header.move_no_result[row] += share * (worker.evaluation.no_result - header.move_no_result[row])
    means, squares = header.move_ownership[row], header.move_ownership_squared[row]
    for point in range(end_point(worker.position.board)):
        owner = worker.evaluation.ownership[point]
        means[point] += share * (owner - means[point])
        squares[point] += share * (owner * owner - squares[point])


def read_details(header: Record, rows: Array, colour: Colour) -> Details:
    """Return the means over the leaves of some rows, from `colour`'s view."""
    board = header["root"]["board"]
    cells = np.ix_(rows, np.array(reading_order(board["width"], board["height"])))
    leaves = header["move_leaves"][rows]
    weights = leaves / max(leaves.sum(), 1)
    mean = weights @ header["move_ownership"][cells]
    variance = weights @ header["move_ownership_squared"][cells] - mean**2
    return Details(
        ownership=tuple((colour.sign * mean).clip(-1, 1).tolist()),
        ownership_stdev=tuple(np.sqrt(variance.clip(0, 1)).tolist()),
        no_result=float(weights @ header["move_no_result"][rows]),
    )
