"""The features that the rollout policy and the tree policy have weights for, each with a number.

The first numbers have fixed meanings. The rest are patterns, of which each stands for its 8 images.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goengine.features.patterns import DIAMOND, DIAMOND_BITS, SQUARE_BITS, TURNS, turned
from goengine.jit.kernel import Array, inline, kernel
from goengine.playout.tactics import TACTICS

MAX_DISTANCE = 17
MAX_LINE = 5

UNKNOWN = 0  # a square or a response that is not in the vocabulary
NEAR = 1  # the last move: at its side, its corner, or a jump away
TACTIC = NEAR + 3
# Only the tree policy has these.
UNKNOWN_DIAMOND = TACTIC + TACTICS
SELF_ATARI = UNKNOWN_DIAMOND + 1  # of 1, 2, or 3 or more stones
CAPTURE_SIZE = SELF_ATARI + 3  # likewise
TWO_LIBERTIES = CAPTURE_SIZE + 3  # likewise
LADDER_CAPTURE, LADDER_ESCAPE, LADDER_FAILURE = range(TWO_LIBERTIES + 3, TWO_LIBERTIES + 6)
FROM_LAST = LADDER_FAILURE + 1  # by distance
FROM_BEFORE_LAST = FROM_LAST + MAX_DISTANCE + 1
LINES = FROM_BEFORE_LAST + MAX_DISTANCE + 1  # by the distances from the two nearest edges
FIXED = LINES + (MAX_LINE + 1) ** 2

_STEP_BITS = 4


class Numbers(NamedTuple):
    """From patterns, as Black sees them, to features. `look_up` reads the two hash tables."""

    squares: Array
    response_rows: Array  # a hash table of rows of `responses`; row 0 is for all other patterns
    responses: Array  # [row, step]
    diamonds: Array  # a hash table


@dataclass(frozen=True)
class Vocabulary:
    """Each pattern is the least of its images."""

    squares: Array
    responses: Array  # a diamond around the last move, and in the low bits the step from it to the answer
    diamonds: Array

    def __len__(self) -> int:
        return FIXED + len(self.squares) + len(self.responses) + len(self.diamonds)

    def numbers(self) -> Numbers:
        ends = np.cumsum([len(self.squares), len(self.responses)])
        square_numbers, response_numbers, diamond_numbers = np.split(np.arange(FIXED, len(self), dtype=np.int32), ends)
        squares = np.full(1 << SQUARE_BITS, UNKNOWN, np.int32)
        squares[turned(self.squares)] = square_numbers
        patterns, rows = np.unique(turned(self.responses >> _STEP_BITS), return_inverse=True)
        responses = np.full((1 + len(patterns), DIAMOND), UNKNOWN, np.int32)
        responses[1 + rows.reshape(len(TURNS), -1), TURNS[:, self.responses % (1 << _STEP_BITS)]] = response_numbers
        diamonds = _hash_table(turned(self.diamonds).ravel(), np.tile(diamond_numbers, len(TURNS)))
        return Numbers(squares, _hash_table(patterns, np.arange(1, len(responses))), responses, diamonds)

    def is_valid(self) -> bool:
        """Return whether `numbers` can take it."""
        bounds = (self.squares, SQUARE_BITS), (self.responses, 30 + _STEP_BITS), (self.diamonds, 30)
        return all(
            array.ndim == 1 and array.dtype == np.int64 and not (array >> bits).any() for array, bits in bounds
        ) and bool((self.responses % (1 << _STEP_BITS) < DIAMOND).all())


def commonest(patterns: Array, most: int, least_count: int) -> Array:
    """Return the patterns that occur most, counting their images as the same."""
    distinct, counts = np.unique(patterns, return_counts=True)
    least, which = np.unique(turned(distinct).min(0), return_inverse=True)
    totals = np.bincount(which, counts, len(least))
    return np.sort(least[np.argsort(-totals, kind="stable")[: min(most, (totals >= least_count).sum())]])


def answers_to(patterns: Array) -> Array:
    """Return a response for each empty point of each diamond."""
    images = turned(patterns)
    found = []
    for step in range(DIAMOND):
        is_empty = patterns >> (2 * step if step < 8 else SQUARE_BITS + 2 * (step - 8)) & 3 == 0
        found.append((images << _STEP_BITS | TURNS[:, step, None]).min(0)[is_empty])
    return np.unique(np.concatenate(found))


@inline
def first_slot(table: Array, key: int) -> int:
    """Only the diamond is hashed, so that a slot can be fetched while the rest of the key is being read."""
    return key % (1 << DIAMOND_BITS) * 0x9E3779B1 >> 24 & len(table) - 1


@inline
def look_up(table: Array, key: int) -> int:
    """Return the value of a key, or 0. A slot holds a key in its high half and a value in its low half."""
    slot = first_slot(table, key)
    while table[np.uint32(slot)] and table[np.uint32(slot)] >> 32 != key:
        slot = slot + 1 & len(table) - 1
    return table[np.uint32(slot)] & 0xFFFFFFFF


@kernel
def _insert(table: Array, keys: Array, values: Array) -> None:
    for index in range(len(keys)):
        slot = first_slot(table, keys[index])
        while table[slot] and table[slot] >> 32 != keys[index]:
            slot = slot + 1 & len(table) - 1
        table[slot] = keys[index] << 32 | values[index]


def _hash_table(keys: Array, values: Array) -> Array:
    table = np.zeros(2 << len(keys).bit_length(), np.int64)
    _insert(table, keys, values.astype(np.int64))
    return table
