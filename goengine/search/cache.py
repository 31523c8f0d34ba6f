"""The evaluation cache: a table that threads share, in which a new entry replaces the old one in its slot."""

import numpy as np

from goengine.board.board import end_point
from goengine.board.points import POINTS
from goengine.board.position import LEGAL, area_komi
from goengine.jit.atomics import compare_and_set, release
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import copy
from goengine.jit.random import mix
from goengine.search.tree import OWNERSHIP_SCALE, VALUES

# Below the root, a node keeps only this many of its likeliest moves, and the pass. The rest would never be tried.
KEPT_MOVES = 63
_SLOTS = KEPT_MOVES + 1

ENTRY = np.dtype(
    [
        ("busy", np.int64),
        ("key", np.int64),
        ("values", VALUES),
        ("no_result", np.float64),
        ("move_count", np.int64),
        ("priors", np.float32, _SLOTS),
        ("moves", np.int16, _SLOTS),
        ("ownership", np.int8, POINTS),
    ],
    align=True,
)


def new_cache(size: int) -> Array:
    return np.zeros(max(size // ENTRY.itemsize, 1), ENTRY)


@kernel
def leaf_key(leaf: Record) -> int:
    """Hash all that an evaluation depends on but the order of the last moves, so that transpositions share one."""
    position = leaf.position
    board = leaf.position.board
    rules = ((position.ko_rule * 2 + position.scoring) * 3 + position.tax) * 2 + position.suicide
    state = (((rules * 2 + position.dead_stones_may_stay) * 3 + min(position.passes, 2)) * 3 + position.to_move) * 32
    key = mix(mix(board.hash, (state + board.width) * 32 + board.height), round(area_komi(position) * 1000))
    barred = leaf.legality[0]
    for index in range(board.empty_count):
        if leaf.legality[board.empty[index]] != LEGAL:
            barred += mix(key, board.empty[index])  # a sum, as the list of empty points is in no order
    return mix(key, barred)


@kernel
def look_up(cache: Array, key: int, leaf: Record) -> bool:
    """Fill the leaf's evaluation and return True, if the key is there and no other thread is using its slot."""
    entry = cache[key % len(cache)]
    evaluation = leaf.evaluation
    if entry.key != key or not compare_and_set(entry, "busy", 0, 1):
        return False
    found = entry.key == key
    if found:
        copy(evaluation.values, entry.values)
        evaluation.no_result = entry.no_result
        evaluation.move_count = entry.move_count
        for index in range(entry.move_count):
            evaluation.moves[index] = entry.moves[index]
            evaluation.priors[index] = entry.priors[index]
        for point in range(end_point(leaf.position.board)):
            evaluation.ownership[point] = entry.ownership[point] * np.float32(1 / OWNERSHIP_SCALE)
    release(entry, "busy", 0)
    return found


@kernel
def remember(cache: Array, key: int, leaf: Record) -> None:
    entry = cache[key % len(cache)]
    evaluation = leaf.evaluation
    if not compare_and_set(entry, "busy", 0, 1):
        return
    copy(entry.values, evaluation.values)
    entry.no_result = evaluation.no_result
    entry.key = key
    entry.move_count = evaluation.move_count
    for index in range(evaluation.move_count):
        entry.moves[index] = evaluation.moves[index]
        entry.priors[index] = evaluation.priors[index]
    for point in range(end_point(leaf.position.board)):
        entry.ownership[point] = evaluation.ownership[point] * np.float32(OWNERSHIP_SCALE)
    release(entry, "busy", 0)
