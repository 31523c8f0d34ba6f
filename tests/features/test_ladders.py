import json

import pytest

from goengine.board.game import Game
from goengine.board.points import coordinates
from goengine.errors import GoError
from goengine.features.inspect import planes_of, read_ladder
from tests import slow
from tests.support import game_from_diagram, play_moves, random_game, shared

LADDER = "b C16, b D17, b E16, b C15, w D16"


def tries(board, stone, mover):
    """Return the moves that the ladder's definition lets a player try."""
    moves = slow.liberties(board, stone)
    if mover == board[stone]:
        for near in slow.around(board, slow.chain(board, stone)):
            if board[near] == slow.OTHER[mover] and len(slow.liberties(board, near)) == 1:
                moves |= slow.liberties(board, near)
    return moves


def winning_moves(board, stone, mover, ko=None, first=False):
    """Return the moves with which `mover` wins the ladder, by trying everything."""
    winning = set()
    for move in tries(board, stone, mover) - {ko}:
        after = slow.played(board, move, mover)
        if after[move] != mover:
            continue
        new_ko = slow.ko_point(board, after, move)
        liberties = len(slow.liberties(after, stone))
        if mover == board[stone]:
            wins = liberties > 2 or (
                liberties == 2 and not winning_moves(after, stone, slow.OTHER[mover], new_ko, True)
            )
        else:
            wins = liberties == 1 and not new_ko and not winning_moves(after, stone, board[stone], None, True)
        if wins:
            winning.add(move)
            if first:
                break
    return winning


@pytest.mark.parametrize("seed", range(6))
def test_ladder_planes_agree_with_trying_everything(seed):
    seen = 0
    for turn, game in enumerate(random_game(seed, 7, 48, rules="chinese")):
        if turn < 15 or turn % 3 or game.position().board.ko:
            continue
        board = slow.board_of(game)
        own = slow.MARKS[game.to_move]
        expected = {"laddered": set(), "ladder_capture": set(), "ladder_escape": set()}
        for chain in slow.components(board, "X") + slow.components(board, "O"):
            stone = min(chain)
            if (liberties := len(slow.liberties(board, stone))) <= 2:
                mover = board[stone] if liberties == 1 else slow.OTHER[board[stone]]
                winning = winning_moves(board, stone, mover)
                if bool(winning) == (liberties == 2):
                    expected["laddered"] |= slow.names(chain)
                if mover == own:
                    expected["ladder_escape" if liberties == 1 else "ladder_capture"] |= slow.names(winning)
        assert {name: set(found) for name, found in planes_of(game, list(expected)).items()} == expected, game
        seen += len(expected["laddered"])
    assert seen


def test_a_ladder_runs_across_the_board():
    game = play_moves(Game(), LADDER)

    captured, line = read_ladder(game, "D16")

    assert captured
    assert len(line) > 40
    for move in line:
        game.play(*move)
    assert len(slow.liberties(slow.board_of(game), coordinates("D16"))) == 1


def test_a_stone_in_its_path_breaks_a_ladder():
    assert not read_ladder(play_moves(Game(), f"{LADDER}, w Q4"), "D16")[0]


def test_capturing_a_neighbour_escapes():
    game = game_from_diagram(
        """
        5 . . . . . .
        4 . . O . . .
        3 . O X . . .
        2 . X O X . .
        1 . X . X . .
        """,
        to_move="w",
    )

    assert planes_of(game, ["ladder_escape"]) == {"ladder_escape": ["D3"]}


def test_a_chain_with_three_liberties_escapes_and_an_empty_point_is_refused():
    game = play_moves(Game(9), "b E1")

    assert read_ladder(game, "E1") == (False, [])
    with pytest.raises(GoError, match="no stone at E5"):
        read_ladder(game, "e5")


def test_outside_ladders():
    cases = [json.loads(line) for line in shared("positions/ladders.jsonl").read_text().splitlines()]
    legality = {}
    for case in cases:
        game = Game(case["size"])
        game.set_up(case["black"], case["white"])
        for move in case["moves"]:
            game.play(*move)
        legality[case["id"]] = read_ladder(game, case["target"])[0]

    assert legality == {case["id"]: case["captured"] for case in cases}
    assert len(legality) == 73
