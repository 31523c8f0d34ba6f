"""Pass-alive life, by Benson's algorithm: what cannot be captured even if its owner passes for ever.

A region is *vital* to a chain if all its empty points are liberties of that chain. Chains with fewer than two vital
regions are struck out, and so are the regions that touch them, until nothing changes. The chains left are pass-alive.
"""

import numpy as np

from goengine.board.board import Board, end_point, in_atari, neighbours, opponent
from goengine.board.points import EDGE, EMPTY, MAX_AREA, POINTS
from goengine.features.liberties import add_new
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array

_MAX_VITAL = 4 * MAX_AREA


@inline
def _touches(values: Array, point: int, value: int) -> bool:
    below, left, right, above = neighbours(point)
    return (values[below] == value) | (values[left] == value) | (values[right] == value) | (values[above] == value)


@kernel
def _list_vital(board: Board, colour: int, regions: Record, region: int, suicide: bool, chains: Array) -> int:
    """Write the chains, at most four, that a region is vital to, and return their number."""
    count = -1
    for index in range(regions.start[region], regions.start[region + 1]):
        point = regions.points[index]
        if board.colour[point] != EMPTY and not suicide:  # With suicide, enemy stones can turn into empty points.
            continue
        before = count
        count = 0
        if before < 0:
            for near in neighbours(point):
                if board.colour[near] == colour:
                    count = add_new(chains, count, board.chain[near])
        for old in range(before):
            chains[count] = chains[old]
            count += _touches(board.chain, point, chains[old])
        if count == 0:
            break
    return max(count, 0)


@kernel
def mark_life(board: Board, colour: int, regions: Record, suicide: bool, safe: Array, enclosed: Array) -> None:
    """Write `colour` into `safe` on its pass-alive stones and territory, and into `enclosed` on its empty regions."""
    if board.stones[colour] == 0:
        return
    vital_to = local_array(_MAX_VITAL, np.uint16)
    vital_count = local_array(MAX_AREA, np.uint8)
    eyes = local_array(POINTS, np.int16)
    struck_out = local_array(POINTS, np.uint8)
    spoiled = local_array(MAX_AREA, np.uint8)
    chains = local_array(4, np.int64)
    for region in range(1, regions.count + 1):
        vital_count[region] = _list_vital(board, colour, regions, region, suicide, chains)
        for index in range(vital_count[region]):
            vital_to[4 * region + index] = chains[index]
            eyes[chains[index]] += 1

    changed = True
    while changed:
        changed = False
        for point in range(end_point(board)):
            if board.colour[point] != colour or struck_out[point] or eyes[board.chain[point]] >= 2:
                continue
            struck_out[point] = True
            for near in neighbours(point):
                region = regions.label[near]
                if not spoiled[region]:
                    spoiled[region] = True
                    for index in range(vital_count[region]):
                        eyes[vital_to[4 * region + index]] -= 1
                        changed = True

    for point in range(end_point(board)):
        if board.colour[point] == colour and not struck_out[point]:
            safe[point] = colour
    for region in range(1, regions.count + 1):
        first = regions.start[region]
        end = regions.start[region + 1]
        interior = 0
        invaded = False
        for index in range(first, end):
            interior += not _touches(board.colour, regions.points[index], colour)
            invaded |= board.colour[regions.points[index]] == opponent(colour)
            if invaded and (spoiled[region] or interior > 1):
                break
        else:
            # An invader needs two points clear of the wall to make two eyes.
            owners = enclosed if spoiled[region] or interior > 1 else safe
            for index in range(first, end):
                owners[regions.points[index]] = colour


@kernel
def drop_seki(board: Board, area: Array) -> None:
    """Clear, but for their owner's stones, the areas that touch a neutral point or have a chain in atari."""
    queue = local_array(MAX_AREA, np.uint16)
    seen = local_array(POINTS, np.uint8)
    end = 0
    for point in range(end_point(board)):
        if area[point] == EMPTY:
            continue
        unsettled = board.colour[point] == area[point] and in_atari(board, board.chain[point])
        for near in neighbours(point):
            unsettled |= area[near] == EMPTY and board.colour[near] != EDGE
        if unsettled:
            queue[end] = point
            seen[point] = True
            end = end + 1
    at = 0
    while at < end:
        for near in neighbours(queue[at]):
            if area[near] == area[queue[at]] and not seen[near]:
                queue[end] = near
                seen[near] = True
                end = end + 1
        at += 1
    for index in range(end):
        if board.colour[queue[index]] != area[queue[index]]:
            area[queue[index]] = EMPTY
