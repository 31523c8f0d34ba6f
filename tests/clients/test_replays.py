"""What each client sends, with the replies checked against what that client can parse."""

import json
import re

import pytest

from tests.protocols.controller import READY, WALLS, InThread
from tests.protocols.json_client import Thread, query
from tests.support import katago_network

VERTEX = "[A-HJ-T][1-9][0-9]?"
MOVE = f"(?:{VERTEX}|pass)"
FLOAT = r"-?[0-9]+\.[0-9]+"
RESULT = r"[BW]\+[0-9.]+|0"

LZ_BLOCK = rf"info move {MOVE} visits \d+ winrate \d+ prior \d+ lcb \d+ order \d+ pv(?: {MOVE})+"
KATA_BLOCK = (
    rf"info move {MOVE} visits \d+ winrate [01]\.\d+ scoreMean {FLOAT} scoreStdev {FLOAT} scoreLead {FLOAT} "
    rf"prior {FLOAT} lcb {FLOAT} scoreSelfplay {FLOAT} utility {FLOAT} weight \d+ utilityLcb {FLOAT} edgeVisits \d+ "
    rf"order \d+ pv(?: {MOVE})+"
)


@pytest.fixture
def gtp():
    with InThread(visits=20) as controller:
        yield controller


@pytest.fixture
def gtp_with_network():
    with InThread(visits=5, network=str(katago_network("b6c96*.bin.gz")), preset="zero") as controller:
        yield controller


def report_of(block, owners=0):
    return f"{block}(?: {block})*" + (f" ownership(?: {FLOAT}){{{owners}}}" if owners else "")


def burst(gtp, commands, ending="\n"):
    """Send commands written as "a / b" in one write. All must succeed, each under its id. Return their texts."""
    lines = commands.split(" / ")
    texts = []
    gtp.write("".join(line + ending for line in lines))
    for line in lines:
        head = "=" + re.match(r"\d*", line)[0]
        response = gtp.response()
        assert re.match(rf"{head}(\s|$)", response), f"{line}: {response}"
        texts.append(response[len(head) + 1 :])
    return texts


def watch(gtp, analysis, interruption):
    """Return the first report of an analysis, and the whole response to the command that ends it."""
    gtp.write(f"{analysis}\n")
    assert gtp.line() == "=" + re.match(r"\d*", analysis)[0] + "\n"
    report = gtp.line().removesuffix("\n")
    gtp.write(f"{interruption}\n")
    gtp.response()
    return report, gtp.response()


def test_lizzie(gtp):
    _, version, *_ = burst(gtp, "1 name / 2 version / 3 boardsize 19 / 4 komi 7.5")
    assert int(version.split(".")[1]) >= 15

    report, reply = watch(gtp, "5 lz-analyze 10", "6 play B Q16")
    assert re.fullmatch(report_of(LZ_BLOCK), report) and reply == "=6 "

    report, reply = watch(gtp, "7 lz-analyze 10 allow w D4,D16 1", "8 undo")
    assert {*re.findall(r"move (\w+)", report)} == {"D4", "D16"} and reply == "=8 "

    report, _ = watch(gtp, "9 kata-analyze 10 ownership true", "10 name")
    assert re.fullmatch(report_of(KATA_BLOCK, 361), report)

    stones, _, move = burst(gtp, "11 fixed_handicap 2 / 12 time_settings 0 2 1 / 13 genmove W")
    assert stones == "D4 Q16" and re.fullmatch(VERTEX, move)


def test_lizzieyzy_taking_it_for_katago(gtp_with_network):
    gtp = gtp_with_network
    listed = burst(gtp, "name / version / list_commands / komi 7.5 / rectangular_boardsize 9 7")[2]
    assert listed.startswith("protocol_version\n")

    *numbers, rules = burst(
        gtp, "kata-get-param playoutDoublingAdvantage / kata-get-param analysisWideRootNoise / kata-get-rules"
    )
    assert [float(number) for number in numbers] == [0, 0]
    burst(gtp, f"kata-set-rules {rules} / kata-set-param numSearchThreads 1 / kata-set-param maxPlayouts 9")
    burst(gtp, "clear_cache / kata-time_settings byoyomi 600 5 3 / time_left B 600 0 / place_free_handicap 2")

    report, reply = watch(
        gtp, "kata-analyze W 10 ownership true pvVisits true movesOwnership true ownership true", "stop"
    )
    assert (
        re.fullmatch(report_of(rf"{KATA_BLOCK} pvVisits(?: \d+)+ movesOwnership(?: {FLOAT}){{63}}", 63), report)
        and reply == "= "
    )

    *_, report, last = gtp.ok("stop-ponder / kata-genmove_analyze W 2147483647").split("\n")
    assert re.fullmatch(report_of(KATA_BLOCK), report) and re.fullmatch(f"play {MOVE}", last)

    lines = gtp.ok("kata-raw-nn 5").split("\n")
    assert lines[0] == "symmetry 5"
    assert sum(len(line.split()) == 9 for line in lines) == 2 * 7


