import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from goengine import Engine
from goengine.board.points import PASS
from goengine.cli.main import main
from goengine.errors import GoError
from goengine.jit.formats import INT8
from goengine.network.catalogue import BUILTIN
from goengine.network.layers import OUTPUTS
from goengine.network.loading import load_network
from goengine.network.move_features import LEVELS_NETWORK
from goengine.network.twin import on_device
from goengine.records.corpus import is_held_out
from goengine.records.writing import game_to_sgf
from goengine.training.distill import Distillation
from goengine.training.games import Games
from goengine.training.labelling import label_order, misjudged_points
from goengine.training.optimiser import Muon
from goengine.training.positions import Explorer, plain_examples
from goengine.training.samples import HINT_SCALE, sample_cost, turned
from goengine.training.soap import Soap
from goengine.training.teacher import encode_examples, for_labels, label, on_cpu, with_hints
from goengine.training.window import Window
from tests.support import random_game
from tests.training.support import TEACHER, open_and_close, train_to_the_end, train_until


def test_a_tiny_run_lowers_its_loss(recipe):
    # A teacher with random weights has a flat policy, which the student would match from the start.
    run = open_and_close(Distillation(replace(recipe, teacher="builtin", reuse=15)))
    before = run._learner.measure(run._validation)

    train_until(Distillation(run._recipe), 1)

    after = json.loads((recipe.run / "metrics.jsonl").read_text())
    assert all(after[name] < 0.7 * before[name] for name in ("loss", "policy", "ownership")), (before, after)
    best = load_network(recipe.run / "best.npz")
    assert best.notes["training"][0]["teacher"] == Engine().network_name
    assert "hint" not in best.shapes


@pytest.mark.parametrize(("hint", "policy", "is_replaced"), [(9, -0.1, False), (-9, 0.1, True)])
def test_the_hints_count_in_the_loss_but_not_in_the_choice_of_the_best(recipe, hint, policy, is_replaced):
    run = open_and_close(Distillation(recipe))
    now = run._learner.measure(run._validation)
    earlier = {"hint": now["hint"] + hint, "policy": now["policy"] + policy, "loss": now["loss"] + 3 * hint + policy}
    run.progress.note(now | earlier)
    (recipe.run / "best.npz").write_text("earlier")

    run._keep_if_best(now)

    assert now["loss"] == pytest.approx(sum(weight * now[name] for name, weight in run.losses.items()))
    assert ((recipe.run / "best.npz").read_bytes() != b"earlier") == is_replaced


def test_a_run_ends_on_time_and_another_can_start_from_its_network(recipe):
    train_to_the_end(Distillation(replace(recipe, minutes=1e-6)))
    second = Distillation(replace(recipe, run=recipe.run / "next", start=str(recipe.run / "best.npz")))

    assert len(open_and_close(second).network().notes["training"]) == 2


def test_a_run_learns_at_the_share_of_the_rate_that_is_asked_for(recipe, monkeypatch):
    rates = set()
    monkeypatch.setattr(Soap, "follow", lambda _, rate: rates.add(rate))

    train_until(Distillation(replace(recipe, rate=0.25, reuse=1)), 1)

    assert rates == {0.25}


def test_a_grown_run_starts_from_its_networks_answers_and_from_fitted_hints(recipe):
    small = str(LEVELS_NETWORK)
    recipe = replace(recipe, teacher=small, start=small, grow=True, blocks=7, channels=48, groups=True)

    run = open_and_close(Distillation(recipe))

    measured = run._learner.measure(run._validation)
    assert run.network().name.startswith("goengine-b7c48-") and "block6.groups" in run.network().shapes
    assert measured["policy"] < 1e-3 and measured["hint"] < 0.05
    with pytest.raises(GoError, match="--from must name"):
        Distillation(replace(recipe, start=None))


def test_a_job_follows_up_the_positions_that_the_student_judges_worst(inputs, monkeypatch):
    student = load_network(BUILTIN)
    order = Games([inputs], 1000, [5], 0).order(1, 40 * sample_cost(5))
    followed = []
    after = Explorer.after
    monkeypatch.setattr(Explorer, "after", lambda *given: followed.append(given[1]) or after(*given))
    examples = plain_examples(order.texts, 5, 20, np.random.default_rng(0))
    teacher = with_hints(TEACHER, encode_examples(examples, student, TEACHER))

    _, samples = label_order(student, student, teacher, None, 0, order)

    errors = misjudged_points(student, samples)
    again = label(encode_examples(followed, student, teacher), teacher, on_cpu(teacher, 5))
    assert len(errors) == 40
    assert misjudged_points(student, again).tolist() == pytest.approx(sorted(errors[:32], reverse=True)[:4])


def test_a_second_teacher_labels_the_worst_judged_positions_and_leaves_their_hints(inputs):
    student = load_network(BUILTIN)
    order = Games([inputs], 1000, [5], 0).order(1, 20 * sample_cost(5))
    examples = plain_examples(order.texts, 5, 20, np.random.default_rng(0))
    teacher = with_hints(TEACHER, encode_examples(examples, student, TEACHER))

    (_, alone), (_, mixed) = (label_order(student, student, teacher, second, 0.25, order) for second in (None, student))

    worst = np.argsort(-misjudged_points(student, alone))[:5]
    assert {*np.flatnonzero(misjudged_points(student, mixed) < 0.001)} == {*worst}
    assert {*np.flatnonzero((mixed["policy"] != alone["policy"]).any((1, 2)))} == {*worst}
    assert (mixed["hint"] == alone["hint"]).all()


