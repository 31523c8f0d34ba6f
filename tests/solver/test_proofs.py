"""The proof search against its exhaustive twin."""

from collections import Counter

import pytest

from goengine import Game
from goengine.board.points import Colour
from goengine.solver.allowance import Allowance
from goengine.solver.prover import Enclosure, Prover, Unproved
from goengine.solver.reading import read_fate
from goengine.solver.solution import Fate
from tests.solver.exhaustive import DEFENDER, differences, random_region


def test_no_proof_differs_from_exhaustive_search():
    seen = Counter()
    for seed in range(45, 70):
        fates, wrong = differences(random_region(seed, 5 + seed % 2), seed, 10)
        seen.update(fates)

        assert wrong == [], seed
    assert set(seen) == set(Fate)


@pytest.mark.parametrize("settings", [{"size": 1 << 15}, {"threads": 3}], ids=str)
def test_neither_a_full_table_nor_threads_change_a_proof(settings, monkeypatch):
    monkeypatch.setattr("goengine.solver.prover._SLICE", 100)  # so that the threads start soon
    for seed in (53, 55, 113):
        fates, wrong = differences(random_region(seed, 6), seed, 3, **settings)

        assert fates and wrong == [], seed


def test_trying_life_first_changes_no_fate():
    seen = set()
    for seed in range(45, 70, 2):
        region = random_region(seed, 6)
        attacks = {fate: position for position, fate in region.fates().items() if position[2] != DEFENDER}
        for fate, position in attacks.items():
            seen.add(fate)

            assert read_fate(region.prover(), region.situation(*position), [], Allowance(), may_live=True) == fate
    assert seen >= {Fate.DEAD, Fate.SEKI, Fate.ALIVE}


def test_a_search_that_runs_out_claims_nothing_and_can_go_on():
    region = random_region(101, 6)
    position = region.start, None, DEFENDER
    prover = region.prover()

    with pytest.raises(Unproved):
        prover.fate(region.situation(*position), Allowance(nodes=0))

    assert prover.fate(region.situation(*position), Allowance(nodes=10**6)) == region.fates()[position]


@pytest.mark.parametrize("threats", [0, 3, 6])
def test_a_ko_is_no_clean_life_because_the_group_has_threats_of_its_own(threats):
    """The x stones join the X stones by a ko at the right. Each corridor threatens to join them too."""
    rows = [
        "XX" * threats + "XXXXO",
        "O." * threats + "OXXOO",
        "O." * threats + "OXo.O",
        "Ox" * threats + "OOxOO",
        "xx" * threats + "xxx.O",
        "OO" * threats + "OOOOO",
    ]
    game = Game((len(rows[0]), len(rows)))
    marks = dict(zip(map(game.point, game.vertices()), "".join(rows), strict=True))
    board = game.position().board
    for point, mark in marks.items():
        board.colour[point] = ".XO".index(mark.upper())
    sets = (frozenset(point for point in marks if marks[point] in wanted) for wanted in ("x", "xo.", "O", "X"))
    prover = Prover(board, Enclosure(Colour.BLACK, *sets), 1 << 22)

    assert prover.fate(prover.start(Colour.BLACK), Allowance(nodes=10**7)) == Fate.KO_FOR_DEFENDER
