import pytest

from goengine.search.analysis import Candidate
from goengine.search.ranking import best_first, confidence_margin
from goengine.search.settings import Settings

SETTINGS = Settings(lcb_deviations=5, lcb_share=0.15, static_score=0.1, dynamic_score=0.3)


@pytest.mark.parametrize(
    ("visits", "variance", "margin"),
    [
        (1, 0, 4.950),  # 5 * sqrt(1.4^2 / 2)
        (4, 0.04, 0.662),  # 5 * sqrt((0.04 + 1.96 / 65) / 4)
        (100, 0.04, 0.100),  # five standard errors of 0.02
        (100, -1e-9, 0.001),  # Rounding can make a variance negative.
    ],
)
def test_the_confidence_margin(visits, variance, margin):
    assert confidence_margin(visits, variance, SETTINGS) == pytest.approx(margin, abs=5e-4)


@pytest.mark.parametrize(
    ("moves", "order"),
    [
        ({"A": (100, 0.1), "B": (50, 0.0), "C": (15, 0.2)}, "CAB"),
        ({"A": (100, 0.1), "B": (50, 0.0), "C": (14, 0.2)}, "ABC"),
        ({"A": (3, 0.1), "B": (1, 0.9)}, "AB"),
        ({"A": (1, 0.1), "B": (1, 0.2)}, "BA"),
    ],
)
def test_the_best_bound_leads_if_it_has_its_share_of_the_visits(moves, order):
    candidates = [
        Candidate(name, visits, 0.5, 0, 0, 0.1, 0, (name,), (visits,), utility=value, utility_lcb=value)
        for name, (visits, value) in moves.items()
    ]

    assert "".join(move.vertex for move in best_first(candidates, SETTINGS)) == order
