import re

import pytest

from goengine.timing.timekeeper import DEFAULT_SECONDS
from tests.protocols.controller import WALLS, InThread, Recorder


@pytest.fixture
def recorder():
    return Recorder()


def test_play_goes_on_after_two_passes(gtp, sgf):
    gtp.ok(f"loadsgf {sgf(WALLS)} / play b pass / play w pass / play b A2")

    gtp.ok("undo / undo / undo" if gtp.ok("genmove w") == "resign" else "undo / undo / undo / undo")

    assert gtp.send("undo") == "? cannot undo"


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


def test_reg_genmove_does_not_play(gtp):
    assert re.fullmatch("[A-J][1-9]", gtp.ok("boardsize 9 / reg_genmove w"))
    assert gtp.stones() == ("", "")
