"""Faults with time that users of other engines have met. GTP sets the clocks, and the time is simulated."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import goengine.protocols.gtp.server  # noqa: F401 - It registers the commands.
from goengine.board.points import Colour
from goengine.protocols.gtp.registry import COMMANDS, call
from goengine.timing.budget import LEAST_SECONDS
from goengine.timing.timekeeper import DEFAULT_LAG, DEFAULT_SECONDS, Timekeeper
from tests.timing.support import usual

BLACK, WHITE = Colour


def told(lines, keeper=None, startup=None):
    keeper = keeper or Timekeeper()
    startup = startup or Mock()
    for name, *words in map(str.split, lines.split("/")):
        call(COMMANDS[name], SimpleNamespace(timekeeper=keeper, startup=startup), words)
    return keeper


def limits(keeper, colour=BLACK, waited=0.0):
    return keeper.limits(colour, 361, 0, 0.0, waited)


def slowest_move(keeper, colour=BLACK, stones=0):
    """Think as long as is allowed on 9x9, and return what the referee would charge."""
    seconds = keeper.limits(colour, 81, stones, 0.0, 0.0).seconds
    keeper.spend(colour, seconds)
    return seconds + DEFAULT_LAG


def test_1_byoyomi_periods_are_not_taken_for_stones():
    move = limits(told("kgs-time_settings byoyomi 0 10 5 / time_left b 10 5"))

    assert 9 < usual(move) < move.deadline < 10


@pytest.mark.parametrize("lag", [0.1, 0.4])
def test_2_the_lag_is_left_on_the_clock(lag):
    keeper = told("time_settings 0 1 1 / time_left b 1 1", Timekeeper(lag))

    assert limits(keeper).deadline == pytest.approx(1 - lag)
    assert limits(keeper, waited=0.3).seconds < 0.7 - lag


@pytest.mark.parametrize("line", ["time_settings 0 1 1", "time_settings 9 0 0", "kata-time_settings fischer 1 1"])
def test_2_the_imports_are_over_before_a_clock_can_start(line):
    told(line, startup=(startup := Mock()))

    assert [name for name, *_ in startup.method_calls] == ["wait_for_board"]


def test_2_with_nothing_on_the_clock_it_moves_at_once():
    assert limits(told("time_settings 0 1 1 / time_left b 0 1"))[:3] == (None, LEAST_SECONDS, LEAST_SECONDS)


def test_3_it_does_not_depend_on_time_left():
    sudden = told("time_settings 20 0 0")
    canadian = told("time_settings 0 10 5")

    assert 10 < sum(slowest_move(sudden, stones=min(2 * move, 65)) for move in range(45)) < 20
    for _ in range(8):
        assert 8 < sum(slowest_move(canadian) for _ in range(5)) < 10


@pytest.mark.parametrize(
    "lines", ["kgs-time_settings canadian 590 10 1 / time_left b 590 0", "kata-time_settings fischer 600 10"]
)
def test_4_a_large_bank_is_not_spent_on_one_move(lines):
    assert 10 < usual(limits(told(lines))) < 20


def test_4_the_increment_cannot_pay_for_this_move():
    assert 1 < limits(told("kata-time_settings fischer 600 10 / time_left b 2 0")).deadline < 1.9


def test_5_new_settings_replace_the_old_clock():
    keeper = told("time_settings 0 1 1")
    slowest_move(keeper)

    assert usual(limits(told("time_settings 0 5 1 / time_left w 5 1", keeper), WHITE)) > 4


def test_5_repeated_settings_do_not_refill_the_clock_but_a_new_game_does():
    keeper = told("time_settings 300 0 0")
    fresh = limits(keeper)
    keeper.spend(BLACK, 200)

    assert usual(limits(told("time_settings 300 0 0", keeper))) < usual(fresh) / 2

    keeper.new_game()
    assert limits(keeper) == fresh


def test_6_each_colour_has_its_own_clock():
    overtime = told("time_settings 0 2 1")
    sudden = told("time_settings 300 0 0")
    fresh = limits(sudden)
    sudden.spend(BLACK, 290)

    assert all(1.8 < slowest_move(overtime, colour) < 2 for colour in (BLACK, WHITE, BLACK))
    assert usual(limits(sudden, BLACK)) < usual(fresh) / 10
    assert limits(sudden, WHITE) == fresh


def test_7_without_a_clock_it_takes_a_few_seconds():
    assert limits(Timekeeper()).seconds == limits(told("time_settings 0 1 0")).seconds == DEFAULT_SECONDS < 10
