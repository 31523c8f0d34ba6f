import re
import threading

import pytest

from goengine.timing.timekeeper import DEFAULT_SECONDS
from tests.protocols.controller import PATIENCE, WALLS, InThread


class Recorder:
    """Notes the limits of each move, and then has the real engine make it with few visits."""

    def __init__(self):
        self.calls, self.may_load = [], threading.Event()

    def __call__(self, new_engine):
        def make():
            self.may_load.wait(PATIENCE)
            engine = new_engine()
            choose_move = engine.choose_move
            engine.choose_move = lambda game, colour, **limits: (
                self.calls.append(limits) or choose_move(game, colour, visits=5)
            )
            return engine

        return make


@pytest.fixture
def recorder():
    recorder = Recorder()
    recorder.may_load.set()
    return recorder


def test_genmove_plays_for_the_colour_named_and_reg_genmove_does_not_play(gtp):
    move = gtp.ok("boardsize 9 / play b D4 / genmove b")
    assert {*gtp.ok("list_stones b").split()} == {"D4", move}

    assert re.fullmatch("[A-J][1-9]", gtp.ok("reg_genmove w"))
    assert gtp.ok("list_stones w") == ""


def test_one_session_plays_on_every_size(gtp):
    for size in ("9", "19", "13", "25 3"):
        assert gtp.ok(f"boardsize {size} / komi 0 / genmove b") == gtp.ok("list_stones b")


def test_a_lost_ladder_is_not_run(gtp_with_network):
    assert gtp_with_network.ok("play b C16 / play b D17 / play b E16 / play b C15 / play w D16 / genmove w") != "D15"


def test_play_goes_on_after_two_passes(gtp, sgf):
    gtp.ok(f"loadsgf {sgf(WALLS)} / play b pass / play w pass / play b A2")

    gtp.ok("undo / undo / undo" if gtp.ok("genmove w") == "resign" else "undo / undo / undo / undo")

    assert gtp.send("undo") == "? cannot undo"


def test_the_handshake_and_the_clock_do_not_wait_for_the_engine():
    recorder = Recorder()
    with InThread(wrap=recorder) as gtp:
        assert gtp.ok("name / version / list_commands / time_settings 9 0 0 / known_command play") == "true"
        recorder.may_load.set()


@pytest.mark.parametrize(
    ("commands", "least", "most"),
    [
        ("time_settings 1000 0 0", 10, 200),
        ("kgs-time_settings absolute 1000 / time_left b 100 0", 1, 20),
        ("time_settings 0 100 5", 19, 20),
        ("kgs-time_settings canadian 0 100 5 / time_left b 60 2", 29, 30),
        ("kgs-time_settings byoyomi 0 30 5 / time_left b 30 5", 29, 30),
        ("kgs-time_settings byoyomi 60 30 5 / time_left b 0 0", 29, 30),
        ("kata-time_settings fischer 600 10 / time_left b 2.5 0", 1, 2.5),
        ("kata-time_settings fischer-capped 600 30 -1 20", 19, 20),
        ("time_settings 0 1 1 / time_settings 0 50 1 / boardsize 5 / clear_board", 49, 50),
    ],
)
def test_each_kind_of_clock_sets_a_deadline_from_when_the_command_was_read(recorder, commands, least, most):
    with InThread(visits=None, wrap=recorder) as gtp:
        gtp.ok(f"boardsize 9 / {commands} / genmove b")

        assert least < recorder.calls[0]["deadline"] - gtp.session.line.read_at < most


@pytest.mark.parametrize("removal", ["time_settings 0 1 0", "kgs-time_settings none"])
def test_without_a_clock_a_move_takes_the_default_time(recorder, removal):
    with InThread(visits=None, wrap=recorder) as gtp:
        gtp.ok(f"boardsize 9 / time_settings 5 0 0 / {removal} / genmove b")

    assert (recorder.calls[0]["seconds"], recorder.calls[0]["deadline"]) == (DEFAULT_SECONDS, None)


def test_moves_sent_together_each_get_their_own_time(recorder):
    with InThread(visits=None, wrap=recorder) as gtp:
        gtp.ok("boardsize 9 / time_settings 0 50 1")
        gtp.write("genmove b\ngenmove w\ngenmove b\n")
        assert [gtp.response()[0] for _ in range(3)] == ["="] * 3

    first, second, third = (call["deadline"] for call in recorder.calls)
    assert first < second < third


def test_genmove_analyze_is_charged_and_limited_as_genmove_is(recorder):
    with InThread(visits=None, wrap=recorder) as gtp:
        gtp.ok("boardsize 9 / time_settings 0 100 2 / kata-genmove_analyze b")

    assert 40 < recorder.calls[0]["seconds"] < 50
    assert gtp.session.timekeeper._clocks[1].stones == 1


def test_an_interrupt_ends_a_move_with_its_normal_response_and_spares_the_next():
    with InThread(visits=2**31 - 1) as gtp:
        gtp.write("boardsize 9\ngenmove b\n# interrupt\n")
        assert gtp.response() == "= "
        assert re.fullmatch("= [A-J][1-9]", gtp.response())

        report = gtp.ok("kata-set-param maxVisits 300 / kata-genmove_analyze w rootInfo true")
        assert int(report.split("rootInfo visits ")[1].split()[0]) >= 300


def test_parameters_are_read_and_changed(gtp):
    assert gtp.ok("kata-set-param maxTime 2.5 / kata-get-param maxTime") == "2.5"
    assert gtp.ok("kata-set-param numSearchThreads 2 / kata-get-param numSearchThreads") == "2"
    assert gtp.ok("kata-set-param analysisWideRootNoise 0.04 / kata-get-param analysisWideRootNoise") == "0.0"
    for name in gtp.ok("kata-list-params").split():
        value = gtp.ok(f"kata-get-param {name}")
        assert gtp.ok(f"kata-set-param {name} {value} / kata-get-param {name}") == value
    assert gtp.ok("kata-get-param numSearchThreads") == "2"
    assert gtp.ok("clear_cache / boardsize 9 / genmove b") == gtp.ok("list_stones b")
