import pytest

from goengine.errors import GoError
from goengine.timing.clock import Clock, TimeControl

CANADIAN = TimeControl(10, period=30, stones=3)
BYOYOMI = TimeControl(10, period=5, periods=3)


def after(control, *moves):
    clock = Clock(control)
    for seconds in moves:
        clock.spend(seconds)
    return clock


def state(clock):
    return clock.main, clock.period, clock.stones, clock.periods


def test_sudden_death_runs_down_and_stops_at_zero():
    assert after(TimeControl(10), 3, 4).main == 3
    assert after(TimeControl(10), 3, 40).main == 0


def test_the_increment_comes_after_the_move_and_stops_at_the_cap():
    assert after(TimeControl(10, increment=5), 2).main == 13
    assert after(TimeControl(10, increment=5, cap=14), 2, 1).main == 14


def test_the_move_that_outlasts_main_time_is_the_first_stone_of_a_canadian_period():
    assert state(after(CANADIAN, 8)) == (2, 30, 3, 1)
    assert state(after(CANADIAN, 8, 6)) == (0, 26, 2, 1)


def test_a_canadian_period_starts_again_when_its_stones_are_played():
    assert state(after(CANADIAN, 11, 1, 1)) == (0, 30, 3, 1)


def test_a_byoyomi_period_is_lost_only_by_running_out():
    assert state(after(BYOYOMI, 14, 4, 4)) == (0, 5, 1, 3)
    assert state(after(BYOYOMI, 10, 6)) == (0, 5, 1, 2)
    assert state(after(BYOYOMI, 1000)) == (0, 5, 1, 1)


@pytest.mark.parametrize(
    ("control", "seconds", "count", "expected"),
    [
        (CANADIAN, 7, 0, (7, 30, 3, 1)),
        (CANADIAN, 12, 2, (0, 12, 2, 1)),
        (CANADIAN, 0, 0, (0, 30, 3, 1)),
        (BYOYOMI, 5, 2, (0, 5, 1, 2)),
        (TimeControl(0, period=10), 4, 0, (0, 4, 1, 1)),
        (TimeControl(60), -2, 0, (0, 0, 1, 1)),
    ],
)
def test_the_referee_overrules_the_count(control, seconds, count, expected):
    clock = after(control, 11)

    clock.correct(seconds, count)

    assert state(clock) == expected


@pytest.mark.parametrize("fields", [{"main": -1}, {"main": float("nan")}, {"main": 1, "stones": 0}])
def test_an_impossible_control_is_refused(fields):
    with pytest.raises(GoError):
        TimeControl(**fields)
