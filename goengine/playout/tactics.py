"""What the last move threatens or offers, read cheaply enough for every move of a rollout."""

import numpy as np

from goengine.board.board import Board, in_atari, last_liberty, neighbours, opponent, pseudo_liberties
from goengine.board.points import EDGE, EMPTY, PASS, STRIDE
from goengine.features.liberties import add_new, after_move, empty_neighbours, find_liberties
from goengine.features.patterns import DIAMOND_BITS
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.memory import local_array

# The kinds of tactic. Each number is the first of a run, which is divided as its comment says.
CAPTURE = 0  # the last stone: alone, or in a chain
SAVE_BY_CAPTURE = 2  # likewise, by the chain that is saved
EXTEND = 4  # out of atari: likewise, for 1, 2, and 3 or more liberties
ATARI = 10  # on the last stone's chain: by the room, 0 to 3, at the liberty that is left
STRENGTHEN = 14  # a chain that is down to two liberties: by the room at the move
NAKADE = 18
TACTICS = 19

MAX_TACTICS = 24
TACTIC_LIST = np.dtype(
    [("count", np.int64), ("points", np.uint16, MAX_TACTICS), ("kinds", np.uint16, MAX_TACTICS)], align=True
)

_LARGEST_NAKADE = 6
_NAKADE_ROOM = _LARGEST_NAKADE + 6  # for a search that has not yet seen that its space is too large
_FEW_CONTACTS = 4  # A chain with more contacts than this seldom has only two liberties.

FINE, KILLING, THROW_IN, RUINOUS = range(4)  # what a move is, from the best to the worst


@inline
def _add(found: Record, point: int, kind: int) -> None:
    if found.count < MAX_TACTICS:
        found.points[found.count] = point
        found.kinds[found.count] = kind
        found.count += 1


