import numpy as np
import pytest
from sgfmill import boards

from goengine.board.area import count_area
from goengine.board.board import CONTACT, ZOBRIST, in_atari, last_liberty
from goengine.board.game import Game
from goengine.board.points import BLACK, EMPTY, POINTS, WHITE, Colour, coordinates, point_at, vertex_at
from tests import slow
from tests.support import random_game


def check_incremental_fields(game):
    board = game.position().board
    plain = slow.board_of(game)
    empty = board.empty[: board.empty_count].tolist()
    assert sorted(empty) == sorted(point_at(*point) for point in plain if plain[point] == ".")
    assert board.slot[empty].tolist() == list(range(len(empty)))
    assert not board.chain[board.colour == EMPTY].any()
    stones = np.flatnonzero((board.colour == BLACK) | (board.colour == WHITE))
    assert board.hash == np.bitwise_xor.reduce(ZOBRIST[board.colour[stones], stones])
    for colour in Colour:
        assert board.stones[colour] == len(game.stones(colour))
        for chain in slow.components(plain, slow.MARKS[colour]):
            points = [point_at(*stone) for stone in chain]
            (head,) = set(board.chain[points].tolist())
            ring = [head]
            while (stone := int(board.next[ring[-1]])) != head:
                ring.append(stone)
            assert sorted(ring) == sorted(points)
            assert board.chain_size[head] == len(chain)
            contacts = [
                point_at(*near) for stone in chain for near in slow.around(plain, [stone]) if plain[near] == "."
            ]
            assert board.tally[head] == CONTACT[contacts].sum()
            assert in_atari(board, head) == (len(set(contacts)) == 1)
            if len(set(contacts)) == 1:
                assert last_liberty(board, head) == contacts[0]


@pytest.mark.parametrize(("size", "length", "every"), [(2, 40, 1), (3, 80, 1), (5, 200, 1), (9, 300, 3), (25, 900, 90)])
def test_random_games_agree_with_sgfmill(size, length, every):
    theirs = boards.Board(size)
    placed = dict.fromkeys(Colour, 0)
    for turn, game in enumerate(random_game(size, size, length), 1):
        colour, vertex = game.history[-1]
        ko = None
        if vertex != "pass":
            ko = theirs.play(*coordinates(vertex)[::-1], colour.letter.lower())
            placed[colour] += 1
        board = game.position().board
        assert board.ko == (point_at(*ko[::-1]) if ko else 0)
        if turn % every == 0:
            for side in Colour:
                expected = {
                    vertex_at(x, y) for mark, (y, x) in theirs.list_occupied_points() if mark == side.letter.lower()
                }
                assert set(game.stones(side)) == expected
                assert game.prisoners(side.opponent) == placed[side] - len(expected)
            ownership = np.zeros(POINTS, np.float32)
            assert count_area(board, ownership) == theirs.area_score() == ownership.sum()
            check_incremental_fields(game)


@pytest.mark.parametrize("size", [(2, 25), (25, 2), (4, 7)])
def test_random_games_on_oblong_boards(size):
    expected = slow.board_of(Game(size))
    for game in random_game(1, size, 150):
        colour, vertex = game.history[-1]
        if vertex != "pass":
            expected = slow.played(expected, coordinates(vertex), slow.MARKS[colour])
        assert slow.board_of(game) == expected
        check_incremental_fields(game)


def test_the_tally_holds_the_chain_with_the_most_contacts():
    game = Game(25)
    game.set_up(black=[vertex_at(x, y) for x in range(25) for y in range(25) if x == 0 or y % 2 == 1])

    check_incremental_fields(game)
