import re

import pytest

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.protocols.gtp.query import parse_query
from goengine.protocols.gtp.reports import heatmap_report, info_line, raw_report
from goengine.search.analysis import Analysis, Avoid, Candidate, RawEvaluation
from tests.protocols.controller import WALLS, blocks

BEST = Candidate("A1", 80, 0.5512, 1.5, 9.0, 0.21, 0.5301, ("A1", "pass"), (80, 30), 2.5, 0.12, 0.08)
WORSE = Candidate("B2", 12, 0.4, -2.0, 9.0, 0.00001, -3.0, ("B2",), (12,))
LUCKY = Candidate("A2", 1, 0.9, 8.0, 9.0, 0.1, 0.0, ("A2",), (1,))
ANALYSIS = Analysis(Colour.BLACK, 94, 0.54, 1.25, 9.0, (BEST, WORSE, LUCKY), (1.0, -0.5, -0.00001, 0.25), 2.0, 0.1)


def line(arguments, kata=True):
    return info_line(ANALYSIS, parse_query(arguments.split(), Game(2), kata))


def test_an_lz_report_has_whole_numbers():
    assert line("", kata=False) == (
        "info move A1 visits 80 winrate 5512 prior 2100 lcb 5301 order 0 pv A1 pass "
        "info move B2 visits 12 winrate 4000 prior 0 lcb 0 order 1 pv B2\n"
    )


def test_a_kata_report_has_extras_only_when_they_are_asked_for():
    block = "info move A1 visits 80 winrate 0.5512 scoreMean 1.5 scoreStdev 9.0 scoreLead 1.5 prior 0.21 lcb 0.5301"
    block += " scoreSelfplay 2.5 utility 0.12 weight 80 utilityLcb 0.08 edgeVisits 80"

    assert line("maxmoves 1 ownership true ownership false") == f"{block} order 0 pv A1 pass\n"
    assert line("maxmoves 1 ownership true pvVisits true rootInfo true") == (
        f"{block} order 0 pv A1 pass pvVisits 80 30 "
        "rootInfo visits 94 winrate 0.54 scoreMean 1.25 scoreStdev 9.0 scoreLead 1.25 "
        "scoreSelfplay 2.0 utility 0.1 weight 94 "
        "ownership 1.000 -0.500 0.000 0.250\n"
    )


def test_a_lucky_move_is_left_out_unless_minmoves_needs_it():
    assert [block["move"] for block in blocks(line(""))] == ["A1", "B2"]
    assert [block["move"] for block in blocks(line("minmoves 3"))] == ["A1", "B2", "A2"]


@pytest.mark.parametrize(
    ("arguments", "colour", "interval"),
    [("", 1, None), ("W", 2, None), ("50", 1, 0.5), ("white 12.5", 2, 0.125), ("b interval 200", 1, 2), ("0", 1, None)],
)
def test_the_colour_and_the_interval_are_each_optional(arguments, colour, interval):
    query = parse_query(arguments.split(), Game(9), kata=True)

    assert (query.colour, query.interval) == (colour, interval)


def test_avoid_takes_rectangles_and_allow_avoids_the_rest():
    arguments = "avoid w b2:A1,pass 3 allow b A1,A2 1 allow b B1 1"

    query = parse_query(arguments.split(), Game(2), kata=False)

    assert query.avoid == [
        Avoid(Colour.WHITE, frozenset({"A1", "A2", "B1", "B2", "pass"}), 3),
        Avoid(Colour.BLACK, frozenset({"B2", "pass"}), 1),
    ]


def test_raw_output_is_from_whites_view_with_nan_for_illegal_moves():
    policy = {"A2": 0.5, "A1": 0.25, "B1": 0.125, "pass": 0.125}
    raw = RawEvaluation(Colour.BLACK, 0.75, 0.2, 0.05, 2.0, 3.0, 4.0, policy, (1.0, -0.5, 0.25, -1.0))

    assert raw_report(raw, 3, Game(2).vertices(), 2).split("\n") == [
        *("symmetry 3", "whiteWin 0.200000", "whiteLoss 0.750000", "noResult 0.050000", "whiteLead -2.000"),
        *("whiteScoreSelfplay -3.000", "whiteScoreSelfplaySq 25.000"),
        *("policy", "0.500000     NAN ", "0.250000 0.125000 ", "policyPass 0.125000 "),
        *("whiteOwnership", "-1.0000000 0.5000000 ", "-0.2500000 1.0000000 "),
    ]


def test_a_heatmap_is_in_thousandths_from_the_movers_view():
    policy = {"A2": 0.75, "A1": 0.0625, "B1": 0.0625, "pass": 0.125}
    raw = RawEvaluation(Colour.WHITE, 0.75, 0.25, 0.0, 2.0, 3.0, 4.0, policy, (0.0,) * 4)

    assert heatmap_report(raw, Game(2).vertices(), 2) == "\n750   0 \n 62  62 \npass: 125\nwinrate: 0.750000"


def test_raw_output_needs_a_network(gtp):
    assert re.fullmatch(r"\? .*network.*", gtp.send("kata-raw-nn 0"))


def test_raw_output_for_all_symmetries_is_one_response(gtp_with_network):
    every = gtp_with_network.ok("boardsize 9 / play b C4 / kata-raw-nn all")

    assert re.findall("^symmetry (.)", every, re.MULTILINE) == list("01234567")
    assert gtp_with_network.ok("kata-raw-nn w 5") in every


def test_values_and_ownership_are_for_the_colour_named_or_else_the_side_to_move(gtp, sgf):
    gtp.ok(f"loadsgf {sgf(WALLS)}")

    for colour, sign in (("", 1), ("w", -1)):
        report = gtp.analyse(f"kata-analyze {colour} 1 ownership true", visits=4000)
        owners = [float(word) for word in report.split(" ownership ")[1].split(" ")]

        assert sign * (float(blocks(report)[0]["winrate"]) - 0.5) > 0
        assert len(owners) == 49
        assert sign * owners[3] > 0 > sign * owners[4]


def test_the_search_keeps_to_avoid_and_allow(gtp):
    gtp.ok("boardsize 5")

    assert {block["move"] for block in blocks(gtp.analyse("lz-analyze 1 allow b A1,B1 1", 100))} <= {"A1", "B1"}
    assert {block["move"][0] for block in blocks(gtp.analyse("lz-analyze 1 avoid b A1:D5,pass 1", 100))} == {"E"}


@pytest.mark.parametrize("command", ["kata-genmove_analyze w", "lz-genmove_analyze w 2147483647"])
def test_genmove_analyze_reports_once_then_plays_and_input_waits_its_turn(gtp, command):
    gtp.write(f"boardsize 9\n8 {command}\nlist_stones w\n")
    gtp.response()

    header, report, last = gtp.response().split("\n")

    assert header == "=8"
    assert sum(int(block["visits"]) for block in blocks(report)) > 25
    assert all(block["pv"][0] == block["move"] for block in blocks(report))
    assert last == "play " + gtp.response()[2:]
