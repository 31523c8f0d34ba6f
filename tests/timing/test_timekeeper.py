import pytest

from goengine.board.points import Colour
from goengine.timing.clock import TimeControl
from goengine.timing.timekeeper import CEILING_SECONDS, DEFAULT_SECONDS, Timekeeper

BLACK, WHITE = Colour
DAY = 24 * 3600


def keeper_with(control, **settings):
    keeper = Timekeeper(**settings)
    keeper.set_control(control)
    return keeper


def limits(keeper, colour=BLACK, stones=0, waited=0.0):
    """Return the limits for a move on 19x19 that was asked for at time 0."""
    return keeper.limits(colour, 361, stones, 0.0, waited)


def test_time_spent_waiting_for_the_engine_is_not_spent_again():
    late = limits(keeper_with(TimeControl(0, period=1)), waited=0.6)

    assert late.deadline == pytest.approx(0.9)
    assert late.seconds == pytest.approx(0.3, abs=0.05)


def test_a_limit_on_each_move_is_kept():
    assert limits(keeper_with(TimeControl(6000, increment=30, per_move=5))).deadline == pytest.approx(4.9)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (None, DEFAULT_SECONDS)),
        ({"seconds": 30}, (None, 30)),
        ({"visits": 100}, (100, None)),
        ({"visits": 100, "seconds": 30}, (100, 30)),
    ],
)
def test_with_no_clock_the_users_limits_apply_and_there_is_no_deadline(settings, expected):
    assert limits(Timekeeper(**settings), waited=50) == (*expected, None, None)


def test_a_clock_caps_the_users_limits_and_they_cap_it():
    second = TimeControl(0, period=1)

    assert limits(keeper_with(second, seconds=30)).seconds < 1
    assert limits(keeper_with(second, seconds=0.2)).seconds == 0.2
    assert limits(keeper_with(second, visits=10**9))[:2] == (10**9, limits(keeper_with(second)).seconds)


def test_a_correspondence_clock_has_a_ceiling_that_the_user_may_raise():
    control = TimeControl(3 * DAY, increment=DAY)

    assert limits(keeper_with(control)).seconds == CEILING_SECONDS
    assert limits(keeper_with(control, seconds=900)).seconds == 900


@pytest.mark.parametrize("keeper", [Timekeeper(), keeper_with(TimeControl(0))])
def test_a_report_without_usable_settings_is_obeyed(keeper):
    assert limits(keeper).deadline is None

    keeper.correct(BLACK, 10, 5)
    keeper.correct(WHITE, 10, 0)

    assert 1.5 < limits(keeper, BLACK).deadline < 2
    assert limits(keeper, WHITE).deadline < 0.5


def test_a_report_is_ignored_once_the_clock_has_been_removed():
    keeper = keeper_with(TimeControl(5))
    keeper.set_control(None)

    keeper.correct(BLACK, 0, 0)

    assert limits(keeper) == (None, DEFAULT_SECONDS, None, None)
