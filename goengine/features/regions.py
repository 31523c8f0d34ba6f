"""The regions that one colour encloses: the connected sets of points, empty or enemy, between its stones."""

import numpy as np

from goengine.board.board import Board, end_point, neighbours
from goengine.board.points import EDGE, MAX_AREA, POINTS
from goengine.jit.kernel import Record, kernel

REGIONS = np.dtype(
    [
        ("count", np.int64),
        ("start", np.int16, MAX_AREA + 2),  # region r, from 1, is points[start[r] : start[r + 1]]
        ("points", np.uint16, MAX_AREA),
        ("label", np.uint16, POINTS),  # each point's region, or 0
    ],
    align=True,
)


@kernel
def find_regions(board: Board, colour: int, regions: Record) -> None:
    for point in range(POINTS):
        regions.label[point] = 0
    count = end = 0
    for seed in range(end_point(board)):
        if regions.label[seed] or board.colour[seed] == colour or board.colour[seed] == EDGE:
            continue
        count += 1
        regions.start[count] = end
        regions.points[end] = seed
        regions.label[seed] = count
        at = end
        end = end + 1
        while at < end:
            for near in neighbours(regions.points[at]):
                if (regions.label[near] == 0) & (board.colour[near] != colour) & (board.colour[near] != EDGE):
                    regions.label[near] = count
                    regions.points[end] = near
                    end += 1
            at += 1
    regions.count = count
    regions.start[count + 1] = end
