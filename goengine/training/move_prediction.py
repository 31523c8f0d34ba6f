"""Kernels that replay a game for the rollout policy and the tree policy to learn from, or to be measured on."""

import math
from typing import NamedTuple

import numpy as np

from goengine.board.board import is_playable, new_board, opponent
from goengine.board.points import BLACK, EMPTY, PASS, Colour, to_point
from goengine.errors import GoError
from goengine.features.patterns import diamond_at, seen_by
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import new_record
from goengine.playout.policies import Policies
from goengine.playout.softmax import SHEET, fill_chances, list_rollout_features, list_tree_features
from goengine.playout.state import STATE, make_move, response_pattern, start
from goengine.playout.tactics import list_tactics
from goengine.playout.vocabulary import Numbers
from goengine.records.reading import parse_records

TALLY = np.dtype([("moves", np.int64), ("hits", np.int64), ("loss", np.float64)], align=True)
_LEAST_CHANCE = 1e-4  # what a move that the policy would never play counts as, in the loss


class AdagradWeights(NamedTuple):
    """One policy's weights, with what Adagrad needs."""

    weights: Array
    squared_gradients: Array
    gradient: Array  # zero between moves


class Replayer:
    """Replays games under one vocabulary."""

    def __init__(self, policies: Policies) -> None:
        self._numbers = policies.tree.numbers
        self._sensible = policies.rollout.weights
        self._state = new_record(STATE)
        self._sheet = new_record(SHEET)
        self._boards: dict[tuple[int, int], Record] = {}

    def _begin(self, text: bytes) -> Array:
        """Return the moves of a game that starts on an empty board, as far as the colours alternate."""
        try:
            record = parse_records(text)[0]
            size = (record.width, record.height)
            moves = []
            for turn, (colour, vertex) in enumerate([] if record.setups else record.moves):
                if colour != (Colour.WHITE if turn % 2 else Colour.BLACK):
                    break
                moves.append(to_point(vertex, *size))
        except GoError:
            return np.zeros(0, np.int64)
        if size not in self._boards:
            self._boards[size] = new_board(*size)
        start(self._state, self._sensible, self._boards[size])
        return np.array(moves, np.int64)

    def patterns(self, text: bytes) -> Array:
        """Return [move, 2]: the diamond around the move, and the one that it answered or -1."""
        moves = self._begin(text)
        found = np.zeros((len(moves), 2), np.int64)
        return found[: _collect(self._state, self._sheet, self._sensible, moves, found)]

    def study(self, text: bytes, rollout: AdagradWeights, tree: AdagradWeights, rate: float, tallies: Array) -> None:
        """Predict each move, count the outcome in the two policies' tallies, and learn at `rate`, which may be 0."""
        moves = self._begin(text)
        _study(self._state, self._sheet, self._numbers, self._sensible, moves, rollout, tree, float(rate), tallies)


@inline
def _is_legal(state: Record, point: int, colour: int) -> bool:
    return point == PASS or (state.board.colour[point] == EMPTY and is_playable(state.board, point, colour))


@kernel
def _collect(state: Record, sheet: Record, sensible: Array, moves: Array, found: Array) -> int:
    count = 0
    colour = BLACK
    for point in moves:
        if not _is_legal(state, point, colour):
            break
        if point != PASS:
            found[count, 0] = seen_by(colour, diamond_at(state.board, point, state.square[point]))
            found[count, 1] = -1
            if state.last != PASS:
                few = list_tactics(state.board, state.last, colour, sheet.tactics)
                found[count, 1] = response_pattern(state, colour) | few
            count += 1
        make_move(state, sensible, point, colour)
        colour = opponent(colour)
    return count


@kernel
def _learn(sheet: Record, played: int, policy: AdagradWeights, rate: float, tally: Record) -> None:
    tally.moves += 1
    tally.hits += fill_chances(sheet, policy.weights, 1.0) == played
    tally.loss -= math.log(max(sheet.chance[played], _LEAST_CHANCE))
    if rate == 0 or sheet.chance[played] == 0:
        return
    sheet.chance[played] -= 1  # This is now the gradient of the loss by each move's logit.
    for index in range(sheet.entry_count):
        policy.gradient[sheet.features[index]] += sheet.chance[sheet.points[index]]
    for index in range(sheet.entry_count):
        feature = sheet.features[index]
        gradient = policy.gradient[feature]
        if gradient != 0:
            policy.squared_gradients[feature] += gradient * gradient
            policy.weights[feature] -= np.float32(rate) * gradient / math.sqrt(policy.squared_gradients[feature])
            policy.gradient[feature] = 0


@kernel
def _study(
    state: Record,
    sheet: Record,
    numbers: Numbers,
    sensible: Array,
    moves: Array,
    rollout: AdagradWeights,
    tree: AdagradWeights,
    rate: float,
    tallies: Array,
) -> None:
    colour = BLACK
    for point in moves:
        if not _is_legal(state, point, colour):
            break
        if point != PASS:
            list_rollout_features(sheet, state, numbers, colour)
            _learn(sheet, point, rollout, rate, tallies[0])
            list_tree_features(sheet, state, numbers, colour)
            _learn(sheet, point, tree, rate, tallies[1])
        make_move(state, sensible, point, colour)
        colour = opponent(colour)
