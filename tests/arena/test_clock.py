import pytest

from goengine.arena.clock import Clock, TimeControl
from goengine.errors import GoError


@pytest.mark.parametrize("text", ["", "0", "-5", "1.5", "60+10", "60+0/1", "60+10/0", "9" * 5000])
def test_a_bad_time_control_is_refused(text):
    with pytest.raises(GoError, match="not a time control"):
        TimeControl.parse(text)


def test_sudden_death_only_runs_down():
    clock = Clock(TimeControl.parse("10"))
    clock.spend(4)

    assert (clock.seconds, clock.stones, clock.available) == (6, 0, 6)


def test_a_move_spills_from_main_time_into_a_period_which_its_last_stone_renews():
    clock, states = Clock(TimeControl.parse("10+30/2")), []
    for seconds in (4, 11, 20, 1):
        clock.spend(seconds)
        states.append((clock.seconds, clock.stones, clock.available))

    assert states == [(6, 0, 36), (25, 1, 25), (30, 2, 30), (29, 1, 29)]
