import math
import random

import pytest

from goengine.arena.statistics import Sprt, estimate_elo, expected_score, score_interval


def test_elo_follows_the_logistic_curve():
    assert estimate_elo(5, 10) == 0
    assert estimate_elo(10, 11) == pytest.approx(400)
    assert estimate_elo(0, 0) is None


@pytest.mark.parametrize("games", [1, 2, 10, 1000])
def test_a_sweep_is_finite_and_better_than_any_other_result(games):
    assert estimate_elo(games - 0.5, games) < estimate_elo(games, games) < math.inf
    assert estimate_elo(0, games) == pytest.approx(-estimate_elo(games, games))


def test_the_interval_is_wilsons():
    assert score_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert score_interval(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)
    assert score_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_the_ratio_is_walds_when_pairs_are_only_won_or_lost():
    better = expected_score(50)
    wald = 60 * math.log(better / 0.5) + 40 * math.log((1 - better) / 0.5)

    assert Sprt(0, 50).log_likelihood_ratio([40, 0, 0, 0, 60]) == pytest.approx(wald, abs=1e-3)


def test_a_few_pairs_decide_nothing():
    assert [Sprt(0, 50).decision(pairs) for pairs in ([0] * 5, [0, 0, 0, 0, 3], [0, 0, 3, 0, 0])] == [None] * 3


@pytest.mark.parametrize(("elo", "truth"), [(0, "H0"), (150, "H1")])
def test_simulated_matches_are_seldom_decided_wrongly(elo, truth):
    rng = random.Random(1)
    test = Sprt(0, 150)
    decisions = []
    for _ in range(100):
        pairs = [0] * 5
        while not (decision := test.decision(pairs)):
            pairs[2 * sum(rng.random() < expected_score(elo) for _ in range(2))] += 1
        decisions.append(decision)

    assert decisions.count(truth) >= 90
