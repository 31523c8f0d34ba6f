import pytest

from goengine.board.points import Colour
from goengine.timing.budget import LEAST_SECONDS
from goengine.timing.clock import TimeControl
from goengine.timing.timekeeper import CEILING_SECONDS, DEFAULT_SECONDS, Limits, Timekeeper

BLACK, WHITE = Colour
DAY = 24 * 3600


def keeper_with(control, **settings):
    keeper = Timekeeper(**settings)
    keeper.set_control(control)
    return keeper


def limits(keeper, colour=BLACK, stones=0, waited=0.0):
    """Return the limits for a move on 19x19 that was asked for at time 0."""
    return keeper.limits(colour, 361, stones, 0.0, waited)


def test_byoyomi_periods_are_not_taken_for_stones():
    keeper = keeper_with(TimeControl(0, period=10, periods=5))
    keeper.correct(BLACK, 10, 5)

    assert 9 < limits(keeper).seconds < limits(keeper).deadline < 10


@pytest.mark.parametrize("lag", [0.1, 0.4])
def test_the_lag_is_left_on_the_clock(lag):
    keeper = keeper_with(TimeControl(0, period=1), lag=lag)

    assert limits(keeper).deadline == pytest.approx(1 - lag)


def test_with_nothing_on_the_clock_it_moves_at_once():
    keeper = keeper_with(TimeControl(0, period=1))
    keeper.correct(BLACK, 0, 1)

    assert limits(keeper) == Limits(None, LEAST_SECONDS, LEAST_SECONDS)


def test_time_spent_waiting_for_the_engine_is_not_spent_again():
    late = limits(keeper_with(TimeControl(0, period=1)), waited=0.6)

    assert late.deadline == pytest.approx(0.9)
    assert late.seconds == pytest.approx(0.3)


@pytest.mark.parametrize("control", [TimeControl(590, period=10), TimeControl(600, increment=10)])
def test_a_large_bank_is_not_spent_on_one_move(control):
    assert 10 < limits(keeper_with(control)).seconds < 20


def test_the_increment_cannot_pay_for_this_move():
    keeper = keeper_with(TimeControl(600, increment=10))
    keeper.correct(BLACK, 2, 0)

    assert 1 < limits(keeper).deadline < 1.9


def test_a_limit_on_each_move_is_kept():
    assert limits(keeper_with(TimeControl(6000, increment=30, per_move=5))).deadline == pytest.approx(4.9)


def test_new_settings_replace_the_old_clock():
    keeper = keeper_with(TimeControl(0, period=1))
    keeper.spend(WHITE, 0.8)

    keeper.set_control(TimeControl(0, period=5))

    assert limits(keeper, WHITE).seconds > 4


def test_repeated_settings_do_not_refill_the_clock_but_a_new_game_does():
    keeper = keeper_with(TimeControl(300))
    fresh = limits(keeper)
    keeper.spend(BLACK, 200)

    keeper.set_control(TimeControl(300))
    assert limits(keeper).seconds < fresh.seconds / 2

    keeper.new_game()
    assert limits(keeper) == fresh


def test_each_colour_has_its_own_clock():
    keeper = keeper_with(TimeControl(300))
    fresh = limits(keeper)

    keeper.spend(BLACK, 290)

    assert limits(keeper, BLACK).seconds < fresh.seconds / 10
    assert limits(keeper, WHITE) == fresh


def test_the_middle_game_gets_the_most():
    opening, middle = (limits(keeper_with(TimeControl(600)), stones=stones).seconds for stones in (0, 110))

    assert middle > 2 * opening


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
    assert limits(Timekeeper(**settings), waited=50) == (*expected, None)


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

    assert limits(keeper) == (None, DEFAULT_SECONDS, None)
