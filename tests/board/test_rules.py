import json

import pytest

from goengine.board.game import Game
from goengine.board.points import coordinates
from goengine.board.rules import RULE_SETS, Ko, Rules, Scoring, Tax, parse_rules
from goengine.errors import GoError, IllegalMove
from tests import slow
from tests.support import game_from_diagram, play_moves, random_game

SEND_TWO = "b C2, w A2, b D1, w B2, b B1, w E5, b A1, w C1"


def test_ko_cannot_be_retaken_at_once():
    game = game_from_diagram("""
        4 . . . .
        3 X . . .
        2 O X . .
        1 . O . .
    """)

    game.play("b", "A1")

    assert game.stones("w") == ["B1"]
    with pytest.raises(IllegalMove, match="White A2 is illegal: ko"):
        game.play("w", "A2")
    assert game.is_legal("b", "A2")
    assert play_moves(game, "w D4, b D3").is_legal("w", "A2")


@pytest.mark.parametrize(("rules", "legal"), [("chinese-kgs", False), ("aga", True), ("japanese", True), (None, True)])
def test_only_positional_superko_forbids_sending_two_and_returning_one(rules, legal):
    assert play_moves(Game(5, rules=rules), SEND_TWO).is_legal("b", "B1") == legal


@pytest.mark.parametrize(("rules", "legal"), [("new-zealand", True), ("chinese", False), ("cgos", False), (None, True)])
def test_suicide_of_two_stones_depends_on_the_rules(rules, legal):
    assert play_moves(Game(5, rules=rules), "w A2, w B2, w C1, b A1").is_legal("b", "B1") == legal


def test_suicide_gives_the_opponent_the_prisoners():
    game = play_moves(Game(5, rules="new-zealand"), "w A2, w B2, w C1, b A1, b B1")

    assert (game.stones("b"), game.prisoners("w")) == ([], 2)


@pytest.mark.parametrize("rules", [*RULE_SETS, None])
def test_no_rules_allow_the_suicide_of_one_stone(rules):
    assert not play_moves(Game(5, rules=rules), "w A2, w B1").is_legal("b", "A1")


@pytest.mark.parametrize("name", ["chinese", "chinese-kgs", "aga", "new-zealand", "tromp-taylor"])
@pytest.mark.parametrize("size", [2, (3, 2), 3])
def test_legality_agrees_with_remembering_every_board(name, size):
    rules = RULE_SETS[name]
    repeats = 0
    for seed in range(4):
        past = [(slow.board_of(Game(size)), "X")]
        for game in random_game(seed, size, 60, rules=name):
            board = slow.board_of(game)
            mark = slow.MARKS[game.to_move]
            past.append((board, mark))
            for vertex in game.vertices():
                point = coordinates(vertex)
                legal = False
                if board[point] == ".":
                    after = slow.played(board, point, mark)
                    legal = after != board and (after[point] == mark or rules.suicide)
                    repeated = {
                        Ko.SIMPLE: after == past[-2][0],
                        Ko.POSITIONAL: after in [old for old, _ in past],
                        Ko.SITUATIONAL: (after, slow.OTHER[mark]) in past,
                    }[rules.ko]
                    repeats += legal and repeated
                    legal &= not repeated
                assert game.is_legal(game.to_move, vertex) == legal, f"{vertex}\n{game}"
    assert repeats or rules.ko == Ko.SIMPLE


@pytest.mark.parametrize("name", ["New Zealand", "new_zealand", " NEW-ZEALAND ", "NewZealand", "nz"])
def test_names_of_rules_ignore_case_and_separators(name):
    assert parse_rules(name) == RULE_SETS["new-zealand"]


@pytest.mark.parametrize("rules", RULE_SETS.values())
def test_rules_survive_both_of_katagos_forms(rules):
    assert parse_rules(json.dumps(rules.to_json())) == parse_rules(rules.to_word()) == rules


@pytest.mark.parametrize(
    ("text", "rules", "komi"),
    [
        ("GOE", Rules(Ko.POSITIONAL, suicide=True), 7.5),
        ("french", Rules(Ko.SITUATIONAL, handicap_bonus="N-1"), 7.5),
        ("ancient-area", Rules(Ko.SIMPLE, tax=Tax.ALL), 7.5),
        ("ancient_territory", Rules(Ko.SIMPLE, Scoring.TERRITORY, Tax.ALL), 6.5),
        ("aga-button", Rules(Ko.SITUATIONAL, handicap_bonus="N-1", button=True), 7),
        ("koPOSITIONALscoreAREAtaxNONEsui1", RULE_SETS["tromp-taylor"], 7.5),
        ("koSITUATIONALscoringAREAsui0button1whbN-1fpok1", RULE_SETS["aga-button"], 7),
        ("koSIMPLE scoreTERRITORY sui0 komi-3.5", RULE_SETS["japanese"], -3.5),
        ('{"ko": "SIMPLE", "score": "TERRITORY", "suicide": false, "komi": 0}', RULE_SETS["japanese"], 0),
    ],
)
def test_rules_mean_what_they_do_to_katago(text, rules, komi):
    assert (parse_rules(text), parse_rules(text).usual_komi) == (rules, komi)


@pytest.mark.parametrize(
    "text",
    [
        "go",
        "",
        "{",
        '{"ko": "SPIGHT"}',
        "koSPIGHT",
        "koAREA",
        "sui2",
        "komi1.2.3",
        "koSIMPLEx",
        '{"colour": 1}',
        '{"a":' * 9999,
    ],
)
def test_unknown_rules_are_refused(text):
    with pytest.raises(GoError, match="rule"):
        parse_rules(text)