def test_lizzieyzy_taking_it_for_leela_zero(gtp_with_network):
    gtp = gtp_with_network
    options = ("Maximum Memory Use (MiB) value 16", "Visits value 9", "Lagbuffer value 0", "Resign Percentage value 5")
    burst(gtp, " / ".join(["komi 7.5", "boardsize 9", *(f"lz-setoption name {option}" for option in options)]))

    assert re.fullmatch(report_of(LZ_BLOCK), watch(gtp, "lz-analyze 10", "name")[0])

    _, *rows, passing, winrate = gtp.ok("heatmap").split("\n")
    cells = [int(cell) for row in rows if re.match(r"[ \d]", row) for cell in row.split()]
    assert len(cells) == 81 and 900 < sum(cells) + int(passing.split(" ")[1]) <= 1000
    assert re.fullmatch(r"winrate: 0\.\d+", winrate)


def test_lizzieyzys_estimate_engine(gtp_with_network):
    burst(gtp_with_network, "kata-set-rules japanese / boardsize 9 / clear_board / play B E5")

    rows = gtp_with_network.ok("kata-raw-nn 0").split("\nwhiteOwnership\n")[1].split("\n")

    assert [len(row.split()) for row in rows] == [9] * 9 and float(rows[4].split()[4]) < 0


def test_lizzieyzys_analysis_engine():
    wanted = dict.fromkeys(["includePVVisits", "includeOwnership", "includeMovesOwnership"], True)
    view = {"reportAnalysisWinratesAs": "SIDETOMOVE"}
    with Thread() as client:
        client.put(query("1", "B C3", rules="tromp-taylor", analyzeTurns=[1], overrideSettings=view, **wanted))

        result = client.get()

    assert result["id"] == "1" and len(result["ownership"]) == 25
    assert all({"lcb", "prior", "scoreStdev", "pvVisits", "ownership"} <= {*move} for move in result["moveInfos"])


def test_lizgoban(gtp_with_network):
    gtp = gtp_with_network
    gtp.session.startup.check(wait=True)
    assert gtp.remarks == [READY]  # It sends nothing before this.

    # It tries each command in turn, and sends the next as soon as a response begins.
    probes = [
        *("name", "lz-setoption name visits value 0", "kata-analyze interval 1", "kata-set-rules chinese"),
        *("set_free_handicap A1", "set_position", "lz-analyze interval 1 minmoves 30", "kata-raw-nn 0"),
        *(f"kata-analyze 1 {key} true" for key in ("pvVisits", "ownershipStdev", "movesOwnership", "rootInfo")),
        *("lz-analyze 1 allow B D4 1", "clear_cache", "kata-search_analyze_cancellable B"),
        *("kata-get-param humanSLProfile", "kata-get-models", "clear_board", "komi 7.5", "boardsize 9"),
    ]
    replies = {}
    for number, probe in enumerate(probes):
        gtp.write(f"{number} {probe}\n")
        while not re.match(rf"[=?]{number}\b", line := gtp.line()):
            assert line
        replies[probe] = line
    gtp.response()
    refused = [probe for probe, line in replies.items() if line.startswith("?")]
    assert refused == ["set_free_handicap A1", "kata-get-param humanSLProfile"]
    assert not json.loads(replies["kata-get-models"].split(" ", 1)[1])[0]["usesHumanSLProfile"]
    assert gtp.remarks == [READY]

    # Having found lz-setoption, it reads the value of a pass from standard error.
    burst(gtp, "play b pass / lz-analyze interval 0 / lz-setoption name visits value 0 / undo")
    assert float(re.fullmatch(r"NN eval=([0-9.]+)\n", gtp.remarks[-1])[1]) > 0.9


def test_q5go(gtp):
    assert burst(gtp, "1 protocol_version / 2 boardsize 9 / 3 clear_board / 4 komi 6.500000")[0] == "2"
    known = burst(gtp, "5 known_command lz-analyze / 6 known_command kata-analyze / 7 known_command kata-set-rules")
    assert known == ["true"] * 3
    rules = '{ "ko": "SIMPLE", "scoring": "TERRITORY", "tax": "SEKI", "suicide": false }'
    burst(gtp, f"8  kata-set-rules {rules} / 9 play white C3 / 10 play white C4 / 11 play black D3")

    report, reply = watch(gtp, "12 kata-analyze black 10", "13 known_command known_command")
    assert re.fullmatch(report_of(KATA_BLOCK), report) and reply == "=13 true"

    *_, move, _, score = burst(gtp, "14 time_settings 1 1 0 / 15 genmove black / 16 undo / 17 final_score")
    assert re.fullmatch(MOVE, move) and re.fullmatch(RESULT, score)


def test_gogui(gtp):
    *_, menu, title = burst(
        gtp,
        "name / protocol_version / version / list_commands / gogui-interrupt / gogui-analyze_commands / gogui-title",
    )
    assert all(len(entry.split("/")) == 3 for entry in menu.split("\n")) and title.startswith("goengine ")

    burst(gtp, "boardsize 9 / clear_board / komi 6.5 / time_settings 600 30 5 / gogui-setup B C3 W G7")
    burst(gtp, "gogui-setup_player W / gogui-play_sequence W E5 B PASS / time_left w 598 0")
    assert re.fullmatch(MOVE, gtp.ok("genmove w"))
    burst(gtp, "gg-undo 3 / time_settings 0 1 0")
    assert gtp.stones() == ("C3", "G7")


