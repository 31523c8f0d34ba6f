import pytest

from goengine.board.game import Game
from goengine.board.points import BLACK, Colour, coordinates, to_vertex
from goengine.jit.random import new_random, random_below
from goengine.playout.light import play_out
from tests import slow
from tests.support import game_from_diagram


def fills_an_eye(board, point, mark):
    x, y = point
    corners = [board.get((x + dx, y + dy)) for dx in (-1, 1) for dy in (-1, 1)]
    enclosed = all(board[near] == mark for near in slow.around(board, [point]))
    return enclosed and corners.count(slow.OTHER[mark]) + (None in corners) < 2


@pytest.mark.parametrize(("seed", "size"), [(0, 2), (1, 5), (2, (7, 4)), (3, 9)])
def test_a_playout_is_the_game_that_plain_python_plays_with_the_same_numbers(seed, size):
    game = Game(size, rules="chinese")
    random = new_random(seed)
    fast = game.position().board
    while game.passes < 2 and len(game.moves) < 3 * game.width * game.height:
        record = game.position().board
        board = slow.board_of(game)
        empty = [to_vertex(point) for point in record.empty[: record.empty_count]]
        start = random_below(random, len(empty))
        mark = slow.MARKS[game.to_move]
        legal = (vertex for vertex in empty[start:] + empty[:start] if game.is_legal(game.to_move, vertex))
        game.play(game.to_move, next((v for v in legal if not fills_an_eye(board, coordinates(v), mark)), "pass"))

    play_out(fast, BLACK, new_random(seed))

    assert (fast.colour == game.position().board.colour).all()


def test_a_group_with_two_eyes_survives():
    board = game_from_diagram(". X . X\nX X X X").position().board

    play_out(board, BLACK, new_random(0))

    assert (board.stones[Colour.BLACK], board.stones[Colour.WHITE]) == (6, 0)
