import queue
import re
import threading

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.protocols.gtp import drawings
from goengine.protocols.gtp.screen import FrameWriter
from goengine.search.analysis import Analysis, Candidate, RawEvaluation
from tests.protocols.controller import LADDER, PATIENCE, InThread

BEST = Candidate("A1", 80, 0.75, 1.5, 9.0, 0.2, 0.5, ("A1", "B2", "pass"), (80, 30, 1))
WORSE = Candidate("B2", 20, 0.4, -2.0, 9.0, 0.1, 0.3, ("B2",), (20,))
FOR_WHITE = Analysis(Colour.WHITE, 101, 0.7, 1.5, 9.0, (BEST, WORSE), (1.0, -0.5, 0.0, 0.25))
SUMMARY = "TEXT Black 30%, W+1.5, 101 visits"
ENDLESS = 2**31 - 1


def test_a_live_frame_is_from_blacks_view_and_ends_with_an_empty_line():
    assert drawings.live(FOR_WHITE, Game(2).vertices()).split("\n") == [
        *("gogui-gfx:", "INFLUENCE A2 -1.00 B2 0.50 A1 0.00 B1 -0.25", "VAR w A1 b B2 w pass", SUMMARY, "", "")
    ]


def test_candidates_are_shaded_by_visits_and_labelled_with_the_movers_win_rate():
    assert drawings.candidates(FOR_WHITE).split("\n") == [
        *("COLOR #3296ff A1", "COLOR #89c3ff B2", "LABEL A1 75% B2 40%"),
        f"{SUMMARY}; labels are White's win rate, and deeper blue is more visits",
    ]


def test_the_policy_leaves_out_unlikely_moves():
    policy = {"A2": 0.749, "A1": 0.001, "pass": 0.25}

    assert drawings.policy(RawEvaluation(Colour.BLACK, 1, 0, 0, 0, 0, 0, policy, ())).split("\n") == [
        *("COLOR #3296ff A2", "LABEL A2 75", "TEXT Black's policy in per cent; pass 25")
    ]


def test_every_entry_of_the_menu_runs_and_draws_in_goguis_words(gtp_with_network):
    gtp = gtp_with_network
    before = gtp.ok("boardsize 7 / play b D4 / showboard")

    for entry in gtp.ok("gogui-analyze_commands").split("\n"):
        kind, _, command = entry.split("/")
        response = gtp.ok(command.replace("%p", "D4"))

        assert kind in ("gfx", "plist", "string", "param", "none")
        if kind == "gfx":
            words = {line.split()[0] for line in response.split("\n")}
            assert words <= {"COLOR", "LABEL", "INFLUENCE", "VAR", "TRIANGLE", "TEXT"}, entry
    assert gtp.ok("showboard") == before


def test_ladders_and_liberties_are_drawn(gtp):
    gtp.ok(LADDER)

    assert gtp.ok("goengine-draw ladders") == "TRIANGLE D16\nTEXT Chains that a ladder captures: 1"
    assert re.fullmatch("VAR w D15 b .*\nTEXT D16 is captured", gtp.ok("goengine-draw ladder d16"))
    assert gtp.ok("goengine-draw liberties") == "LABEL D17 3 C16 5 C15 5 D16 1 E16 3"


def test_a_position_is_set_up_played_on_and_taken_back(gtp):
    start = gtp.ok("boardsize 5 / gogui-setup B A2 W A1 B C3 / gogui-setup_player W / showboard")
    assert "White to move" in start

    gtp.ok("gogui-play_sequence W PASS B B1 W E5")
    assert gtp.stones() == ("C3 A2 B1", "E5")

    assert gtp.ok("gg-undo 0 / gg-undo 2 / gg-undo / showboard") == start
    assert gtp.send("gg-undo") == "? cannot undo"


def test_live_graphics_come_only_when_asked_for_and_an_interrupt_ends_a_drawing():
    frames = queue.Queue()
    with InThread(ENDLESS, write_frame=lambda frame: frames.put(frame) or len(frame)) as gtp:
        gtp.ok("boardsize 9 / kata-set-param maxTime 0.6 / genmove b")
        assert frames.empty()

        gtp.ok("kata-set-param maxTime 0 / goengine-param liveGraphics 1")
        for command, start in (("genmove w", "= "), ("goengine-draw variation", "= VAR ")):
            gtp.write(f"{command}\n")
            assert frames.get(timeout=PATIENCE).startswith(b"gogui-gfx:\nINFLUENCE A9 ")
            gtp.write("# interrupt\n")
            assert gtp.response().startswith(start)


def test_frames_are_dropped_while_nobody_reads_them():
    frames = queue.Queue()
    is_read = threading.Event()
    screen = FrameWriter(lambda frame: frames.put(frame) or (is_read.wait(PATIENCE) and len(frame)))

    for number in range(100):
        screen.show(f"frame {number}")

    assert frames.get(timeout=PATIENCE) == b"frame 0"
    is_read.set()
    assert frames.empty()
