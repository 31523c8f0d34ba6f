import math
from dataclasses import replace

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.errors import GoError
from goengine.network.catalogue import BUILTIN
from goengine.network.design import HISTORY_PLANES
from goengine.network.loading import load_network
from goengine.training import zero
from goengine.training.network_trainer import first_network
from goengine.training.recipe import ZeroRecipe
from goengine.training.resignation import calibrate
from goengine.training.samples import joined
from goengine.training.self_play import SearchSetup, draw_move, gate_games, self_play, with_noise
from goengine.training.zero import SelfPlayTraining
from tests.training.support import TEACHER, open_and_close, train_until

STRONG = load_network(BUILTIN)
WEAK = TEACHER


@pytest.fixture
def recipe(tmp_path):
    small = {"blocks": 1, "channels": 16, "visits": 24, "round_games": 40, "gate_games": 4, "batch": 16, "reuse": 8}
    return ZeroRecipe(run=tmp_path, minutes=600, size=5, komi=7.5, threads=1, **small)


def test_a_few_rounds_beat_the_random_weights(recipe):
    run = SelfPlayTraining(replace(recipe, size=7, komi=9, visits=48, reuse=20))

    train_until(run, 2)

    learned = run.network()
    first = load_network(recipe.run / "initial.npz")
    assert sum(gate_games(SearchSetup(7, 9, 24, "cpu"), learned, first, 20, math.inf, [1])) > 0.65 * 40


@pytest.mark.parametrize(("points", "is_promoted"), [(1.0, False), (1.5, True)])
def test_only_a_candidate_that_wins_the_gate_becomes_the_best(recipe, monkeypatch, points, is_promoted):
    monkeypatch.setattr(zero, "gate_games", lambda terms, first, second, pairs, *_: [points] * pairs)
    run = SelfPlayTraining(replace(recipe, round_games=4))

    train_until(run, 1)

    assert (load_network(recipe.run / "best.npz").name != "untrained") == is_promoted
    assert run.progress.metrics[0]["elo"] == pytest.approx(190.85 * is_promoted, abs=0.01)


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_samples_hold_the_visits_and_the_result_from_the_movers_view(device):
    games = self_play(SearchSetup(4, 100, 21, device), WEAK, 3, 0, math.inf, [0])  # White always wins.

    samples = joined([game.samples for game in games])
    is_white = samples["scalars"][:, TEACHER.scalars.index("komi")] > 0
    visits = 20 * np.column_stack([samples["policy"].reshape(-1, 16).clip(0), samples["pass"]]).astype(float)
    assert visits.sum(1) == pytest.approx(20, abs=0.05)
    assert visits == pytest.approx(visits.round(), abs=0.02)
    assert ((samples["outcome"][:, 0] > 0.5) == is_white).all()
    assert ((samples["margin"] > 0) == is_white).all()
    is_taken = samples["planes"] & 0b110 > 0
    assert is_taken.any()
    assert (samples["policy"][is_taken] == -1).all()


def test_hopeless_games_are_resigned_except_those_that_calibrate():
    played_on, resigned = (
        self_play(SearchSetup(7, 30, 12, "cpu"), STRONG, 20, limit, math.inf, [0]) for limit in (0, 0.2)
    )

    def length(games, calibrates):
        return np.mean([len(game.samples["pass"]) for game in games if (game.lowest is not None) == calibrates])

    assert length(resigned, False) < 0.5 * min(length(played_on, False), length(resigned, True))


def test_games_that_do_not_end_in_time_are_left_out():
    setup = SearchSetup(4, 2, 8, "cpu")

    assert self_play(setup, WEAK, 2, 0, -1, [0]) == gate_games(setup, WEAK, WEAK, 2, -1, [0]) == []


def test_the_threshold_would_have_been_wrong_in_one_game_of_twenty():
    lowest = [index / 1000 for index in range(200)]

    assert sum(each < calibrate(lowest[::-1]) for each in lowest) == 10
    assert (calibrate(lowest[:10]), calibrate([0.5] * 200)) == (0, 0.1)


def test_noise_gives_an_unlikely_move_a_chance():
    random = np.random.default_rng(0)
    priors = np.float32([1] + [0] * 9)

    noisy = np.array([with_noise(priors, random) for _ in range(500)])

    assert noisy.sum(1) == pytest.approx(1)
    assert noisy.mean(0) == pytest.approx([0.775] + [0.025] * 9, abs=0.005)


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_a_move_is_drawn_by_its_visits(temperature):
    analysis = Engine(TEACHER, threads=1, seed=0).analyze(Game(3), visits=50)
    random = np.random.default_rng(0)
    weights = np.array([move.visits for move in analysis.candidates]) ** (1 / temperature)

    drawn = [draw_move(analysis, temperature, random) for _ in range(2000)]

    shares = [drawn.count(move.vertex) / 2000 for move in analysis.candidates]
    assert shares == pytest.approx(weights / weights.sum(), abs=0.035)


def test_the_papers_network_can_be_asked_for(tmp_path):
    recipe = ZeroRecipe(run=tmp_path, minutes=1, blocks=19, channels=256, planes="history")

    network, _ = first_network(recipe)

    assert (network.planes, len(HISTORY_PLANES), network.shapes["block18.second"].channels) == (HISTORY_PLANES, 17, 256)
    assert (replace(recipe, size=7).setup.komi, recipe.setup.komi) == (9, 7)


@pytest.mark.parametrize("points", [1.0, 1.5])
def test_a_run_that_has_lost_a_file_recovers_or_refuses(recipe, monkeypatch, caplog, points):
    monkeypatch.setattr(zero, "gate_games", lambda terms, first, second, pairs, *_: [points] * pairs)
    recipe = replace(recipe, round_games=2)
    open_and_close(SelfPlayTraining(recipe))  # A run that was stopped before its first checkpoint has lost nothing.
    train_until(SelfPlayTraining(recipe), 1)
    best = recipe.run / "best.npz"
    lost = load_network(best)
    best.unlink()

    open_and_close(SelfPlayTraining(recipe))

    assert np.array_equal(load_network(best).layers[0].weights, lost.layers[0].weights)
    assert ("best.npz was missing" in caplog.text) == (points > 1)
    (recipe.run / "checkpoint.npz").unlink()
    with pytest.raises(GoError, match=r"checkpoint\.npz is missing; put it back") as caught:
        open_and_close(SelfPlayTraining(recipe))
    assert ("--from" in str(caught.value)) == (points > 1)
