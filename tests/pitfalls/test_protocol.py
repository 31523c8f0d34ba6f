"""Faults of protocol and process that users of other engines have met."""

import re
import sys
import threading
import time
from itertools import permutations
from pathlib import Path

import pytest

from goengine.timing.timekeeper import DEFAULT_SECONDS
from tests.protocols.controller import QUICK, READY, InProcess, InThread, Recorder, blocks, cold

A_MOVE = "[A-J][1-9]"


@pytest.fixture
def gtp():
    with InThread() as controller:
        yield controller


def test_8_the_handshake_does_not_wait_for_the_start_and_the_first_move_keeps_its_time():
    recorder = Recorder(may_load=threading.Event())
    with InThread(visits=None, wrap=recorder) as gtp:
        gtp.ok("name / version / list_commands / gogui-analyze_commands / gogui-title / time_settings 0 1 0")
        gtp.write("genmove b\n")
        recorder.may_load.set()

        assert gtp.response().startswith("= ")
    assert (recorder.calls[0]["seconds"], recorder.calls[0]["deadline"]) == (DEFAULT_SECONDS, None)


def test_8_being_killed_while_compiling_does_not_spoil_the_next_start(tmp_path):
    with InProcess(*QUICK, **cold(tmp_path)) as killed:
        killed.write("genmove b\n")
        while not any(tmp_path.glob("cache/kernels/[!.]*")):
            assert killed.process.poll() is None
            time.sleep(0.01)

    with InProcess(*QUICK, **cold(tmp_path)) as gtp:
        assert re.fullmatch(A_MOVE, gtp.ok("boardsize 9 / time_settings 0 1 1 / play b E5 / genmove w"))
        gtp.ok("quit")
        assert gtp.outcome() == (0, READY)


BAD_COMMANDS = {
    "syntax error": [
        *("genmove", "play b", "play b I3", "play x C3", "play b resign", "boardsize 9.0", "komi nan", "komi 1_0"),
        *("time_settings -1 0 0", "kata-time_settings fischer 1", "final_status_list asleep", "set_position b"),
        *("kata-analyze b 10 ownership", "lz-analyze ownership true", "kata-analyze -5", "kata-raw-nn 8"),
        *("gg-undo -1", "gogui-play_sequence w C3 b", "goengine-draw ladder", "goengine-param maxVisits"),
        *("lz-setoption name Visits", "kata-set-param ponderingEnabled 2", "kata-set-param maxTime soon"),
    ],
    "illegal move": ["play b Q16", "play w E5", "gogui-play_sequence w C3 b C3"],
    "cannot undo": ["gg-undo 2"],
    "unacceptable size": ["boardsize 99", "boardsize 1", "boardsize -9", "rectangular_boardsize 9 26"],
    "board not empty": ["fixed_handicap 2", "place_free_handicap 2", "set_free_handicap C3 G7", "gogui-setup w C3"],
    "the player can only be set before": ["gogui-setup_player b"],
    "cannot load file": ["loadsgf absent.sgf", "loadsgf ."],
    "komi must be between": ["komi 1e9"],
    "unknown rules": ["kata-set-rules go", "kgs-rules go"],
    "unknown kind of clock": ["kgs-time_settings hourglass 5"],
    "unknown parameter": ["kata-get-param x", "kata-set-param x 1"],
    "unknown option": ["lz-setoption name Colour value 1"],
    "nothing to draw": ["goengine-draw eyes"],
    "maxVisits must be": ["kata-set-param maxVisits 1.5", "lz-setoption name Visits value -1"],
    "threads must be": ["kata-set-param numSearchThreads 0", "kata-set-param numSearchThreads 1e6"],
    "the lag must be": ["lz-setoption name Lagbuffer value -1"],
    "a vertex is given twice": ["set_position b A1 w a1"],
    "the set-up leaves A1 without": ["set_position b A1 w A2 w B1"],
    "T19 is off the 9x9 board": ["kata-genmove_analyze b avoid b T19 1", "goengine-ladder T19"],
}


def test_26_a_bad_command_gets_one_refusal_and_changes_nothing(gtp):
    def state():
        return [gtp.ok(command) for command in ("showboard", "kata-get-rules", "goengine-param")]

    gtp.ok("boardsize 9 / play b E5")
    before = state()

    for message, commands in BAD_COMMANDS.items():
        for command in commands:
            assert gtp.send(command).startswith(f"? {message}"), command
            assert state() == before, command
    assert re.fullmatch(A_MOVE, gtp.ok("genmove b"))


