import pytest

from goengine.timing.lag import LagMeter


def measured(lags, main=100, left=100):
    """Return the lag planned for, of one second allowed, after moves with these lags. Reports are rounded down."""
    meter = LagMeter(main)
    meter.report(int(left))
    for lag in lags:
        meter.spend(0.37)
        left -= 0.37 + lag
        meter.report(int(left))
    return meter.lag(1.0)


def test_the_allowed_lag_stands_until_there_is_a_report_and_is_never_exceeded():
    assert measured([]) == measured([3] * 10) == 1


def test_a_small_lag_is_found_through_the_rounding_but_some_is_always_allowed():
    assert measured([0.2] * 30) == pytest.approx(0.4, abs=0.02)
    assert measured([0] * 30) == 0.1


def test_a_lag_that_grows_is_noticed():
    assert measured([0] * 20 + [0.8] * 20) > 0.7


def test_a_game_that_is_joined_late_is_not_charged_for_its_past_nor_flattered_by_rounding():
    assert 0.4 <= measured([0.2] * 30, left=60.99) < 0.5
