"""The feature encoder: from a position to a network's inputs. It computes only the features that are wanted."""

from collections.abc import Sequence

import numpy as np

from goengine.board.board import BOARD, Board, end_point, is_eye, is_playable, is_stone, opponent, set_stones
from goengine.board.points import BLACK, EMPTY, PASS, POINTS, STRIDE, WHITE
from goengine.board.position import KO, LEGAL, RECENT, SUPERKO, SUPERKO_MEMORY, Position
from goengine.board.rules import Scoring, Tax
from goengine.features import planes as names
from goengine.features.ladders import LADDERED, READER, mark_ladders
from goengine.features.liberties import after_move, count_liberties
from goengine.features.life import drop_seki, mark_life
from goengine.features.nakade import mark_nakade
from goengine.features.planes import ENEMY, FEATURE_COUNT, OWN, PLANES
from goengine.features.profiles import PROFILE_INPUTS, PROFILE_SCALARS, Profile, profile_inputs
from goengine.features.regions import REGIONS, find_regions
from goengine.features.scalars import (
    ADVANTAGE_INPUT,
    SCALAR_COUNT,
    SCALARS,
    fill_scalars,
    reads_advantage,
    visible_history,
)
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import copy, local_array, new_record
from goengine.jit.random import mix

MAX_PLANES = 64  # A point's planes are the bits of one integer.
MAX_SCALARS = 256
KNOWN_SCALARS = (*SCALARS, *PROFILE_SCALARS)
_LADDER_SLOTS = 1024

ENCODER = np.dtype(
    [
        ("wanted", np.uint8, FEATURE_COUNT),  # the bits of each feature that some plane reads
        ("plane_count", np.int64),
        ("plane_feature", np.int64, MAX_PLANES),
        ("plane_mask", np.uint8, MAX_PLANES),
        ("scalar_count", np.int64),
        ("scalar_index", np.int64, MAX_SCALARS),
        ("reads_advantage", np.int64),
        ("advantage", np.float64),  # Black's, in doublings of the search
        ("profile", np.float32, (WHITE + 1, PROFILE_INPUTS)),  # by the colour to move
        ("assumes_suicide", np.int64),
        ("features", np.uint8, (FEATURE_COUNT, POINTS)),
        ("regions", REGIONS),
        ("reader", READER),
        ("past_board", BOARD),
        # In a search, the boards of one and two moves ago have nearly always been read already.
        ("ladder_keys", np.int64, _LADDER_SLOTS),
        ("ladder_marks", np.uint8, (_LADDER_SLOTS, POINTS)),
    ],
    align=True,
)


def new_encoder(planes: Sequence[str], scalars: Sequence[str]) -> Record:
    """Return an encoder for one thread."""
    encoder = new_record(ENCODER)
    encoder.plane_count = len(planes)
    encoder.scalar_count = len(scalars)
    for index, name in enumerate(planes):
        encoder.plane_feature[index], encoder.plane_mask[index] = feature, mask = PLANES[name]
        encoder.wanted[feature] |= mask
    encoder.scalar_index[: len(scalars)] = [KNOWN_SCALARS.index(name) for name in scalars]
    encoder.reads_advantage = reads_advantage(scalars)
    encoder.assumes_suicide = any(name.endswith("_with_suicide") for name in planes)
    return encoder


def set_profile(encoder: Record, profile: Profile, area: int) -> None:
    """Say whose play a human-style network is to predict, on a board of `area` points."""
    for colour in (BLACK, WHITE):
        encoder.profile[colour] = profile_inputs(profile, colour, area)


@inline
def _one_hot(count: int) -> int:
    return (1 << min(count, 8)) >> 1


@inline
def _side(colour: int, own: int) -> int:
    return OWN * (colour == own) + ENEMY * (colour == opponent(own))


@kernel
def _stones(position: Position, legality: Array, features: Array) -> None:
    board = position.board
    own = position.to_move
    liberties = local_array(POINTS, np.int16)
    count_liberties(board, liberties)
    for point in range(1, end_point(board)):
        features[names.STONES, point] = _side(board.colour[point], own) + names.VACANT * (board.colour[point] == EMPTY)
        features[names.LIBERTIES, point] = _one_hot(liberties[board.chain[point]])
        if legality[point] == LEGAL:
            features[names.LEGALITY, point] = names.LEGAL_MOVE + names.SENSIBLE_MOVE * (not is_eye(board, point, own))
        elif legality[point] == KO or legality[point] == SUPERKO:
            features[names.LEGALITY, point] = names.BANNED_BY_KO
    for age in range(visible_history(position)):
        features[names.LAST_MOVES, position.past_move[(position.turn - 1 - age) % RECENT]] |= 1 << age


@kernel
def _history(position: Position, features: Array) -> None:
    for age in range(min(position.turn, RECENT)):
        colours = position.past_colour[(position.turn - 1 - age) % RECENT]
        for point in range(end_point(position.board)):
            features[names.OWN_HISTORY, point] |= (colours[point] == position.to_move) << age
            features[names.ENEMY_HISTORY, point] |= (colours[point] == opponent(position.to_move)) << age


