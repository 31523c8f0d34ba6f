"""The two policies in their plain form: list each sensible move's features, add their weights, and take a softmax.

Both are learned in this form, and the tree policy is used in it. `learned` is the rollout policy made fast.
"""

import math

import numpy as np

from goengine.board.board import in_atari, is_ko, neighbours
from goengine.board.points import MAX_AREA, PASS, POINTS, STRIDE
from goengine.features.ladders import CAPTURE_MOVE, ESCAPE_MOVE, LADDERED, READER, mark_ladders
from goengine.features.liberties import after_move, empty_neighbours
from goengine.features.patterns import ATARI_SHIFT, DIAMOND, SIDES, diamond_at, diamond_point, seen_by
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.memory import local_array
from goengine.playout import vocabulary
from goengine.playout.state import response_pattern, share_of
from goengine.playout.tactics import FINE, MAX_TACTICS, TACTIC_LIST, judge_move, list_tactics
from goengine.playout.vocabulary import MAX_DISTANCE, MAX_LINE, Numbers, look_up

_MAX_ENTRIES = 8 * MAX_AREA + 2 * DIAMOND + MAX_TACTICS

SHEET = np.dtype(
    [
        ("move_count", np.int64),
        ("moves", np.uint16, MAX_AREA),
        ("entry_count", np.int64),
        ("points", np.uint16, _MAX_ENTRIES),  # An entry says that a point has a feature. It may not be among the moves.
        ("features", np.uint32, _MAX_ENTRIES),
        ("chance", np.float32, POINTS),  # 0 but at the moves
        ("tactics", TACTIC_LIST),
        ("ladder_marks", np.uint8, POINTS),
        ("reader", READER),
    ],
    align=True,
)


@inline
def _note(sheet: Record, point: int, feature: int) -> None:
    at = unsigned(sheet.entry_count)
    sheet.points[at] = point
    sheet.features[at] = feature
    sheet.entry_count += 1


@kernel
def _list_shared(sheet: Record, state: Record, numbers: Numbers, colour: int, is_fussy: bool) -> None:
    board = state.board
    sheet.move_count = sheet.entry_count = 0
    for index in range(board.empty_count):
        point = board.empty[index]
        if share_of(colour, state.weight[point]) == 0 or is_ko(board, point, colour):
            continue
        if not is_fussy or judge_move(board, point, colour) == FINE:
            sheet.moves[sheet.move_count] = point
            sheet.move_count += 1
            _note(sheet, point, numbers.squares[np.uint32(seen_by(colour, state.square[point]))])
    if state.last != PASS:
        pattern = response_pattern(state, colour) | list_tactics(board, state.last, colour, sheet.tactics)
        row = look_up(numbers.response_rows, pattern)
        for step in range(DIAMOND):
            _note(sheet, diamond_point(board, state.last, step), vocabulary.NEAR + step // SIDES)
            _note(sheet, diamond_point(board, state.last, step), numbers.responses[row, step])
        for index in range(sheet.tactics.count):
            _note(sheet, sheet.tactics.points[index], vocabulary.TACTIC + sheet.tactics.kinds[index])


@inline
def list_rollout_features(sheet: Record, state: Record, numbers: Numbers, colour: int) -> None:
    _list_shared(sheet, state, numbers, colour, True)


@inline
def _distance(point: int, other: int) -> int:
    across = abs(point % STRIDE - other % STRIDE)
    up = abs(point // STRIDE - other // STRIDE)
    return 0 if other == PASS else min(across + up + max(across, up), MAX_DISTANCE)


@kernel
def list_tree_features(sheet: Record, state: Record, numbers: Numbers, colour: int) -> None:
    board = state.board
    marks = sheet.ladder_marks
    _list_shared(sheet, state, numbers, colour, False)
    mark_ladders(board, colour, marks, sheet.reader)
    for index in range(sheet.move_count):
        point = sheet.moves[index]
        diamond = look_up(numbers.diamonds, seen_by(colour, diamond_at(board, point, state.square[point])))
        _note(sheet, point, diamond or vocabulary.UNKNOWN_DIAMOND)
        _note(sheet, point, vocabulary.FROM_LAST + _distance(point, state.last))
        _note(sheet, point, vocabulary.FROM_BEFORE_LAST + _distance(point, state.before_last))
        x, y = (point - 1) % STRIDE, point // STRIDE - 1
        across = min(x, board.width - 1 - x, MAX_LINE)
        up = min(y, board.height - 1 - y, MAX_LINE)
        _note(sheet, point, vocabulary.LINES + min(across, up) * (MAX_LINE + 1) + max(across, up))

        touches_atari = state.square[point] >> ATARI_SHIFT
        is_doomed = False
        if touches_atari or empty_neighbours(board, point) < 3:
            captured, size, liberties = after_move(board, point, colour, 3)
            if captured:
                _note(sheet, point, vocabulary.CAPTURE_SIZE + min(captured, 3) - 1)
            if liberties < 3:
                first = vocabulary.SELF_ATARI if liberties == 1 else vocabulary.TWO_LIBERTIES
                _note(sheet, point, first + min(size, 3) - 1)
            for near in neighbours(point):
                is_weak = board.colour[near] == colour and in_atari(board, board.chain[near])
                is_doomed |= is_weak and marks[near] & LADDERED > 0
        if marks[point] & ESCAPE_MOVE:
            _note(sheet, point, vocabulary.LADDER_ESCAPE)
        elif marks[point] & CAPTURE_MOVE:
            _note(sheet, point, vocabulary.LADDER_CAPTURE)
        elif is_doomed:
            _note(sheet, point, vocabulary.LADDER_FAILURE)


@kernel
def fill_chances(sheet: Record, weights: Array, temperature: float) -> int:
    """Give each listed move its chance, and return the likeliest, or PASS if there is none."""
    logits = local_array(POINTS, np.float32)
    best = PASS
    for index in range(sheet.entry_count):
        logits[sheet.points[index]] += weights[sheet.features[index]]
    highest = np.float32(-np.inf)
    total = np.float32(0)
    for index in range(sheet.move_count):
        if logits[sheet.moves[index]] > highest:
            best = sheet.moves[index]
            highest = logits[sheet.moves[index]]
    for point in range(POINTS):
        sheet.chance[point] = 0
    for index in range(sheet.move_count):
        point = sheet.moves[index]
        sheet.chance[point] = math.exp((logits[point] - highest) * np.float32(1 / temperature))
        total += sheet.chance[point]
    for index in range(sheet.move_count):
        sheet.chance[sheet.moves[index]] *= 1 / total
    return best
