"""What analysis may ask of the search beyond its move: ownership by move, and a wider root."""

import numpy as np
import pytest

from goengine.board.game import Game
from goengine.engine.engine import Engine
from tests.support import play_moves


def new_engine(**settings):
    return Engine(threads=1, seed=0, memory=16, settings=settings)


def test_details_are_the_mean_and_spread_of_the_leaves():
    """The twin: one visit at a time, each leaf's ownership is what it added to the plain mean."""
    engine = new_engine()
    game = play_moves(Game(5, 0.5), "b C3")
    leaves = {}
    total = 0
    visits = {}
    for count in range(1, 40):
        analysis = engine.analyze(game, visits=count, details=True)
        grown = next((move.vertex for move in analysis.candidates if move.visits > visits.get(move.vertex, 0)), "root")
        visits = {move.vertex: move.visits for move in analysis.candidates}
        leaves.setdefault(grown, []).append(count * np.array(analysis.ownership) - total)
        total = count * np.array(analysis.ownership)

    pairs = [(move.details, leaves[move.vertex]) for move in analysis.candidates]
    assert len(pairs) > 1
    for details, owners in [*pairs, (analysis.details, np.concatenate([*leaves.values()]))]:
        assert details.ownership == pytest.approx(np.mean(owners, 0), abs=1e-4)
        assert details.ownership_stdev == pytest.approx(np.std(owners, 0), abs=2e-3)


def test_details_do_not_change_the_search_and_outlast_a_move():
    engine = new_engine()
    game = Game(5, 0.5)
    first = engine.analyze(game, visits=60, details=True)
    plain = new_engine().analyze(game, visits=60)
    assert plain.details is None and [move.pv for move in plain.candidates] == [move.pv for move in first.candidates]

    game.play("b", first.best.vertex)
    second = engine.analyze(game, visits=10, details=True)

    assert second.visits == max(first.best.visits + 1, 10)
    assert second.details.ownership == pytest.approx(second.ownership, abs=1e-4)


def test_only_rules_that_allow_a_cycle_can_give_no_result():
    def chance(rules):
        return new_engine().analyze(Game(9, rules=rules), visits=10, details=True).best.details.no_result

    assert chance("aga") == 0 < chance("japanese") < 0.5


def test_root_noise_widens_analysis_and_leaves_play_alone():
    game = play_moves(Game(9), "b E5, w C4")
    narrow, wide = (new_engine(wide_root_noise=noise).analyze(game, visits=150) for noise in (0, 0.5))

    assert len(wide.candidates) > 2 * len(narrow.candidates)
    assert new_engine(wide_root_noise=0.5).choose_move(game, visits=150).analysis == narrow
