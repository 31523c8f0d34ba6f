"""AlphaGo's three stages."""

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.board.points import to_vertex
from goengine.network.catalogue import BUILTIN
from goengine.network.loading import load_network
from goengine.network.twin import TorchNetwork
from goengine.records.writing import game_to_sgf
from goengine.training import policy_games
from goengine.training.examples import move_samples, new_example
from goengine.training.game_loop import play
from goengine.training.learner import Learner
from goengine.training.optimiser import PlainDescent
from goengine.training.policy_games import RolloutScorer, rewarded_games, trial_games, valued_positions
from goengine.training.policy_loop import play_policies, policy_runner, positions_along
from goengine.training.recipe import GameSetup, SupervisedRecipe, ValueRecipe
from goengine.training.supervised import Supervision
from goengine.training.teacher import on_cpu
from goengine.training.value import ValueTraining
from tests.support import game_from_diagram, random_game
from tests.training.support import TEACHER, train_until

STRONG = load_network(BUILTIN)
WEAK = TEACHER


def test_supervised_learns_the_records_habit_and_has_no_opinion_of_who_wins(tmp_path):
    def neighbourly(seed):
        """Each side answers on a neighbour of the last move where it can."""
        game = Game(5)
        random = np.random.default_rng(seed)
        for _ in range(10):
            last = game.point(game.moves[-1].vertex) if game.moves else 0
            legal = [vertex for vertex in random.permutation(game.vertices()) if game.is_legal(game.to_move, vertex)]
            steps = {1, game.point("A2") - game.point("A1")}
            game.play(game.to_move, next((v for v in legal if abs(game.point(v) - last) in steps), legal[0]))
        return game_to_sgf(game).replace(b"\n", b"")

    (tmp_path / "games.sgfs").write_bytes(b"\n".join(map(neighbourly, range(300))))
    small = {"blocks": 1, "channels": 16, "batch": 16, "window": 2000, "reuse": 8, "threads": 1}
    run = Supervision(SupervisedRecipe(run=tmp_path / "run", minutes=60, games=(tmp_path,), **small))

    train_until(run, 1)

    game = Game(5)
    game.play("b", "C3")
    prediction = Engine(tmp_path / "run" / "best.npz").evaluate(game)
    assert sum(prediction.policy[vertex] for vertex in ("B3", "D3", "C2", "C4")) > 0.45  # 0.16 by chance
    assert run.progress.metrics[0]["matches_record"] > 0.15
    assert (prediction.win, prediction.score_lead) == (prediction.loss, 0)


def test_legal_moves_are_drawn_as_the_engines_policy_gives_them():
    *_, game = random_game(3, 5, 9)
    engine = Engine(threads=1)
    runner = policy_runner(STRONG, 5)
    random = np.random.default_rng(0)
    policies = [engine.evaluate(game, symmetry=symmetry).policy for symmetry in range(8)]

    drawn = [to_vertex(play_policies(game.position(), runner, runner, 1, 1.0, random)["move"][0]) for _ in range(1500)]

    assert set(drawn) <= policies[0].keys()
    for vertex in policies[0]:
        assert drawn.count(vertex) / 1500 == pytest.approx(np.mean([each[vertex] for each in policies]), abs=0.04)


def test_the_compiled_loop_plays_a_game_that_the_rules_allow_to_its_second_pass():
    game = Game(5, rules="tromp-taylor")
    runner = policy_runner(STRONG, 5)

    turns = play_policies(end := game.position(), runner, runner, 200, 1.0, np.random.default_rng(0))

    line = positions_along(game.position(), turns)
    for position, move in zip(line[:-1], turns["move"], strict=True):
        assert position.tobytes() == game.position().tobytes() and game.passes < 2
        game.play(game.to_move, to_vertex(move))
    assert game.passes == 2 and end.tobytes() == line[-1].tobytes() == game.position().tobytes()


