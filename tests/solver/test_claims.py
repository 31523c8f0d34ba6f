"""The review says that an enclosed group dies only if the solver does not prove otherwise."""

import pytest

from goengine.board.points import Colour
from goengine.review.moves import Kind
from tests.review.test_reasons import reason
from tests.solver.textbook import EYE_SPACES, shape


@pytest.mark.parametrize(("defender", "kind"), [(Colour.BLACK, Kind.DIES), (Colour.WHITE, Kind.LIVES)])
@pytest.mark.parametrize(
    ("name", "better", "is_true"),
    [
        ("straight three", "E1", True),
        ("straight three", "D1", False),
        ("straight four", "E1", False),
        ("square four", "E1", False),
    ],
)
def test_a_search_that_is_sure_of_a_groups_fate_is_believed_only_if_it_is_right(name, better, is_true, defender, kind):
    game, stones = shape(EYE_SPACES[name][0], defender=defender)
    game.set_up(to_move="b")

    found = reason(game, "L11", better, {" ".join(stones): (-1, 1)})

    assert found.kind == kind if is_true else found.kind not in (kind, Kind.DANGER, Kind.ATTACK)
