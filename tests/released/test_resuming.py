"""The folders beside this file were written by the first release, with the options below. They must always resume."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from goengine.cli.main import main

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("match", "tournament", "tuning", "training"):
        shutil.copytree(HERE / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


def run(*words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def assert_kept(pattern):
    paths = list(HERE.glob(pattern))
    assert paths
    assert [path.relative_to(HERE).read_bytes() for path in paths] == [path.read_bytes() for path in paths]


def test_a_match_plays_only_the_new_game():
    engines = [f"goengine gtp --preset uct --visits {visits} --threads 1" for visits in (5, 9)]

    result = run("match", *engines, "--size=4", "--games=3", "--results=match", "--json")

    assert [line[:6] for line in result.stderr.splitlines()] == ["Resumi", "Game 3"]
    assert json.loads(result.stdout)["games"] == 3
    assert_kept("match/game-*")


def test_a_tournament_of_presets_plays_only_the_new_game():
    result = run("tournament", "zero", "uct", "--size=4", "--visits=2", "--games=2", "--results=tournament", "--json")

    assert [line[:6] for line in result.stderr.splitlines()] == ["Resumi", "Game 2"]
    assert [(player["games"], player["forfeits"]) for player in json.loads(result.stdout)["players"]] == [(2, 0)] * 2
    assert_kept("tournament/game-*")


def test_a_tuning_goes_on_from_its_values():
    words = "tune", "--preset=uct", "--size=4", "--visits=10", "--results=tuning", "--json"

    found = json.loads(run(*words, "--games=2").stdout)
    later = json.loads(run(*words, "--games=4").stdout)

    assert found == json.loads((HERE / "tuning" / "tune.json").read_bytes())["state"] | {"complete": True}
    assert (later["games"], later["forfeits"]) == (4, 0)


def test_a_training_run_goes_on_from_its_checkpoint():
    pytest.importorskip("torch", reason="the extra `train` is not installed")
    options = "--size=4 --blocks=1 --channels=16 --visits=8 --round-games=2 --gate-games=2 --batch=16 --threads=1"

    run("train", "zero", "--run=training", *options.split(), "--minutes=60", "--stint=0.01")

    before = json.loads((HERE / "training" / "metrics.jsonl").read_bytes())
    first, second, *_ = map(json.loads, Path("training/metrics.jsonl").read_bytes().splitlines())
    assert first == before
    assert second["steps"] > first["steps"]
    assert_kept("training/data/*")
    assert_kept("training/initial.npz")
