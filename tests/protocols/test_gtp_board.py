import json

import pytest

from goengine.board.rules import RULE_SETS
from tests.protocols.controller import LADDER, SEKI, WALLS, InThread


def test_komi_and_rules_outlive_the_board(gtp):
    gtp.ok("komi -20 / kata-set-rules Tromp Taylor / boardsize 9 / play b E5 / clear_board")

    assert gtp.ok("get_komi") == "-20.0"
    assert json.loads(gtp.ok("kata-get-rules")) == RULE_SETS["tromp-taylor"].to_json()
    assert gtp.stones() == ("", "")


def test_rules_come_from_the_options_from_kgs_or_as_json():
    with InThread(rules=RULE_SETS["japanese"]) as gtp:
        assert json.loads(gtp.ok("clear_board / kata-get-rules"))["scoring"] == "TERRITORY"
        assert json.loads(gtp.ok("kgs-rules chinese / kata-get-rules"))["ko"] == "POSITIONAL"
        assert json.loads(gtp.ok('kata-set-rules {"ko": "SIMPLE", "tax": "ALL"} / kata-get-rules'))["tax"] == "ALL"


@pytest.mark.parametrize("command", ["boardsize 4 2", "rectangular_boardsize 4 2"])
def test_a_board_may_be_oblong(gtp, command):
    assert gtp.ok(f"{command} / play b d2 / play WHITE a1 / showboard").split("\n")[1:] == [
        " 2 . . . X",
        " 1 O . . .",
        "   A B C D",
        "Black to move; komi 7.5; prisoners taken: Black 0, White 0",
    ]


def test_handicap_stones_are_placed_and_never_taken_back(gtp):
    assert gtp.ok("fixed_handicap 3") == "D4 Q16 D16"
    assert gtp.send("undo") == "? cannot undo"
    assert "White to move" in gtp.ok("showboard")
    assert len({*gtp.ok("clear_board / place_free_handicap 13").split()}) == 13
    assert gtp.ok("clear_board / set_free_handicap c3 G7 / list_stones b") == "G7 C3"


def test_a_bad_handicap_is_refused_in_the_standard_words(gtp):
    for command in ("fixed_handicap 1", "fixed_handicap 10", "place_free_handicap 361"):
        assert gtp.send(command) == "? invalid number of stones"
    for vertices in ("", "C3", "C3 c3", "C3 pass", "C3 Z25"):
        assert gtp.send(f"set_free_handicap {vertices}") == "? bad vertex list"
    assert gtp.stones() == ("", "")


def test_set_position_replaces_the_game(gtp):
    gtp.ok("play b D4 / set_position w C3 b A1 B T19")

    assert gtp.stones() == ("T19 A1", "C3")
    assert "Black to move" in gtp.ok("showboard")


def test_loadsgf_stops_before_the_move_and_play_goes_on(gtp, sgf):
    path = sgf("(;SZ[9];B[ee];W[cc];B[gg])")

    gtp.ok(f"komi 3 / loadsgf {path} 3")

    assert gtp.stones() == ("E5", "C7")
    assert gtp.ok("get_komi") == "3.0"
    assert gtp.ok("genmove b") in gtp.stones()[0].split()
    assert gtp.ok(f"loadsgf {path} / list_stones b") == gtp.ok(f'loadsgf "{path}" 99 / list_stones b') == "E5 G3"


@pytest.mark.parametrize("text", ["", "not a record", "(;SZ[9];B[ee];W[ee];B[cc])"])
def test_a_broken_record_keeps_the_old_game(gtp, sgf, text):
    before = gtp.ok("play b D4 / showboard")

    assert gtp.send(f"loadsgf {sgf(text)}") == "? cannot load file"
    assert gtp.ok("showboard") == before


def test_a_records_rules_last_for_its_game_and_yield_to_stated_ones(gtp, sgf):
    load = f"loadsgf {sgf('(;SZ[9]RU[Japanese]KM[6.5])')}"

    assert "TERRITORY" in gtp.ok(f"{load} / kata-get-rules")
    assert gtp.ok("get_komi") == "6.5"
    assert "AREA" in gtp.ok("clear_board / kata-get-rules")
    assert "AREA" in gtp.ok(f"kgs-rules aga / {load} / kata-get-rules")


def test_dead_stones_are_listed_and_scored(gtp, sgf):
    gtp.ok(f"loadsgf {sgf(WALLS)} / kgs-rules chinese / play b pass / play w pass")

    assert gtp.ok("final_status_list dead") == "A1"
    assert gtp.ok("final_status_list alive") == "D7 D6 D5 D4 D3 D2 D1\nE7 E6 E5 E4 E3 E2 E1"
    assert len(gtp.ok("final_status_list black_territory").split()) == 21
    assert gtp.ok("final_score") == "B+6.5"
    assert gtp.ok("komi 7 / final_score") == "0"
    assert gtp.ok("komi 0.5 / kgs-rules japanese / final_score") == "B+7.5"


def test_stones_in_seki_are_in_that_list_alone(gtp_with_network, sgf):
    gtp = gtp_with_network
    gtp.ok(f"loadsgf {sgf(SEKI)} / kgs-rules chinese")

    assert len(gtp.ok("final_status_list seki").split("\n")) == 2
    assert gtp.ok("final_status_list dead") == gtp.ok("final_status_list alive") == ""
    assert gtp.ok("final_status_list dame") == "C5 C1"
    assert gtp.ok("final_score") == "B+2.5"


def test_white_is_paid_for_handicap_stones_as_the_rules_say(gtp):
    gtp.ok("boardsize 7 / komi 0.5 / set_free_handicap D3 D5")
    gtp.ok(" / ".join([f"play b D{row}" for row in "12467"] + [f"play w E{row}" for row in "1234567"]))

    scores = [gtp.ok(f"kgs-rules {rules} / final_score") for rules in ("chinese", "aga", "new_zealand")]

    assert scores == ["B+4.5", "B+5.5", "B+6.5"]


def test_a_ladder_is_read_with_and_without_a_breaker(gtp):
    gtp.ok(LADDER)

    assert gtp.ok("goengine-ladder D16").startswith("captured W D15 B ")
    assert gtp.ok("play w Q3 / play w Q4 / play w R3 / goengine-ladder d16").startswith("escapes")
    assert gtp.send("goengine-ladder A1").startswith("? ")


def test_liberties_are_drawn_on_the_board(gtp):
    assert gtp.ok("boardsize 3 2 / play b A1 / play w B1 / goengine-liberties") == "\n .  .  .\n 1  2  ."


def test_the_vital_point_of_three_in_a_row_is_the_middle(gtp):
    gtp.ok("boardsize 9 / set_position b A2 b B2 b C2 b D2 b D1")

    assert gtp.ok("goengine-nakade") == "B1"


def test_a_diagram_sent_as_a_large_handicap_owes_white_nothing(gtp):
    handicap = "boardsize 9 / set_free_handicap A1 B1 C1 D1 E1 F1 G1 H1 J1 A2"

    gtp.ok(f"{handicap} / play w E5 / play b C5 / play w G5")
    assert gtp.session.game.handicap == 10
    gtp.ok(f"{handicap} / play w E5 / play w G5")
    assert gtp.session.game.handicap == 0
