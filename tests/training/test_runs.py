"""What all the methods share, through the command line."""

import json
import signal
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.locks import locked
from goengine.network.archive import save_network
from goengine.network.catalogue import BUILTIN, RELEASED_BUILTINS
from goengine.network.design import Design, new_network
from goengine.network.loading import load_network
from goengine.network.move_features import LEVELS_NETWORK
from tests.arena.support import wait_until
from tests.support import GOENGINE

SHAPE = "--blocks=1 --channels=16"
METHODS = {
    "distill": f"{SHAPE} --games={{0}} --teacher={{0}}/teacher.npz --window=1000 --validation=40",
    "supervised": f"{SHAPE} --games={{0}} --window=1000 --validation=40",
    "reinforce": "--from={0}/teacher.npz",
    "value": "--from={0}/teacher.npz --validation=20 --reuse=0.5",
    "zero": f"{SHAPE} --visits=8 --round-games=8 --gate-games=2",
}


def words(method, inputs, run):
    return [
        "train",
        method,
        f"--run={run}",
        "--size=5",
        "--batch=16",
        *(w.format(inputs) for w in METHODS[method].split()),
    ]


def metrics(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("method", METHODS)
def test_a_run_resumes_from_its_last_checkpoint_after_a_kill(method, inputs, tmp_path):
    command = words(method, inputs, tmp_path)
    # A round of these two is long, but ends at --stop-after.
    early = ["--stop-after=0.001"] * (method in ("reinforce", "value"))
    with subprocess.Popen([*GOENGINE, *command, "--minutes=60", "--threads=2", *early]) as process:
        try:
            wait_until(lambda: process.poll() is not None or (tmp_path / "metrics.jsonl").exists())
        finally:
            process.kill()
    before = metrics(tmp_path)
    (tmp_path / ".checkpoint.npz.0.partial").write_bytes(b"PK")

    result = CliRunner().invoke(main, [*command, "--minutes=60", "--stint=0.02", "--threads=1"])

    assert (result.exit_code, result.stdout) == (0, f"{tmp_path / 'best.npz'}\n"), result.output
    after = metrics(tmp_path)
    assert after[: len(before)] == before
    assert after[-1]["steps"] > before[-1]["steps"] > 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert not list(tmp_path.glob(".*.partial"))
    if method != "zero":  # Its best is the first until a candidate passes the gate.
        first, best = (load_network(tmp_path / f"{name}.npz") for name in ("initial", "best"))
        assert not np.array_equal(first.layers[0].weights, best.layers[0].weights)
        assert best.notes["training"][-1]["method"] == method


def test_later_releases_will_know_this_built_in_network():
    assert load_network(BUILTIN).name in RELEASED_BUILTINS


@pytest.mark.parametrize(
    ("method", "option", "extra"),
    [("reinforce", "--from", []), ("distill", "--from", ["--grow", "--blocks=2"]), ("distill", "--teacher", [])],
)
def test_a_run_keeps_the_built_in_network_of_an_earlier_release(method, option, extra, inputs, tmp_path):
    earlier = new_network(Design(1, 16), name=load_network(LEVELS_NETWORK).name)
    save_network(earlier, tmp_path / "earlier.npz")
    run = tmp_path / "run"
    command = [*words(method, inputs, run), *extra, "--minutes=60", "--stop-after=0.001", "--threads=1"]
    assert CliRunner().invoke(main, [*command, f"{option}={tmp_path / 'earlier.npz'}"]).exit_code == 0
    before = metrics(run)
    (run / "validation.npz").unlink(missing_ok=True)

    other = CliRunner().invoke(main, [*command, f"{option}={inputs / 'teacher.npz'}"])
    resumed = CliRunner().invoke(main, [*command, f"{option}=builtin"])

    assert f'{option} was "{earlier.name}"' in other.stderr
    assert resumed.exit_code == 0, resumed.output
    assert metrics(run)[:-1] == before
    assert json.loads((run / "run.json").read_bytes())[option] == earlier.name


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("--planes=history,moon", "unknown plane 'moon'"),
        ("--from=gone.npz", "gone.npz"),
        ("--komi=nan", "not a number"),
    ],
)
def test_a_bad_option_leaves_no_folder(extra, cause, inputs, tmp_path):
    result = CliRunner().invoke(main, [*words("zero", inputs, tmp_path / "run"), "--minutes=1", extra])

    assert (result.exit_code > 0, cause in result.stderr, list(tmp_path.iterdir())) == (True, True, [])


def test_a_second_run_in_a_folder_is_refused_before_it_writes(inputs, tmp_path):
    with locked(tmp_path, "test"):
        result = CliRunner().invoke(main, [*words("value", inputs, tmp_path), "--minutes=1"])

    assert "another training is running" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == [".lock"]


def test_ctrl_c_saves_a_checkpoint_and_gives_the_usual_status(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr("goengine.training.value.ValueTraining._round", lambda self: signal.raise_signal(signal.SIGINT))

    result = CliRunner().invoke(main, [*words("value", inputs, tmp_path), "--minutes=1", "--threads=1"])

    assert (result.exit_code, result.stderr, (tmp_path / "checkpoint.npz").exists()) == (130, "Interrupted.\n", True)
