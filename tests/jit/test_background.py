import threading

import pytest

from goengine.board import game as module
from goengine.jit.background import in_background, uncompiled, without_waiting
from goengine.jit.kernel import kernel
from tests.support import random_game


@pytest.mark.parametrize("rules", ["new-zealand", "chinese-kgs"])
def test_an_uncompiled_game_is_the_same_game(monkeypatch, rules):
    def positions():
        games = [game.copy() for game in random_game(3, 4, 80, rules=rules)]
        games[-1].set_up(empty=["A1", "B2"])
        return [game.position().tobytes() for game in games]

    compiled = positions()
    for name in ("advance", "legality_of", "set_stones"):
        monkeypatch.setattr(module, f"_{name}", uncompiled(getattr(module, name)))

    assert positions() == compiled


def test_a_kernel_is_compiled_by_its_caller_only_when_no_background_job_is_running():
    double = kernel(lambda number: 2 * number)
    release = threading.Event()
    job = in_background(release.wait)

    assert without_waiting(double)(4) == 8
    assert not double.units

    release.set()
    job.result()
    in_background(lambda: without_waiting(double)(4)).result()
    assert double.units


def test_a_background_job_hands_over_its_error():
    with pytest.raises(ZeroDivisionError):
        in_background(lambda: 1 / 0).result()
