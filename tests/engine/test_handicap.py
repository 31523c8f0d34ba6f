"""Dynamic komi, an advantage in search, and variety in the opening."""

import random
from collections import Counter

import pytest

from goengine.board.game import Game
from goengine.board.handicap import fixed_handicap
from goengine.board.points import Colour
from goengine.engine.engine import Engine
from goengine.engine.handicap import dynamic_komi, without_extra_komi
from goengine.engine.variety import varied_move
from goengine.network.move_features import LEVELS_NETWORK
from goengine.search.analysis import Analysis, Candidate
from tests.support import katago_network, play_moves

BLACK, WHITE = Colour


def handicap_game(stones, size=9):
    game = Game(size, 0.5, "chinese")
    game.place_handicap(fixed_handicap(stones, size, size))
    return game


def analysis_of(*moves, colour=WHITE):
    """Each move is a vertex, its visits, its win rate and its lead."""
    candidates = tuple(Candidate(*move, 10.0, 0.1, move[2], move[:1], move[1:2]) for move in moves)
    return Analysis(colour, 1000, *moves[0][2:], 10.0, candidates, ())


def test_dynamic_komi_follows_whites_deficit_and_is_gone_before_the_count():
    game = handicap_game(9, 19)

    assert dynamic_komi(game, WHITE, 0.03, 0.7, None) == 78
    assert dynamic_komi(game, WHITE, 0.2, 0.7, -30) == 18
    assert dynamic_komi(game, WHITE, 0.5, 0.7, -100) == 18  # Black has few moves left to lose points with.
    assert dynamic_komi(game, WHITE, 0.2, 0.7, 5) == dynamic_komi(game, WHITE, 0.6, 0.7, -100) == 0
    assert dynamic_komi(play_moves(game, "w C3, b pass"), WHITE, 0.03, 0.7, -100) == 0


def test_black_and_even_games_get_no_dynamic_komi():
    assert dynamic_komi(handicap_game(9), BLACK, 0.1, 1, -50) == dynamic_komi(Game(9), WHITE, 0.1, 1, -50) == 0


@pytest.mark.parametrize(("colour", "lead", "winrate"), [(WHITE, -10, 0.1587), (BLACK, 10, 0.8413)])
def test_values_are_reported_at_the_games_own_komi(colour, lead, winrate):
    real = without_extra_komi(analysis_of(("C3", 50, 0.5, 0.0), colour=colour), 10)

    for values in (real, real.best):
        assert (values.score_lead, values.winrate) == pytest.approx((lead, winrate), abs=1e-4)


def test_only_a_search_for_whites_move_or_on_blacks_time_has_the_extra_komi():
    engine = Engine(visits=20, threads=1, seed=0)
    game = handicap_game(5, 13)

    def searched_komi():
        return engine._search.tree.header.root.komi - 5  # less the bonus for the stones

    plain = engine.analyze(game)
    assert searched_komi() == game.komi == 0.5
    decision = engine.choose_move(game)
    assert searched_komi() > 30 and game.komi == 0.5
    assert decision.analysis.winrate < 0.1 and decision.analysis.score_lead < plain.score_lead / 2 < 0
    game.play(WHITE, decision.vertex)
    engine.ponder(game, lambda: False, visits=2)
    assert searched_komi() > 10


@pytest.mark.parametrize("network", [None, "b6c96*.bin.gz"], ids=["by komi", "by the network's inputs"])
def test_an_advantage_in_search_raises_the_estimate_of_whoever_has_it(network):
    engine = Engine(network and katago_network(network), visits=8, threads=1, seed=0)
    game = play_moves(Game(13), "b D4")

    def lead(**settings):
        engine.change_settings(settings)
        return engine.analyze(game).score_mean

    even = lead()
    assert lead(advantage=2) > even + 3 > even - 3 > lead(advantage=2, advantage_colour=BLACK)
    assert engine._search.tree.header.root.komi == (7.5 if network else -0.5)
    assert engine.evaluate(game).score_mean < even - 3


def test_a_katago_network_is_told_of_an_advantage_as_katago_tells_it():
    engine = Engine(katago_network("b6c96*.bin.gz"), settings={"advantage": 1.5}, precision="float32")

    raw = engine.evaluate(play_moves(Game(9, 7, "chinese"), "b E5"))

    assert (raw.win, raw.score_lead) == pytest.approx((0.8285, 4.528), abs=0.002)  # KataGo's own output


def test_a_tree_grown_under_the_other_players_advantage_is_not_used():
    engine = Engine(katago_network("b6c96*.bin.gz"), visits=30, threads=1, seed=0, settings={"advantage": 3})
    game = Game(9, 7)
    game.play(BLACK, engine.analyze(game).best.vertex)

    reply = engine.analyze(game, visits=1)

    assert reply.visits == 1 and reply.winrate > 0.5


def test_variety_draws_only_trusted_moves_that_cost_little():
    analysis = analysis_of(
        *(("A1", 900, 0.50, 0.0), ("equal", 40, 0.50, 0.0), ("near", 40, 0.48, -0.2), ("far", 40, 0.45, -0.2)),
        *(("untried", 3, 0.6, 1.0), ("wasteful", 40, 0.50, -2.0), ("pass", 40, 0.5, 0.0)),
    )
    dice = random.Random(0)

    drawn = Counter(varied_move(analysis, 0.04, dice).vertex for _ in range(2500))

    assert drawn == pytest.approx({"A1": 1000, "equal": 1000, "near": 500}, rel=0.1)
    assert {varied_move(analysis, 0, dice).vertex for _ in range(20)} == {"A1"}


def test_variety_ends_with_the_opening():
    engine = Engine(LEVELS_NETWORK, visits=100, threads=1, seed=0, settings={"variety": 1})
    later = play_moves(Game(9), "b F5, w D5, b E3, w D3, b D2, w C3, b E4, w D7, b F7, w C2")

    def departures(game):
        decisions = [engine.choose_move(game) for _ in range(10)]
        return sum(each.vertex != each.analysis.best.vertex for each in decisions)

    assert departures(Game(9)) > 0 == departures(later)