def test_a_run_can_take_on_a_second_teacher_when_it_resumes(recipe):
    open_and_close(Distillation(recipe))

    train_until(Distillation(replace(recipe, second_teacher="builtin", reuse=1)), 1)

    assert load_network(recipe.run / "best.npz").notes["training"][0]["second_teacher"] == Engine().network_name


def test_a_run_that_began_with_muon_goes_on_from_its_weights_and_progress(recipe):
    old = Distillation(replace(recipe, teacher="builtin", reuse=2))
    old.optimiser = Muon
    train_until(old, 1)

    new = open_and_close(Distillation(old._recipe))
    assert new.network().checksum == old.network().checksum and new.progress.steps == old.progress.steps
    train_until(new, 2)

    assert new.progress.metrics[1]["loss"] < new.progress.metrics[0]["loss"]


def test_a_run_refuses_other_settings_and_other_folders(recipe, inputs):
    open_and_close(Distillation(recipe))

    with pytest.raises(GoError, match="--channels was 16, and is now 32"):
        open_and_close(Distillation(replace(recipe, channels=32)))
    with pytest.raises(GoError, match="holds no training"):
        open_and_close(Distillation(replace(recipe, run=inputs)))
    with pytest.raises(GoError, match="too few games"):
        Distillation(replace(recipe, sizes=(9,)))
    (recipe.run / "checkpoint.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(GoError, match="damaged"):
        open_and_close(Distillation(recipe))


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_missing_device_gets_one_line(recipe, inputs):
    options = [f"--run={recipe.run}", f"--games={inputs}", "--teacher=any", "--minutes=1", "--device=cuda"]

    result = CliRunner().invoke(main, ["train", "distill", *options])

    assert (result.exit_code, result.stderr.strip()) == (1, "Error: torch finds no cuda device here")


def test_held_out_games_are_never_trained_on(inputs):
    games = Games([inputs], 1000, [5], 0)

    assert games.held_out
    assert not any(is_held_out(text) for number in range(20) for text in games.order(number, 10**5).texts)


def test_labels_are_what_the_engine_gets_from_the_teacher_on_either_back_end(inputs):
    *_, game = random_game(1, 5, 12, rules="japanese", komi=7.5)
    expected = Engine(inputs / "teacher.npz").evaluate(game)
    game.play(game.to_move, max(expected.policy.keys() - {"pass"}))
    examples = plain_examples([game_to_sgf(game)], 5, 13, np.random.default_rng(0))
    samples = encode_examples(examples, TEACHER, TEACHER)
    teacher = with_hints(TEACHER, samples)

    for backend in (on_cpu(teacher, 5), on_device(teacher, "cpu", (*OUTPUTS, "hint"))):
        labels = {name: array[-1] for name, array in label(samples, teacher, backend).items()}
        policy = [expected.policy.get(vertex, -1) for vertex in game.vertices()]
        assert labels["policy"].ravel().tolist() == pytest.approx(policy, abs=1e-3)
        assert labels["outcome"].tolist() == pytest.approx([expected.win, expected.loss, expected.no_result], abs=1e-3)
        assert (labels["ownership"].ravel() / 127).tolist() == pytest.approx(expected.ownership, abs=0.01)
        assert game.vertices()[labels["played"].argmax()] == game.moves[-1].vertex


def test_labels_in_bytes_are_near_the_exact_ones_and_keep_their_hints(inputs, monkeypatch):
    builtin = load_network(BUILTIN)
    examples = plain_examples(Games([inputs], 1000, [5], 0).held_out, 5, 20, np.random.default_rng(0))
    samples = encode_examples(examples, builtin, builtin)
    teacher = with_hints(builtin, samples)
    monkeypatch.setattr("goengine.training.teacher.choose_format", lambda *_: INT8)

    narrow, exact = (label(samples, teacher, backend(teacher, 5)) for backend in (for_labels, on_cpu))

    for name, unit in (("ownership", 127), ("hint", HINT_SCALE)):
        assert 0 < np.abs(narrow[name] / unit - exact[name] / unit).mean() < 0.1, name


def test_positions_vary_in_rules_and_komi_and_reach_the_passes(inputs):
    texts = (inputs / "games.sgfs").read_bytes().splitlines()[-12:]

    examples = list(islice(Explorer(TEACHER, 5, np.random.default_rng(0)).examples(texts), 600))

    for field, least in (("ko_rule", 3), ("scoring", 2), ("suicide", 2), ("passes", 2), ("komi", 15)):
        assert len({float(example.position[field]) for example in examples}) >= least
    assert {example.played == PASS for example in examples} == {True, False}


def test_the_window_drops_old_samples_and_turns_inputs_and_targets_together(tmp_path):
    image = np.arange(25).reshape(1, 5, 5)
    window = Window(tmp_path, 3)
    for number in range(5):
        window.add(number, {"planes": image + 100 * number, "policy": image, "pass": np.zeros(1)})

    batches = [Window(tmp_path, 3).batch(2000, np.random.default_rng(seed)) for seed in range(5)]

    assert {int(value) // 100 for batch in batches for value in batch["planes"][:, 0, 0]} == {2, 3, 4}
    assert all((batch["planes"] % 100 == batch["policy"]).all() for batch in batches)
    expected = {turned({"policy": image}, symmetry)["policy"].tobytes() for symmetry in range(8)}
    assert {sample.tobytes() for batch in batches for sample in batch["policy"]} == expected
    assert len(expected) == 8
