from itertools import combinations_with_replacement, islice

import numpy as np
import pytest

from goengine import Game
from goengine.board.points import Colour
from goengine.network.move_features import levels_network
from goengine.training.defeats import DefeatExplorer, deepest_fall
from goengine.training.games import Games, Theme
from goengine.training.labelling import encode_order
from tests.training.support import TEACHER


def test_the_deepest_fall_is_the_largest_from_any_lead_to_a_later_one():
    for leads in np.random.default_rng(0).normal(size=(200, 7)):
        first, last = deepest_fall(leads)

        assert first <= last
        assert leads[first] - leads[last] == max(a - b for a, b in combinations_with_replacement(leads, 2))


@pytest.mark.parametrize("side", Colour)
def test_a_student_is_shown_the_moves_over_which_its_own_lead_falls(side):
    """The student judges by the levels' network, but is made to play at random against it."""
    explorer = DefeatExplorer(levels_network(), levels_network(), 9, np.random.default_rng(0))
    judge = DefeatExplorer(levels_network(), TEACHER, 9, np.random.default_rng(0))
    explorer._student = judge._opponent
    explorer._predict = judge._predict

    examples = explorer._defeat(Game(9, komi=40).position(side))

    leads = [judge._predict(each).lead * (1 if each.position.to_move == side else -1) for each in examples]
    assert len({int(each.position.turn) for each in examples}) == 10
    assert leads[0] > leads[-1] + 20
    assert abs(examples[0].position.komi) < 15


def test_a_line_in_which_the_lead_holds_gives_nothing(monkeypatch):
    monkeypatch.setattr("goengine.training.defeats._MOVES", 2)
    explorer = DefeatExplorer(levels_network(), levels_network(), 19, np.random.default_rng(0))

    assert explorer._defeat(Game(19).position()) == []
    assert len([*islice(explorer.examples([b"(;SZ[19];B[pd])"]), 3)]) == 3


def test_the_usual_mix_has_defeats_on_the_full_board_and_named_sizes_have_none(tmp_path):
    path = tmp_path / "games.sgfs"
    path.write_text("\n".join(f"(;SZ[19];B[{x}{y}])" for x in "abcdefghij" for y in "abcdefghij"))

    def defeat_orders(*sizes, **options):
        games = Games([path], 1000, sizes, 0, **options)
        return [order for number in range(100) if (order := games.order(number, 361 * 3)).theme is Theme.DEFEATS]

    orders = defeat_orders()
    assert 4 <= len(orders) <= 6
    assert not defeat_orders(19) and not defeat_orders(all_sizes=False)
    student = levels_network()
    assert encode_order(student, student.inputs, student.inputs, orders[0])[1]["planes"].shape == (3, 19, 19)