def test_27_the_colour_named_moves_whoever_moved_last(gtp):
    move = gtp.ok("boardsize 9 / play b D4 / genmove b")
    assert {*gtp.ok("list_stones b").split()} == {"D4", move}

    gtp.ok("clear_board / komi 60")
    assert int(blocks(gtp.analyse("lz-analyze w 1", visits=2000))[0]["winrate"]) > 7000

    for order in permutations(["play b C3", "play b C4", "play w D4"]):
        gtp.ok(" / ".join(["clear_board", *order]))
        assert gtp.stones() == ("C4 C3", "D4")


def test_28_undo_restores_stones_prisoners_and_the_turn(gtp):
    before = gtp.ok("boardsize 5 / play b A2 / play w A1 / showboard")

    assert "Black 1" in gtp.ok("play b B1 / play w PASS / showboard")
    assert gtp.ok("undo / undo / showboard") == before
    gtp.ok("undo / undo")
    assert gtp.send("undo") == "? cannot undo"


@pytest.mark.parametrize("in_one_write", [True, False])
def test_29_restarting_an_analysis_gives_whole_responses_in_order(gtp, in_one_write):
    commands = ["1 lz-analyze b 10\n", "2 name\n", "3 lz-analyze b 10\n", "4 name\n", "5 genmove b\n"]
    gtp.ok("boardsize 9")

    if in_one_write:
        gtp.write("".join(commands))
        firsts = [gtp.response().split("\n")[0] for _ in commands]
    else:
        firsts = []
        for analysis, interruption in (commands[:2], commands[2:4]):
            gtp.write(analysis)
            firsts.append(gtp.line().strip())
            assert gtp.line().startswith("info ")
            gtp.write(interruption)
            gtp.response()
            firsts.append(gtp.response())
        firsts.append(gtp.send(commands[4].strip()))

    assert firsts[:4] == ["=1", "=2 goengine", "=3", "=4 goengine"]
    assert re.fullmatch(f"=5 {A_MOVE}", firsts[4])


def test_30_a_gui_gets_a_bare_response_over_open_pipes_from_any_folder(tmp_path):
    folder = tmp_path / "a folder"
    folder.mkdir()
    with InProcess(cwd=folder, **cold(folder)) as gtp:
        gtp.write("1 name\r\n")

        assert (gtp.line(), gtp.line()) == ("=1 goengine\n", "\n")


def test_31_nothing_stalls_when_nobody_reads_stderr():
    with InProcess(*QUICK, "--no-resign") as gtp:
        gtp.ok("boardsize 9 / komi 80")
        assert "resign" not in [gtp.ok(f"genmove {colour}") for colour in "bw" * 100]
        gtp.ok("quit")

        assert gtp.outcome() == (0, READY)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the memory in use from /proc")
def test_32_a_long_analysis_stays_in_its_memory_and_ends_with_the_input():
    def megabytes_at(visits):
        while int(gtp.line().split("rootInfo visits ")[1].split()[0]) < visits:
            pass
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{gtp.process.pid}/status").read_text())[1]) / 1024

    with InProcess("--preset", "uct", "--threads", "1", "--memory", "1") as gtp:
        gtp.ok("boardsize 5")
        gtp.write("kata-analyze 5 rootInfo true\n")
        assert gtp.line() == "=\n"

        # A megabyte is full long before the first count. Unbounded, the tree would grow by tens of them.
        when_full = megabytes_at(50_000)
        assert megabytes_at(400_000) < when_full + 4

        gtp.write("name\nlz-analyze 100\n")
        gtp.response()
        assert gtp.response() == "= goengine"
        gtp.commands.close()
        assert gtp.outcome() == (0, READY)


def test_33_one_session_plays_on_every_size_and_keeps_its_board_when_a_size_is_refused(gtp):
    for size in ("9", "19", "13", "25 3"):
        assert gtp.ok(f"boardsize {size} / komi 0 / genmove b") == gtp.ok("list_stones b")
    before = gtp.ok("showboard")

    assert gtp.send("boardsize 26") == "? unacceptable size"
    assert gtp.ok("showboard") == before
