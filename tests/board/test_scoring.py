import json

import pytest

from goengine.board.game import Game
from goengine.board.scoring import count
from tests.support import game_from_diagram, play_moves, shared

WALLS = ". . . X O . .\n" * 6 + "O . . X O . ."
SEKI = """
    X X . O O
    X X X O O
    X X X O O
    X X X O O
    X X . O O
"""
SEKI_WITH_EYES = """
    . X . O . O
    X X X O O O
"""


@pytest.mark.parametrize(
    ("rules", "dead", "result"),
    [("chinese", ["A1"], "B+6.5"), ("japanese", ["A1"], "B+7.5"), ("tromp-taylor", [], "W+15.5")],
)
def test_a_dead_stone_is_a_prisoner_only_under_territory_rules(rules, dead, result):
    assert count(game_from_diagram(WALLS, komi=0.5, rules=rules), dead).result == result


def test_a_draw_is_0():
    assert count(game_from_diagram(WALLS, komi=7), ["A1"]).result == "0"


def test_captures_count_under_territory_rules():
    game = play_moves(game_from_diagram(WALLS, komi=0.5, rules="japanese"), "b A2, w pass, b B1")

    assert count(game).result == "B+5.5"


@pytest.mark.parametrize(("rules", "result"), [("chinese", "B+4.5"), ("aga", "B+5.5"), ("new-zealand", "B+6.5")])
def test_white_is_compensated_for_handicap_stones(rules, result):
    game = Game(7, komi=0.5, rules=rules)
    game.place_handicap(["D3", "D5"])
    game.set_up([f"D{row}" for row in range(1, 8)], [f"E{row}" for row in range(1, 8)])

    assert count(game).result == result


def test_shared_liberties_in_seki_belong_to_nobody():
    counted = count(game_from_diagram(SEKI, komi=0.5))

    assert (counted.result, counted.dame, len(counted.seki)) == ("B+2.5", {"C1", "C5"}, 23)


@pytest.mark.parametrize(("rules", "territory"), [("chinese", {"A2"}), ("japanese", set())])
def test_an_eye_in_seki_counts_only_under_area_rules(rules, territory):
    assert count(game_from_diagram(SEKI_WITH_EYES, rules=rules)).black_territory == territory


def test_stone_scoring_taxes_each_group():
    game = game_from_diagram(". . X O . . O X . .\n" * 3, komi=0, rules="stone-scoring")

    assert count(game).lead == (18 - 4) - (12 - 2)


def test_outside_games_count_to_their_recorded_results():
    wrong = []
    cases = [json.loads(line) for line in shared("positions/scoring.jsonl").read_text().splitlines()]
    for case in (case for case in cases if "result" in case):
        game = Game(case["size"], case["komi"], case["rules"])
        game.handicap = 0  # Its compensation is in the komi.
        game.set_up(case["black"], case["white"])
        for move in case["moves"]:
            game.play(*move)
        if count(game, case["dead"]).result != case["result"]:
            wrong.append((case["id"], case["rules"], case["theme"], case["result"], count(game, case["dead"]).result))

    assert wrong == []


def test_a_free_handicap_that_is_played_earns_white_its_compensation():
    assert count(play_moves(Game(9, 0.5, "chinese"), "b C4, b G6, b E3")).result == "B+77.5"


@pytest.mark.parametrize(
    ("moves", "result"), [("b pass, w pass, b pass", "B+0.5"), ("w pass, b pass", "W+0.5"), ("b A1", "W+0.5")]
)
def test_the_button_goes_to_the_first_to_pass_or_else_to_the_player_to_move(moves, result):
    game = game_from_diagram(". X O .\n" * 3, komi=0, rules="aga-button")

    assert count(play_moves(game, moves)).result == result


def test_ancient_territory_taxes_each_group():
    game = game_from_diagram(". O X . X O .\n" * 3, komi=0, rules="ancient-territory")

    assert count(game).result == "W+1"
