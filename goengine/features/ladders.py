"""The ladder reader.

A chain is captured in a ladder if the attacker takes it by giving atari on every move, whether the defender extends
or captures a neighbour. A chain that reaches three liberties escapes, and so does one that could fight a ko.
"""

import numpy as np

from goengine.board.board import (
    BOARD,
    Board,
    end_point,
    in_atari,
    is_playable,
    last_liberty,
    neighbours,
    opponent,
    play,
)
from goengine.board.points import MAX_AREA, PASS, POINTS, STRIDE
from goengine.features.liberties import add_new, count_liberties, empty_neighbours, find_liberties
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.memory import copy, local_array

MAX_DEPTH = MAX_AREA
MAX_MOVES_READ = 10_000  # Past either limit the chain counts as escaping.
_MAX_OPTIONS = 16

READER = np.dtype(
    [
        ("board", BOARD),
        ("length", np.int64),
        ("line", np.int64, MAX_DEPTH),  # the last line read, which shows why the verdict holds
        ("untried", np.int64, MAX_DEPTH),  # how many of `options` are left at each depth
        ("options", np.int64, (MAX_DEPTH, _MAX_OPTIONS)),
    ],
    align=True,
)

# The bits that `mark_ladders` sets.
LADDERED = 1
CAPTURE_MOVE = 2
ESCAPE_MOVE = 4


@kernel
def _defences(board: Board, chain: int, options: Array) -> int:
    """List the ways out of atari: extending, and then each capture. The last is tried first."""
    options[0] = last_liberty(board, chain)
    count = 1
    stone = unsigned(chain)
    attacker = opponent(board.colour[chain])
    for _ in range(board.chain_size[chain]):
        for near in neighbours(stone):
            if board.colour[near] == attacker and in_atari(board, board.chain[near]) and count < _MAX_OPTIONS:
                count = add_new(options, count, last_liberty(board, board.chain[near]))
        stone = board.next[stone]
    return count


@inline
def _attacks(board: Board, options: Array) -> int:
    """Given a chain's two liberties, keep the ataris that do not plainly fail."""
    first = options[0]
    second = options[1]
    if abs(first - second) == 1 or abs(first - second) == STRIDE:
        return 2
    first_room = empty_neighbours(board, first)
    second_room = empty_neighbours(board, second)
    if first_room > second_room:
        options[0] = second
        options[1] = first
    if max(first_room, second_room) < 3:
        return 2
    options[0] = options[1]  # The defender would get three liberties there.
    return 1


@kernel
def is_captured(start: Board, stone: int, mover: int, first_move: int, reader: Record) -> bool:
    """Read the ladder on the chain at `stone`, with `mover` to play `first_move`, or any move if that is PASS.

    This is a depth-first search with an explicit stack. It takes a move back by replaying the line from the start,
    which is cheap because ladders seldom branch.
    """
    board = reader.board
    line = reader.line
    defender = start.colour[stone]
    copy(board, start)
    if mover == defender:
        board.ko = PASS
    depth = 0
    colour = mover
    for _ in range(MAX_MOVES_READ):
        # List the moves here. There are none if the fight is decided against the player to move.
        chain = board.chain[stone]
        options = reader.options[depth]
        count = 0
        captured = colour == defender
        if colour == defender:
            if in_atari(board, chain) and board.ko == PASS:
                count = _defences(board, chain, options)
            else:
                captured = False
        elif in_atari(board, chain):
            captured = True
        elif find_liberties(board, chain, options, 3) == 2:
            count = 2 if depth == 0 and first_move != PASS else _attacks(board, options)
        if depth == 0 and first_move != PASS and count:
            options[0] = first_move
            count = 1
        legal = 0
        for index in range(count):
            options[legal] = options[index]
            legal += is_playable(board, options[index], colour)
        reader.untried[depth] = legal
        reader.length = depth

        # If it is decided, go back to the loser's last untried move.
        if legal == 0:
            while depth >= 0 and (reader.untried[depth] == 0 or (colour == defender) != captured):
                depth = depth - 1
                colour = opponent(colour)
            if depth < 0:
                return captured
            copy(board, start)
            for index in range(depth):
                play(board, line[index], opponent(mover) if index % 2 else mover)

        reader.untried[depth] -= 1
        line[depth] = reader.options[depth, reader.untried[depth]]
        play(board, line[depth], colour)
        depth = depth + 1
        colour = opponent(colour)
        if depth == MAX_DEPTH:
            break
    return False


@kernel
def mark_ladders(board: Board, to_move: int, marks: Array, reader: Record) -> None:
    """Read every chain with one liberty, defender first, or with two, attacker first.

    Mark the stones that are LADDERED, and for the player to move each CAPTURE_MOVE and ESCAPE_MOVE.
    """
    liberties = local_array(POINTS, np.int16)
    options = local_array(_MAX_OPTIONS, np.int64)
    count_liberties(board, liberties)
    for point in range(POINTS):
        marks[point] = 0
    for chain in range(end_point(board)):
        if liberties[chain] != 1 and liberties[chain] != 2:
            continue
        defender = board.colour[chain]
        in_danger = liberties[chain] == 1
        mover = defender if in_danger else opponent(defender)
        count = _defences(board, chain, options) if in_danger else find_liberties(board, chain, options, 2)
        mover_wins = False
        for index in range(count):
            if is_captured(board, chain, mover, options[index], reader) != in_danger:
                mover_wins = True
                if mover != to_move:
                    break
                marks[options[index]] |= ESCAPE_MOVE if in_danger else CAPTURE_MOVE
        if mover_wins != in_danger:
            stone = unsigned(chain)
            for _ in range(board.chain_size[chain]):
                marks[stone] |= LADDERED
                stone = board.next[stone]
