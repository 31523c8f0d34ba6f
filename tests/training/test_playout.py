import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.errors import GoError
from goengine.playout.policies import BUILTIN_POLICIES, load_policies, untrained_policies
from goengine.records.corpus import is_held_out
from goengine.training.playout import PlayoutTraining, measure
from goengine.training.recipe import PlayoutRecipe
from tests.support import ROOT
from tests.training.support import open_and_close, train_to_the_end

RECORDS = [path.read_bytes().replace(b"\n", b"") for path in sorted((ROOT / "sgf_samples").glob("pro-*.sgf"))]


@pytest.fixture
def recipe(tmp_path):
    """Two games under many comments, of which some are held out, and records that cannot be used."""
    texts = [text.replace(b"(;", b"(;C[%d]" % number, 1) for number in range(60) for text in RECORDS]
    assert any(map(is_held_out, texts))
    (tmp_path / "games.sgfs").write_bytes(b"\n".join([*texts, b"(;B[zz])", b"junk", b"(;SZ[9];B[aa];W[aa];B[bb])"]))
    return lambda minutes: PlayoutRecipe(
        run=tmp_path / "run", games=(tmp_path / "games.sgfs",), minutes=minutes, validation=10
    )


def test_a_short_run_learns_resumes_and_gives_a_file_that_plays(recipe):
    first = train_to_the_end(PlayoutTraining(recipe(0.004)))
    second = open_and_close(PlayoutTraining(recipe(0.008)))
    assert second.progress == first.progress
    assert np.array_equal(second._weights[1].weights, first._weights[1].weights)

    train_to_the_end(second)

    folder = recipe(0).run
    before, after = (measure(load_policies(folder / name), RECORDS) for name in ("initial.npz", "best.npz"))
    assert all(after[f"{name}_loss"] < 0.9 * before[f"{name}_loss"] for name in ("rollout", "tree"))
    assert [json.loads(line)["steps"] for line in (folder / "metrics.jsonl").read_text().splitlines()] == [
        first.progress.steps,
        second.progress.steps,
    ]
    assert Engine(preset="rave", rollouts=folder / "best.npz", visits=20).analyze(Game(9)).visits == 20


def test_a_run_stops_early_if_asked_and_refuses_to_go_on_without_its_best(recipe):
    run = train_to_the_end(PlayoutTraining(replace(recipe(60), stop_after=1e-4)))
    assert len(run.progress.metrics) == 1

    (recipe(0).run / "best.npz").unlink()

    with pytest.raises(GoError, match=r"best\.npz is missing"):
        open_and_close(run)


def test_the_built_in_policies_predict_far_better_than_chance():
    learned = measure(load_policies(BUILTIN_POLICIES), RECORDS)
    chance = measure(untrained_policies(), RECORDS)

    assert chance["moves"] > 80
    assert learned["tree_loss"] < learned["rollout_loss"] < chance["rollout_loss"] - 0.5


def test_games_that_cannot_be_used_are_an_error(recipe):
    recipe(0).games[0].write_bytes(b"\n".join(b"(;C[%d]AB[aa];W[bb])" % number for number in range(200)))

    with pytest.raises(GoError, match="none of the games could be used"):
        open_and_close(PlayoutTraining(recipe(1)))


def test_the_command_needs_no_torch(recipe):
    script = (
        "import sys; sys.modules.update(torch=None, threadpoolctl=None); import goengine.cli.main as cli; cli.main()"
    )
    arguments = ["train", "playout", "--run", recipe(0).run, "--games", recipe(0).games[0], "--minutes", "0.001"]

    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)

    assert done.returncode == 0 and "the rollout policy predicts" in done.stderr
    assert done.stdout.strip() == str(recipe(0).run / "best.npz")