@kernel
def _moves(board: Board, colour: int, first: int, encoder: Record) -> None:
    """Fill the three features from `first`: capture size, self-atari size and liberties after the move."""
    features = encoder.features
    limit = 2
    while limit < 8 and encoder.wanted[first + 2] >> limit - 1 != 0:
        limit += 1
    for index in range(board.empty_count):
        point = board.empty[index]
        if is_playable(board, point, colour):
            captured, size, liberties = after_move(board, point, colour, limit)
            features[first, point] = _one_hot(captured)
            features[first + 1, point] = _one_hot(size) if liberties == 1 else 0
            features[first + 2, point] = _one_hot(liberties)


@kernel
def _ladders(position: Position, age: int, encoder: Record) -> int:
    """Read the ladders on the board of `age` moves ago, and return the slot of `ladder_marks` that holds them."""
    board = position.board
    turn = position.turn - age
    to_move = position.to_move
    stones = board.hash
    ko = board.ko if board.ko_colour == to_move else PASS
    if age:
        stones = position.past_hash[turn % SUPERKO_MEMORY]
        ko = position.past_ko[turn % RECENT]
        to_move = np.int64(position.past_mover[turn % SUPERKO_MEMORY])
    key = mix(mix(stones, ko * 4 + to_move), board.width * STRIDE + board.height)
    slot = key % _LADDER_SLOTS
    if encoder.ladder_keys[slot] != key:
        past = encoder.past_board
        copy(past, board)
        if age:
            set_stones(past, position.past_colour[turn % RECENT])
        past.ko = ko
        past.ko_colour = to_move
        mark_ladders(past, to_move, encoder.ladder_marks[slot], encoder.reader)
        encoder.ladder_keys[slot] = key
    return slot


@kernel
def _life(position: Position, encoder: Record) -> None:
    board = position.board
    own = position.to_move
    features = encoder.features
    safe = local_array(POINTS, np.uint8)
    area = local_array(POINTS, np.uint8)
    ruled = local_array(POINTS, np.uint8)
    for colour in range(BLACK, WHITE + 1):
        find_regions(board, colour, encoder.regions)
        mark_nakade(board, colour, encoder.regions, features[names.NAKADE], _side(colour, own))
        mark_life(board, colour, encoder.regions, bool(position.suicide or encoder.assumes_suicide), safe, area)
    for point in range(end_point(board)):
        if safe[point] or is_stone(board.colour[point]):
            area[point] = safe[point] if safe[point] else board.colour[point]
    if position.scoring == Scoring.AREA.value:
        copy(ruled, area)
        if position.tax != Tax.NONE.value:
            drop_seki(board, ruled)
    for point in range(end_point(board)):
        areas = _side(area[point], own) << names.AREA_SHIFT | _side(ruled[point], own) << names.RULED_AREA_SHIFT
        features[names.LIFE, point] = _side(safe[point], own) | areas


@inline
def fill_grid(width: int, height: int, symmetry: int, grid: Array) -> None:
    """List the board's points in the order in which a network sees them: by rows, after a symmetry.

    Bit 1 of the symmetry flips the rows, bit 2 the columns, and bit 4 then transposes a square board.
    """
    for y in range(height):
        for x in range(width):
            down = height - 1 - y if symmetry & 1 else y
            across = width - 1 - x if symmetry & 2 else x
            index = across * height + down if symmetry & 4 and width == height else down * width + across
            grid[index] = (height - y) * STRIDE + x + 1


@kernel
def encode(position: Position, legality: Array, grid: Array, encoder: Record, planes: Array, scalars: Array) -> None:
    """Write the planes of each point of `grid` as the bits of an int64, and the scalars.

    `legality` comes from `fill_legality`.
    """
    board = position.board
    wanted = encoder.wanted
    features = encoder.features
    end = end_point(board)
    for feature in range(FEATURE_COUNT):
        for point in range(POINTS):
            features[feature, point] = 0
    _stones(position, legality, features)
    if wanted[names.OWN_HISTORY] or wanted[names.ENEMY_HISTORY]:
        _history(position, features)
    for side in range(2):
        first = names.ENEMY_CAPTURE_SIZE if side else names.CAPTURE_SIZE
        if wanted[first] or wanted[first + 1] or wanted[first + 2]:
            _moves(board, opponent(position.to_move) if side else position.to_move, first, encoder)
    for age in range(3 if wanted[names.PAST_LADDERS] else 1 if wanted[names.LADDERS] else 0):
        marks = encoder.ladder_marks[_ladders(position, min(age, visible_history(position)), encoder)]
        if age == 0:
            copy(features[names.LADDERS], marks)
        for point in range(end):
            features[names.PAST_LADDERS, point] |= (marks[point] & LADDERED) * age
    if wanted[names.NAKADE] or wanted[names.LIFE]:
        _life(position, encoder)

    bits = local_array(POINTS, np.int64)
    for plane in range(encoder.plane_count):
        feature = features[encoder.plane_feature[plane]]
        mask = encoder.plane_mask[plane]
        for point in range(end):
            bits[point] |= np.int64(feature[point] & mask != 0) << plane
    for index in range(board.width * board.height):
        planes[index] = bits[grid[index]]
    values = local_array(SCALAR_COUNT, np.float32)
    fill_scalars(position, values)
    for index in range(encoder.scalar_count):
        known = encoder.scalar_index[index]
        scalars[index] = (
            values[known] if known < SCALAR_COUNT else encoder.profile[position.to_move, known - SCALAR_COUNT]
        )
    if encoder.reads_advantage and encoder.advantage:
        scalars[ADVANTAGE_INPUT] = 1
        scalars[ADVANTAGE_INPUT + 1] = encoder.advantage * (0.5 if position.to_move == BLACK else -0.5)
