"""Nakade: an eye space that is one eye if the attacker takes its vital point, and two if the defender does.

    three    bent three    pyramid    bulky five    cross    rabbity six
    . * .       * .         . * .       . * .         .          . .
                .             .         . .         . * .        . * .
                                                      .            .

In each, the vital point is the one with the most neighbours in the space. Enemy stones inside count as part of it.
"""

from goengine.board.board import Board, neighbours
from goengine.board.points import EMPTY, PASS
from goengine.jit.kernel import Array, Record, kernel


@kernel
def mark_nakade(board: Board, colour: int, regions: Record, marks: Array, bit: int) -> None:
    """Set `bit` on the vital points, where still empty, of the regions that `colour` encloses."""
    if board.stones[colour] == 0:
        return
    for region in range(1, regions.count + 1):
        size = regions.start[region + 1] - regions.start[region]
        if not 3 <= size <= 6:
            continue
        vital = PASS
        most = 0
        contacts = 0
        for index in range(regions.start[region], regions.start[region + 1]):
            inside = 0
            for near in neighbours(regions.points[index]):
                inside += regions.label[near] == region
            contacts += inside
            if inside > most:
                vital = regions.points[index]
                most = inside
        has_square = contacts // 2 == size
        # Either the vital point touches all the others, or all but the far corner of a square.
        if (most == size - 1 or (has_square and size > 4 and most == size - 2)) and board.colour[vital] == EMPTY:
            marks[vital] |= bit
