"""Exact liberties, now and after a move."""

import numpy as np

from goengine.board.board import Board, in_atari, neighbours, opponent
from goengine.board.points import EMPTY
from goengine.jit.kernel import Array, inline, kernel, unsigned
from goengine.jit.memory import local_array


@inline
def add_new(items: Array, count: int, item: int) -> int:
    """Append to the first `count` items unless the item is among them, and return the new count."""
    for index in range(count):
        if items[index] == item:
            return count
    items[count] = item
    return count + 1


@kernel
def find_liberties(board: Board, chain: int, found: Array, limit: int) -> int:
    """Write a chain's liberties into `found`, stopping at `limit`, and return how many were written."""
    count = 0
    stone = unsigned(chain)
    for _ in range(board.chain_size[chain]):
        for near in neighbours(stone):
            if board.colour[near] == EMPTY:
                count = add_new(found, count, near)
                if count == limit:
                    return count
        stone = board.next[stone]
    return count


@kernel
def count_liberties(board: Board, counts: Array) -> None:
    """Add each chain's liberties to `counts`, at the stone that stands for it."""
    for index in range(board.empty_count):
        below, left, right, above = neighbours(board.empty[index])
        a = board.chain[below]
        b = board.chain[left]
        c = board.chain[right]
        d = board.chain[above]
        if a | b | c | d:
            counts[a] += 1
            counts[b] += b != a
            counts[c] += (c != a) & (c != b)
            counts[d] += (d != a) & (d != b) & (d != c)
    counts[0] = 0


@inline
def empty_neighbours(board: Board, point: int) -> int:
    count = 0
    for near in neighbours(point):
        count += board.colour[near] == EMPTY
    return count


@kernel
def after_move(board: Board, point: int, colour: int, limit: int) -> tuple[int, int, int]:
    """Return the stones that a move captures, the size of its chain, and that chain's liberties up to `limit` <= 8."""
    chains = local_array(4, np.int64)
    found = local_array(12, np.int64)
    count = liberties = captured = 0
    size = 1
    for near in neighbours(point):
        chain = board.chain[near]
        if board.colour[near] == EMPTY:
            liberties = add_new(found, liberties, near)
        elif board.colour[near] == colour or (board.colour[near] == opponent(colour) and in_atari(board, chain)):
            count = add_new(chains, count, chain)
            if board.colour[near] != colour:
                liberties = add_new(found, liberties, near)
    for index in range(count):
        chain = chains[index]
        if board.colour[chain] != colour:
            captured += board.chain_size[chain]
            continue
        size += board.chain_size[chain]
        stone = unsigned(chain)
        for _ in range(board.chain_size[chain]):
            if liberties >= limit:
                break
            for near in neighbours(stone):
                free = board.colour[near] == EMPTY and near != point
                if board.colour[near] == opponent(colour):
                    for other in range(count):
                        free |= board.chain[near] == chains[other]
                if free:
                    liberties = add_new(found, liberties, near)
            stone = board.next[stone]
    return captured, size, min(liberties, limit)