def test_gogui_twogtp(gtp):
    burst(gtp, "protocol_version / name / version / list_commands / gogui-interrupt / boardsize 9 / clear_board")
    before = burst(gtp, "komi 6.5 / set_free_handicap C3 G7 / cputime")[-1]
    burst(gtp, "boardsize 9 / clear_board / set_free_handicap C3 G7 / time_settings 60 10 1")

    move, _, score, after, komi = burst(gtp, "genmove w / play B PASS / final_score / cputime / get_komi")

    assert re.fullmatch(MOVE, move) and re.fullmatch(RESULT, score)
    assert float(after) >= float(before) and komi == "6.5"


def test_ringmaster_and_quarry(gtp):
    burst(gtp, "protocol_version / boardsize 9 / clear_board / komi 0.5 / gomill-describe_engine")

    stones, move, dead, seconds = burst(
        gtp, "fixed_handicap 2 / genmove white / final_status_list dead / gomill-cpu_time"
    )

    assert stones == "C3 G7" and re.fullmatch(MOVE, move) and re.fullmatch(FLOAT, seconds)
    assert re.fullmatch(rf"(\s?{VERTEX})*", dead)


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ("kgs-time_settings byoyomi 0 30 5", "30 5"),
        ("kata-time_settings fischer-capped 120 10 300 -1", "119 0"),
        ("kgs-time_settings canadian 60 180 10", "59 0"),
        ("time_settings 0 259200 1", "259199 1"),
        ("time_settings 600 0 0", "0 0"),
    ],
)
def test_gtp2ogs(gtp, settings, left):
    listed, clocks = burst(gtp, "list_commands / kata-list_time_settings", "\r\n")
    assert {settings.split()[0], "time_left", "set_free_handicap", "place_free_handicap"} <= {*listed.split("\n")}
    assert "fischer-capped" in clocks.split()

    stones = burst(gtp, "boardsize 9 7 / clear_board / komi 0.5 / place_free_handicap 5", "\r\n")[-1].split(" ")
    assert len({*stones}) == 5 and all(re.fullmatch(VERTEX, stone) for stone in stones)

    moves = ["play white a1"]
    for _ in range(2):
        # A pooled engine is given the whole game before each move.
        replay = ["boardsize 9 7", "clear_board", "komi 0.5", f"set_free_handicap {' '.join(stones).lower()}", *moves]
        clock = [settings, f"time_left black {left}", f"time_left white {left}"]
        move = burst(gtp, " / ".join([*replay, *clock, "genmove black"]), "\r\n")[-1]
        assert re.fullmatch(MOVE, move)
        moves += [f"play black {move.lower()}", "play white pass"]


def test_kgs(gtp, tmp_path):
    (record := tmp_path / "walls.sgf").write_text(WALLS)
    burst(gtp, "list_commands / name / version / kgs-rules japanese / kgs-time_settings byoyomi 60 10 3")
    assert re.fullmatch(MOVE, burst(gtp, "boardsize 19 / komi 6.5 / clear_board / genmove b")[-1])
    burst(gtp, "play w pass / undo / kgs-game_over")

    burst(gtp, f"kgs-rules chinese / kgs-time_settings absolute 600 / loadsgf {record} / play b pass / play w pass")
    dead, _, move = burst(gtp, "final_status_list dead / time_left b 500 0 / kgs-genmove_cleanup b")

    assert dead == "A1" and re.fullmatch(VERTEX, move)


def test_cgos(gtp):
    assert {"time_left", "time_settings", "kata-genmove_analyze"} <= {*gtp.ok("list_commands").split("\n")}

    for colour in "bw":
        burst(gtp, "boardsize 9 / komi 7.0 / time_settings 300 0 0 / cgos-opponent_name Gnugo-3.7.10-a1")
        burst(gtp, f"cgos-opponent_rating 1800? / clear_board / time_left {colour} 299 0")

        *_, report, last = gtp.ok(f"kata-genmove_analyze {colour} ownership true").split("\n")

        assert re.fullmatch(report_of(KATA_BLOCK, 81), report) and re.fullmatch(f"play {MOVE}", last)
        assert not json.loads(gtp.ok("cgos-gameover B+Resign / kata-get-rules"))["friendlyPassOk"]


def test_ogatak(gtp):
    burst(gtp, "1 list_commands / 2 version / 3 boardsize 9 / 4 kata-set-rules Chinese")
    burst(gtp, "5 kata-set-param analysisWideRootNoise 0.04 / 6 komi 7.5 / 7 clear_board / 8 play b E5")

    report, reply = watch(gtp, "9 kata-analyze w 7.000000000000001 ownership true", "10 name")

    assert re.fullmatch(report_of(KATA_BLOCK, 81), report) and reply == "=10 goengine"
