"""Whole games against a referee's clock, which is written apart from ours and loses the game when it runs out."""

import random
from functools import partial

import pytest

from goengine.board.points import Colour
from goengine.timing.clock import TimeControl
from goengine.timing.timekeeper import DEFAULT_LAG, Timekeeper
from tests.timing.support import usual

CONTROLS = {
    "absolute": TimeControl(20),
    "canadian": TimeControl(7, period=10, stones=5),
    "canadian-only": TimeControl(0, period=10, stones=5),
    "canadian-long": TimeControl(60, period=30, stones=25),
    "byoyomi": TimeControl(10, period=1, periods=3),
    "one-second": TimeControl(0, period=1),
    "fischer": TimeControl(10, increment=1),
    "fischer-tight": TimeControl(2, increment=0.2),
    "fischer-capped": TimeControl(5, increment=5, cap=5, per_move=3),
}


class Referee:
    def __init__(self, control):
        self.control = control
        self.main = control.main
        self.period = control.period
        self.stones = control.stones

    def charge(self, seconds):
        assert seconds <= self.control.per_move
        self.main -= seconds
        if self.main < 0:
            self.main, self.period, self.stones = 0, self.period + self.main, self.stones - 1
            assert self.period >= -1e-9, "the game, or a byo-yomi period, was lost on time"
            if not self.stones:
                self.period = self.control.period
                self.stones = self.control.stones
        self.main = min(self.main + self.control.increment, self.control.cap)

    def report(self):
        """Clients round down."""
        if self.main or not self.control.period:
            return int(self.main), 0
        return int(self.period), max(self.stones, self.control.periods)


def play(control, area, moves, reports, lag, effort=lambda: 1.0):
    """Play one side of a game, and return how long each move was searched. `effort` scales the usual time."""
    keeper = Timekeeper()
    referee = Referee(control)
    spent = []
    keeper.set_control(control)
    for move in range(moves):
        if reports:
            keeper.correct(Colour.BLACK, *referee.report())
        stones = min(int(1.8 * move), int(0.8 * area))
        limits = keeper.limits(Colour.BLACK, area, stones, 0.0, 0.0)
        assert 0 < limits.seconds <= limits.deadline
        spent.append(min(usual(limits, stones / area) * effort(), limits.seconds))
        keeper.spend(Colour.BLACK, spent[-1])
        referee.charge(spent[-1] + lag())
    return spent


@pytest.mark.parametrize("reports", [True, False])
@pytest.mark.parametrize("name", CONTROLS)
def test_a_long_game_is_never_lost_on_time(name, reports):
    assert len(play(CONTROLS[name], 81, 70, reports, lambda: DEFAULT_LAG * 0.99)) == 70
    assert len(play(CONTROLS[name], 81, 60, reports, lambda: DEFAULT_LAG * 0.99, lambda: 99)) == 60
    for seed in range(30):
        rng = random.Random(seed)
        lag = partial(rng.uniform, 0, DEFAULT_LAG)
        effort = partial(rng.choice, [0.0, 1.0, 99.0])
        assert len(play(CONTROLS[name], 81, 90, reports, lag, effort)) == 90


@pytest.mark.parametrize("reports", [True, False])
def test_sudden_death_on_19x19_outlasts_500_moves(reports):
    assert sum(play(TimeControl(300), 361, 250, reports, lambda: DEFAULT_LAG)) < 300


def test_a_game_of_normal_length_uses_most_of_its_time_and_most_in_the_middle():
    spent = play(TimeControl(600), 361, 125, False, lambda: 0.0, lambda: 0.6)  # Most searches stop early.

    assert sum(spent) > 0.7 * 600
    assert 30 < spent.index(max(spent)) < 80


@pytest.mark.parametrize(("seconds", "area", "moves", "most_left"), [(8, 81, 33, 0.3), (60, 361, 135, 0.15)])
def test_sudden_death_is_spent_once_the_reports_show_that_there_is_little_lag(seconds, area, moves, most_left):
    spent = play(TimeControl(seconds), area, moves, True, lambda: 0.002, lambda: 0.6)

    assert 0 < 1 - sum(spent) / seconds < most_left
    assert len(play(TimeControl(seconds), area, 3 * moves, True, lambda: 0.002, lambda: 99)) == 3 * moves


def test_an_engine_that_is_never_ready_still_lasts_a_game():
    keeper = Timekeeper()
    referee = Referee(TimeControl(20))
    keeper.set_control(TimeControl(20))
    for move in range(40):
        deadline = keeper.limits(Colour.BLACK, 81, min(2 * move, 65), 0.0, 0.0).deadline
        keeper.spend(Colour.BLACK, deadline)
        referee.charge(deadline + DEFAULT_LAG / 2)

    assert referee.main > 0