@kernel
def vital_point(points: Array, size: int) -> int:
    """Return the point that splits a shape of 3 to 6 points into two eyes, or PASS. See `features.nakade`."""
    vital = PASS
    most = 0
    contacts = 0
    for first in range(size):
        inside = 0
        for second in range(size):
            gap = abs(points[first] - points[second])
            inside += (gap == 1) | (gap == STRIDE)
        contacts += inside
        if inside > most:
            vital = points[first]
            most = inside
    return vital if most == size - 1 or (contacts // 2 == size > 4 and most == size - 2) else PASS


@inline
def _nakade_at(board: Board, seed: int, owner: int) -> int:
    """Return the vital point of the empty space at `seed`, if `owner` encloses it and it has one."""
    points = local_array(_NAKADE_ROOM, np.int64)
    points[0] = seed
    at = 0
    size = 1
    while at < size:
        for near in neighbours(points[at]):
            if board.colour[near] == EMPTY:
                size = add_new(points, size, near)
            elif board.colour[near] == opponent(owner):
                return PASS
        if size > _LARGEST_NAKADE:
            return PASS
        at += 1
    return vital_point(points, size) if size >= 3 else PASS


@kernel
def _list_rescues(board: Board, chain: int, found: Record) -> None:
    colour = board.colour[chain]
    several = board.chain_size[chain] > 1
    liberty = last_liberty(board, chain)
    _add(found, liberty, EXTEND + several + 2 * (max(after_move(board, liberty, colour, 3)[2], 1) - 1))
    stone = unsigned(chain)
    previous = 0
    for _ in range(board.chain_size[chain]):
        for near in neighbours(stone):
            enemy = board.chain[near]
            if board.colour[near] == opponent(colour) and enemy != previous and in_atari(board, enemy):
                _add(found, last_liberty(board, enemy), SAVE_BY_CAPTURE + several)
                previous = enemy
        stone = board.next[stone]


@inline
def _has_two_liberties(board: Board, chain: int, liberties: Array) -> bool:
    return pseudo_liberties(board, chain) <= _FEW_CONTACTS and find_liberties(board, chain, liberties, 3) == 2


@kernel
def list_tactics(board: Board, last: int, colour: int, found: Record) -> int:
    """List `colour`'s answers to the stone at `last`. If it has 1 or 2 liberties, return that for its pattern."""
    liberties = local_array(3, np.int64)
    chains = local_array(4, np.int64)
    theirs = board.chain[last]
    few = 0
    count = 0
    found.count = 0
    if in_atari(board, theirs):
        few = 1
        _add(found, last_liberty(board, theirs), CAPTURE + (board.chain_size[theirs] > 1))
    elif _has_two_liberties(board, theirs, liberties):
        few = 2
        for index in range(2):
            _add(found, liberties[index], ATARI + empty_neighbours(board, liberties[1 - index]))
    vital = PASS
    for near in neighbours(last):
        if board.colour[near] == colour:
            count = add_new(chains, count, board.chain[near])
        elif board.colour[near] == EMPTY and vital == PASS:
            walls = ours = 0
            for beyond in neighbours(near):
                walls += (board.colour[beyond] == EDGE) | (board.colour[beyond] == opponent(colour))
                ours += board.colour[beyond] == colour
            if (ours == 0) & (walls >= 2) & (walls < 4):
                vital = _nakade_at(board, near, opponent(colour))
    if vital != PASS:
        _add(found, vital, NAKADE)
    for index in range(count):
        if in_atari(board, chains[index]):
            _list_rescues(board, chains[index], found)
        elif _has_two_liberties(board, chains[index], liberties):
            for which in range(2):
                _add(found, liberties[which], STRENGTHEN + empty_neighbours(board, liberties[which]))
    return few << DIAMOND_BITS


@kernel
def _judge_self_atari(board: Board, point: int, colour: int) -> int:
    captured, size, liberties = after_move(board, point, colour, 2)
    if captured or liberties > 1 or size == 1:
        return FINE
    if size > _LARGEST_NAKADE:
        return RUINOUS
    points = local_array(_LARGEST_NAKADE, np.int64)
    points[0] = point
    count = 1
    for near in neighbours(point):
        stone = near
        for _ in range(board.chain_size[board.chain[near]] if board.colour[near] == colour else 0):
            count = add_new(points, count, stone)
            stone = board.next[stone]
    low = high = points[0]
    for index in range(size):
        low, high = min(low, points[index]), max(high, points[index])
    is_block = size == 4 and high - low == STRIDE + 1 and _holds(points, low + 1) and _holds(points, low + STRIDE)
    return KILLING if is_block or vital_point(points, size) != PASS else RUINOUS


@inline
def _holds(points: Array, point: int) -> bool:
    return (points[0] == point) | (points[1] == point) | (points[2] == point) | (points[3] == point)


@kernel
def _ends_standoff(board: Board, point: int, colour: int) -> bool:
    """Return whether a move gives atari to stones that fill all but two points of the player's own small eye space."""
    points = local_array(_NAKADE_ROOM, np.int64)
    points[0] = point
    at = 0
    size = 1
    empty = 0
    while at < size:
        empty += board.colour[points[at]] == EMPTY
        for near in neighbours(points[at]):
            if board.colour[near] == EMPTY or board.colour[near] == opponent(colour):
                size = add_new(points, size, near)
        if empty > 2 or size > _LARGEST_NAKADE + 2:
            return False
        at += 1
    return empty == 2 and size > 3


@inline
def judge_move(board: Board, point: int, colour: int) -> int:
    """Return FINE unless a move leaves several stones in atari. Then it is KILLING if they make just one eye.

    Both sides of a seki have only RUINOUS moves there.
    """
    room = friends = 0
    for near in neighbours(point):
        room = room + (board.colour[near] == EMPTY)
        friends = friends + (board.colour[near] == colour)
    return FINE if (room > 1) | (friends == 0) else _judge_self_atari(board, point, colour)


@inline
def _connects_needlessly(board: Board, point: int, colour: int) -> bool:
    """An eye that looks false may be real once the stones on its diagonal are captured, so it is kept until atari."""
    for near in neighbours(point):
        if board.colour[near] != EDGE and (board.colour[near] != colour or in_atari(board, board.chain[near])):
            return False
    return True


@inline
def _joins_old_stones(board: Board, point: int, colour: int, first_mover: Array) -> bool:
    for near in neighbours(point):
        stone = near
        for _ in range(board.chain_size[board.chain[near]] if board.colour[near] == colour else 0):
            if first_mover[stone] == EMPTY:
                return True
            stone = board.next[stone]
    return False


@kernel
def judge_with_care(board: Board, point: int, colour: int, verdict: int, defender: int, first_mover: Array) -> int:
    """Revise what `judge_move` said. The defender keeps its eyes, its sekis and the stones that it began with."""
    if verdict == FINE and empty_neighbours(board, point) < 2:
        captured, _, liberties = after_move(board, point, colour, 2)
        verdict = THROW_IN if captured == 0 and liberties < 2 else FINE
    if colour != defender or verdict == RUINOUS:
        return verdict
    is_sacrifice = verdict == KILLING and _joins_old_stones(board, point, colour, first_mover)
    if is_sacrifice or _connects_needlessly(board, point, colour) or _ends_standoff(board, point, colour):
        return RUINOUS
    return verdict