@pytest.mark.parametrize(
    ("script", "most", "length"),
    [(["A1", "pass", "pass", "B2"], 9, 3), (["A1", "B2", "C3"], 2, 2), (["A1", None], 9, 1)],
)
def test_a_game_ends_at_two_passes_the_cap_or_a_resignation(script, most, length):
    game = Game(3)

    play(game, lambda game: script[len(game.moves)], lambda game: script[len(game.moves)], most)

    assert [move.vertex for move in game.moves] == script[:length]


def test_dead_stones_are_taken_off_before_a_game_is_counted():
    game = game_from_diagram(
        "\n".join([". . X . X O . O ."] * 4 + ["O . X X X O O O O"] + [". . X . X O . O ."] * 4), komi=7
    )

    assert RolloutScorer(9, np.random.default_rng(0)).ownership(game.position()).sum() == 45 - 36


def test_the_stronger_policy_is_rewarded_with_either_colour():
    setup = GameSetup(7, 9)

    won = rewarded_games(setup, STRONG, WEAK, 15, [0])
    lost = rewarded_games(setup, WEAK, STRONG, 15, [0])

    assert lost["baseline"].max() < -0.4 < 0.4 < won["baseline"].min()
    assert lost["reward"].mean() < -0.4 < 0.4 < won["reward"].mean()
    assert set(np.sign(won["scalars"][:, STRONG.scalars.index("komi")])) == {-1, 1}
    assert trial_games(setup, WEAK, STRONG, 10, [0]) < 5 < 15 < trial_games(setup, STRONG, WEAK, 10, [0])


def test_a_move_is_learned_under_the_symmetry_that_chose_it(monkeypatch):
    monkeypatch.setattr(policy_games, "_TEMPERATURE", 1e-4)
    monkeypatch.setattr(policy_games, "_HESITANT", 2)
    samples = rewarded_games(GameSetup(5, 7), WEAK, WEAK, 3, [0])

    outputs = on_cpu(TEACHER, 5, ["policy"])(samples["planes"], samples["scalars"])

    on_board = samples["pass"] == 0
    logits = np.where(samples["policy"] >= 0, outputs["policy"][..., 0], -np.inf)
    is_first_choice = logits.reshape(-1, 25).argmax(1) == samples["played"].reshape(-1, 25).argmax(1)
    assert is_first_choice[on_board].mean() > 0.95


@pytest.mark.parametrize("reward", [1, -1])
def test_a_move_becomes_likelier_after_a_win_and_less_likely_after_a_loss(reward):
    game = Game(5)
    learner = Learner(TorchNetwork(TEACHER), {"policy_gradient": 1}, 1, optimiser=PlainDescent)
    samples = move_samples([new_example(game.position(), game.point("B2"))], TEACHER)

    learner.step(samples | {"reward": np.float32([reward]), "baseline": np.zeros(1), "temperature": np.ones(1)}, 0.1)

    before, after = (Engine(each).evaluate(game).policy["B2"] for each in (TEACHER, learner.twin.to_network()))
    assert np.sign(after - before) == reward


def test_a_value_sample_is_one_position_of_a_game_from_its_movers_view():
    samples = valued_positions(GameSetup(5, 100), WEAK, 30, [0])  # White always wins.

    is_white = samples["scalars"][:, TEACHER.scalars.index("komi")] > 0
    assert (len(is_white), set(is_white)) == (30, {True, False})
    assert (samples["outcome"][:, 0] == is_white).all()
    assert (samples["rollout"] == np.sign(samples["margin"])).all()
    assert (samples["ownership"].sum((1, 2)) / 127 + np.where(is_white, 100, -100) == samples["margin"]).all()


def test_the_value_network_learns_who_wins(inputs, tmp_path):
    start = str(inputs / "teacher.npz")
    run = ValueTraining(
        ValueRecipe(run=tmp_path, minutes=60, start=start, size=5, komi=30, validation=99, batch=16, threads=1)
    )

    train_until(run, 1)

    (line,) = run.progress.metrics
    assert line["value_error"] < 0.2  # White always wins, and a guess of 0 would make it 1.
    assert (line["rollout_error"], line["games"]) == (0, line["labelled"])
