"""Faults at the end of the game that users of other engines have met, shown over GTP with the default engine."""

import re

import pytest

from tests.protocols.controller import SEKI, WALLS, InThread

A_MOVE = "[A-T][0-9]+"
TWO_WALLS = " / ".join(f"play b C{row} / play w D{row}" for row in range(1, 8))


@pytest.fixture
def gtp():
    with InThread(visits=400, preset=None) as controller:
        yield controller


@pytest.fixture
def load(gtp, tmp_path):
    def load(text):
        (tmp_path / "game.sgf").write_text(text)
        gtp.ok(f"loadsgf {tmp_path / 'game.sgf'}")

    return load


@pytest.mark.parametrize(
    ("rules", "command"), [("tromp-taylor", "genmove"), ("cgos", "genmove"), ("chinese", "kgs-genmove_cleanup")]
)
def test_9_it_captures_before_it_passes_where_every_stone_counts(gtp, load, rules, command):
    load(WALLS)
    gtp.ok(f"kata-set-rules {rules}")

    moves = [gtp.ok(f"play w pass / {command} b")]
    while moves[-1] != "pass":
        assert re.fullmatch(A_MOVE, moves[-1]) and len(moves) < 20
        moves.append(gtp.ok(f"play w pass / {command} b"))

    assert len(moves) > 1 and (command == "genmove" or "A1" not in gtp.ok("list_stones w").split())
    assert gtp.ok("final_score").startswith("B+")


def test_10_it_does_not_pass_with_the_borders_open(gtp):
    gtp.ok("boardsize 9 / komi 7.5 / kgs-rules chinese / play b E5 / play w C3 / play b pass")

    assert re.fullmatch(A_MOVE, gtp.ok("genmove w"))


@pytest.mark.parametrize(("rules", "result"), [("chinese", "B+6.5"), ("japanese", "B+7.5")])
def test_11_12_13_it_passes_in_a_finished_game_and_scores_it_as_it_judged_it(gtp, load, rules, result):
    load(WALLS)

    assert gtp.ok(f"kgs-rules {rules} / play w pass / genmove b") == "pass"
    assert [gtp.ok("final_status_list dead") for _ in range(3)] == ["A1"] * 3
    assert gtp.ok("final_score") == result


def test_14_seki_is_kept_and_counted(gtp, load):
    load(SEKI)

    assert gtp.ok("kgs-rules chinese / genmove b") == "pass"
    assert gtp.ok("final_status_list dead") == ""
    assert {*gtp.ok("final_status_list seki").split()} == {*" ".join(gtp.stones()).split()}
    assert gtp.ok("final_score") == "B+2.5"


def test_15_an_unfinished_game_gets_an_estimate(gtp):
    assert gtp.ok("fixed_handicap 9 / komi 0.5 / final_score").startswith("B+")
    assert gtp.ok("final_status_list dead") == ""


def test_16_play_goes_on_after_two_passes(gtp, load):
    load(WALLS)
    before = gtp.stones()

    gtp.ok("play b pass / play w pass / play b A2 / genmove w / undo / undo / undo")

    assert gtp.stones() == before


def test_17_a_draw_is_reported_and_valued_as_one(gtp, load):
    load(WALLS)
    assert gtp.ok("kgs-rules chinese / komi 7 / final_score") == "0"

    load("(;SZ[5]KM[0]AB[ba:be][ab][ad][ca:cb]AW[da:de][eb][ed][cd:ce]PL[W])")
    report = gtp.ok("kata-set-rules tromp-taylor / play w pass / kata-genmove_analyze b allow b pass 1")
    assert " winrate 0.5" in report


@pytest.mark.parametrize(
    "handicap", ["fixed_handicap 9", " / ".join(f"play b {column}{row}" for column in "DKQ" for row in (4, 10, 16))]
)
def test_18_white_plays_on_against_nine_stones(gtp, handicap):
    assert re.fullmatch("[C-R]([3-9]|1[0-7])", gtp.ok(f"komi 0.5 / {handicap} / genmove w"))


def test_19_it_gives_up_a_lost_game_and_never_a_won_one(gtp):
    gtp.ok(f"boardsize 7 / komi 7.5 / {TWO_WALLS}")

    assert gtp.ok("reg_genmove b") in ("resign", "pass")
    assert gtp.ok("reg_genmove w") != "resign"


@pytest.mark.parametrize(("rules", "lead"), [("chinese", 4.5), ("aga", 5.5), ("new-zealand", 6.5)])
def test_20_the_handicap_is_compensated_once_in_the_count_and_in_the_search(gtp, rules, lead):
    walls = [f"play b D{row}" for row in (1, 2, 4, 6, 7)] + [f"play w E{row}" for row in range(1, 8)]
    gtp.ok(f"kata-set-rules {rules} / boardsize 7 / komi 0.5 / set_free_handicap D3 D5 / {' / '.join(walls)}")

    assert gtp.ok("final_score") == f"B+{lead}"
    assert gtp.session.game.position().komi == 7 - lead
