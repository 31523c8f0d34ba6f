from dataclasses import replace

import pytest

from goengine.search.analysis import RootStandings
from goengine.search.settings import Settings
from goengine.timing.budget import Budget
from goengine.timing.manager import Expectation, TimeManager

BUDGET = Budget(share=1, income=0, limit=100, can_save=True)
PLAIN = Settings(time_boost=1, time_middle=0)
EVEN = replace(PLAIN, time_stretch=1, time_haste=0)
AS_EXPECTED = Expectation(winrate=0.5, visits=1000)


def thought(first=0.4, second=0.4, *, budget=BUDGET, settings=PLAIN, expected=AS_EXPECTED, overtaken=9e9, **changes):
    """Return how long a search of 1,000 visits a second goes on, if the top two moves get these shares of them."""
    manager = TimeManager(budget, 0.3, settings, expected)
    kept = changes.pop("kept", 100)
    for tick in range(1, 10_000):
        visits = kept + 10 * tick
        leader = "C3" if tick / 100 < overtaken else "D4"
        standings = RootStandings(visits, kept, 50, leader, int(first * visits), 0.3, int(second * visits), 0.5, False)
        if manager.is_enough(replace(standings, **changes), tick / 100):
            return tick / 100
    raise AssertionError("it never stopped")


def test_a_close_race_takes_the_usual_time():
    assert thought() == 1


def test_it_stops_once_the_leader_cannot_be_caught():
    assert thought(0.9, 0.05) < thought(0.6, 0.2) < thought(0.45, 0.4) < 1


def test_time_that_cannot_be_saved_is_given_up_only_when_the_move_is_certain():
    seconds = thought(0.9, 0.05, budget=Budget(0, 1, 1, can_save=False))

    assert seconds > thought(0.9, 0.05)
    assert 0.85 * (100 + 1000 * seconds) > 1000 * (1 - seconds) > 0


def test_one_sensible_move_is_played_at_once():
    assert thought(choices=1) == 0.01
    assert thought(0.99, 0, leader_prior=0.98) == 0.02


@pytest.mark.parametrize("doubt", [{"is_disputed": True}, {"overtaken": 0.9}, {"winrate": 0.4}, {"kept": 5}], ids=str)
def test_each_doubt_earns_more_time(doubt):
    assert 1.2 < thought(**doubt) <= 1.5


def test_doubts_add_up_to_the_stretch_and_never_pass_the_limit():
    doubts = {"is_disputed": True, "winrate": 0.4, "kept": 5}

    assert thought(**doubts) == PLAIN.time_stretch
    assert thought(budget=BUDGET._replace(limit=1.2), **doubts) == 1.2


def test_a_falling_evaluation_is_not_hurried_by_a_clear_leader():
    assert thought(0.99, 0, leader_prior=0.98, winrate=0.3) == 1.5


def test_the_first_move_is_no_surprise():
    assert thought(expected=None, kept=0) == 1


def test_the_middle_game_gets_the_most():
    opening, middle, ending = (TimeManager(BUDGET, cover, Settings()).usual for cover in (0, 0.3, 0.7))

    assert middle > 2 * max(opening, ending)


def test_the_settings_can_ask_for_an_even_split():
    assert thought(0.99, 0, settings=EVEN, leader_prior=0.99) == thought(settings=EVEN, is_disputed=True) == 1
