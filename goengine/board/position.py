"""A position: the board, and as much of the game's rules and past as legality and the network's inputs depend on."""

from typing import TypeAlias

import numpy as np

from goengine.board.board import BOARD, ZOBRIST, Board, in_atari, is_ko, is_suicide, neighbours, opponent, play
from goengine.board.points import BLACK, EMPTY, PASS, POINTS, WHITE
from goengine.board.rules import Ko, Scoring
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import copy, copy_bytes

RECENT = 8  # moves whose boards are kept
SUPERKO_MEMORY = 1024  # moves whose hashes are kept

Position: TypeAlias = Record
POSITION = np.dtype(
    [
        ("board", BOARD),
        ("to_move", np.int64),
        ("turn", np.int64),  # moves since the last set-up; move number t is at t % RECENT or t % SUPERKO_MEMORY below
        ("passes", np.int64),  # in a row, up to now
        ("komi", np.float64),  # with White's handicap bonus
        ("ko_rule", np.int64),
        ("scoring", np.int64),
        ("tax", np.int64),
        ("suicide", np.bool_),
        ("dead_stones_may_stay", np.bool_),
        ("past_move", np.int64, RECENT),
        ("past_ko", np.int64, RECENT),  # this and the rest describe the board before the move
        ("past_colour", np.uint8, (RECENT, POINTS)),
        ("was_used", np.uint8, POINTS),  # whether a stone has ever stood here; only then can a move here repeat
        ("past_mover", np.uint8, SUPERKO_MEMORY),
        ("past_hash", np.int64, SUPERKO_MEMORY),  # last, for `copy_position`
    ],
    align=True,
)
_POSITION_BYTES = POSITION.itemsize

LEGAL, OCCUPIED, SUICIDE, KO, SUPERKO = range(5)


@inline
def copy_position(target: Position, source: Position) -> None:
    """Copy all but the unused hashes, which are over a quarter of a position."""
    unused = max(SUPERKO_MEMORY - source.turn, 0)
    copy_bytes(target, source, _POSITION_BYTES - 8 * unused)


@kernel
def advance(position: Position, point: int, colour: int) -> None:
    """Play a move, which is not checked, and remember it."""
    board = position.board
    recent = position.turn % RECENT
    slot = position.turn % SUPERKO_MEMORY
    position.past_move[recent] = point
    position.past_ko[recent] = board.ko if board.ko_colour == colour else PASS
    copy(position.past_colour[recent], board.colour)
    position.past_hash[slot] = board.hash
    position.past_mover[slot] = colour
    position.was_used[point] = True
    position.turn += 1
    position.passes = position.passes + 1 if point == PASS else 0
    position.to_move = opponent(colour)
    play(board, point, colour)


@kernel
def _hash_after(board: Board, point: int, colour: int, suicide: bool) -> int:
    result = board.hash if suicide else board.hash ^ ZOBRIST[colour, point]
    victim = colour if suicide else opponent(colour)
    first = second = third = 0  # the chains already taken
    for near in neighbours(point):
        chain = board.chain[near]
        if board.colour[near] == victim and in_atari(board, chain) and chain not in (first, second, third):
            first, second, third = chain, first, second
            stone = chain
            for _ in range(board.chain_size[chain]):
                result ^= ZOBRIST[victim, stone]
                stone = board.next[stone]
    return result


@kernel
def legality_of(position: Position, point: int, colour: int, ko_rule: int, suicide_allowed: bool) -> int:
    """Return LEGAL, or why a move on the board is not, under the given ko and suicide rules."""
    board = position.board
    if board.colour[point] != EMPTY:
        return OCCUPIED
    if is_ko(board, point, colour):
        return KO
    suicide = is_suicide(board, point, colour)
    if suicide and (not suicide_allowed or _hash_after(board, point, colour, True) == board.hash):
        return SUICIDE
    if ko_rule != Ko.SIMPLE.value and (suicide or position.was_used[point]):
        after = _hash_after(board, point, colour, suicide)
        for slot in range(min(position.turn, SUPERKO_MEMORY)):
            if position.past_hash[slot] == after and (
                ko_rule == Ko.POSITIONAL.value or position.past_mover[slot] != colour
            ):
                return SUPERKO
    return LEGAL


@kernel
def fill_legality(position: Position, legality: Array) -> None:
    """Write the legality of every point, PASS included, for the player to move under the position's own rules."""
    board = position.board
    for point in range(POINTS):
        legality[point] = OCCUPIED
    legality[PASS] = LEGAL
    for index in range(board.empty_count):
        point = board.empty[index]
        legality[point] = legality_of(position, point, position.to_move, position.ko_rule, position.suicide)


@inline
def area_komi(position: Position) -> float:
    """Return what White must add to a count by area to get the score under the position's rules.

    Territory scoring is area scoring in which every stone played costs a point.
    """
    if position.scoring == Scoring.AREA.value:
        return position.komi
    board = position.board
    return position.komi + board.stones[BLACK] + board.lost[BLACK] - board.stones[WHITE] - board.lost[WHITE]
