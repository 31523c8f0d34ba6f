import pytest

from goengine.arena.clock import MatchTime, RefereeClock
from goengine.errors import GoError


@pytest.mark.parametrize("text", ["", "0", "-5", "1.", "60+0", "0+5", "60+10x0", "60+0/1", "60+10/0", "9" * 5000])
def test_a_bad_time_control_is_refused(text):
    with pytest.raises(GoError, match="not a time control"):
        MatchTime.parse(text)


def test_sudden_death_only_runs_down():
    clock = RefereeClock(MatchTime.parse("10"))
    clock.spend(4)

    assert (clock.seconds, clock.count, clock.available) == (6, 0, 6)


def test_a_move_spills_from_main_time_into_a_period_which_its_last_stone_renews():
    clock = RefereeClock(MatchTime.parse("10+30/2"))
    states = []
    for seconds in (4, 11, 20, 1):
        clock.spend(seconds)
        states.append((clock.seconds, clock.count, clock.available))

    assert states == [(6, 0, 36), (25, 1, 25), (30, 2, 30), (29, 1, 29)]


def test_byoyomi_loses_only_the_periods_that_run_out():
    clock = RefereeClock(MatchTime.parse("10+5x3"))
    states = []
    for seconds in (4, 10, 4.9, 6):
        clock.spend(seconds)
        states.append((clock.report, clock.available))

    assert states == [("6 0", 21), ("5 3", 15), ("5 3", 15), ("5 2", 10)]


def test_fischer_adds_its_increment_after_the_move():
    clock = RefereeClock(MatchTime.parse("10+0.25"))
    assert clock.available == 10

    clock.spend(4)

    assert clock.report == "6.25 0"


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("300", "time_settings 300 0 0"),
        ("0+30/5", "time_settings 0 30 5"),
        ("60+0.5x3", "kgs-time_settings byoyomi 60 0.5 3"),
        ("1000000+5", "kata-time_settings fischer 1000000 5"),
    ],
)
def test_each_kind_is_written_back_and_told_to_engines(text, command):
    control = MatchTime.parse(text)

    assert (str(control), control.command) == (text, command)
