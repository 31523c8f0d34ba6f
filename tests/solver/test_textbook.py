import pytest

from goengine import Engine
from goengine.board.points import Colour
from goengine.solver.allowance import Allowance
from goengine.solver.enclosures import Survey
from goengine.solver.prover import Prover
from goengine.solver.solution import Variation
from tests.solver.textbook import CORNERS, EYE_SPACES, shape


def proved(diagram, symmetry, defender):
    """Return the status if the attacker moves first, and if the defender does."""
    game, stones = shape(diagram, symmetry, defender)
    board = game.position().board
    survey = Survey(board)
    prover = Prover(board, survey.enclose({*map(game.point, stones)}, survey.empty), 1 << 22)
    fates = (prover.fate(prover.start(mover), Allowance(10**6)) for mover in (defender.opponent, defender))
    return tuple(Variation(defender, (), fate, True).status for fate in fates)


@pytest.mark.parametrize("name", EYE_SPACES)
def test_an_eye_space_has_its_known_status_in_every_symmetry(name):
    diagram, statuses = EYE_SPACES[name]

    assert {proved(diagram, symmetry, Colour(1 + symmetry.bit_count() % 2)) for symmetry in range(8)} == {statuses}


@pytest.mark.parametrize(("symmetry", "name"), [(3, "first L+1 group"), (4, "second L+1 group"), (5, "J group")])
def test_a_corner_group_is_found_and_killed(symmetry, name):
    defender = Colour(1 + symmetry % 2)
    game, stones = shape(CORNERS[name][0], symmetry, defender)

    solution = Engine(threads=1, seed=1, memory=16).solve(game, defender.opponent, visits=2500)

    assert (solution.status, {*solution.target}) == ("dead", {*stones})
