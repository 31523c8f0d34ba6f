import json
import math
import random
from contextlib import closing

import pytest
from click.testing import CliRunner

from goengine.arena import tuning
from goengine.arena.openings import Openings
from goengine.arena.outcome import Outcome
from goengine.arena.runner import GameRunner
from goengine.arena.settings import MatchSettings
from goengine.arena.spsa import Parameter
from goengine.arena.statistics import expected_score
from goengine.cli.config import read_config
from goengine.cli.main import main
from goengine.jobs.pool import InlinePool
from goengine.search.presets import PRESETS
from tests.arena.support import fake, logs


def run(*words):
    small = "--size=4", "--preset=uct", "--visits=10"
    return CliRunner().invoke(main, ["tune", *small, *map(str, words)], catch_exceptions=False)


def tuned(texts, games, command="engine"):
    settings = MatchSettings((command, command), 5)
    parameters = [Parameter.parse(text, PRESETS["zero"].settings) for text in texts]
    it = tuning.Tuning(Openings(settings), parameters, 0)
    with closing(GameRunner(settings)) as runner:
        it.run(runner, games, math.inf, InlinePool(), None, lambda line: None)
    return it.state.values


def test_it_finds_the_peak_of_a_noisy_hill_and_keeps_within_a_range(monkeypatch):
    rng = random.Random(0)

    def elo(values):
        return -300 * (values["puct"] - 1.8) ** 2 + 400 * values["mix"]

    def play(self, pairing):
        a_wins = rng.random() < expected_score(elo(pairing.parameters[0]) - elo(pairing.parameters[1]))
        result = "B+R" if a_wins == pairing.number % 2 else "W+R"
        return Outcome(pairing.number, result, "resignation", "", 0, (0, 0), (0, 0)), b""

    monkeypatch.setattr(GameRunner, "play", play)

    values = tuned(["puct", "mix"], 2000)

    assert values["puct"] == pytest.approx(1.8, abs=0.15)
    assert 0.85 < values["mix"] <= 1


def test_the_two_engines_get_opposite_nudges(tmp_path):
    tuned(["puct=2:0.5"], 2, fake(log=tmp_path))

    sent = [[line for line in log if line.startswith("kata-set-param")] for log in logs(tmp_path).values()]
    assert sorted(sent) == [["kata-set-param puct 1.5"] * 2, ["kata-set-param puct 2.5"] * 2]


def test_real_engines_are_tuned_and_the_tuning_resumes(tmp_path):
    assert run("--games=2", f"--results={tmp_path}").exit_code == 0

    result = run("--games=4", f"--results={tmp_path}", "--json")

    state = json.loads(result.stdout)
    assert (state["games"], state["forfeits"], "already played: 2" in result.stderr) == (4, 0, True)
    assert read_config(tmp_path / "tuned.toml", ["set"])["set"] == pytest.approx(state["values"], rel=1e-3)
    assert "other settings: --parameter" in run("--parameter=ucb=2", f"--results={tmp_path}").stderr
    for content, cause in (('{"version": 2}', "format 2"), ("[", "damaged"), ('{"version": 1}', "damaged")):
        (tmp_path / "tune.json").write_text(content)
        assert cause in run(f"--results={tmp_path}").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("pucd", "unknown setting"), ("mix=2", "from 0 to 1"), ("mix=0.5:0", "step"), ("time_boost", "give --time")],
)
def test_a_bad_parameter_is_named(text, cause):
    result = run(f"--parameter={text}")

    assert (result.exit_code, cause in result.stderr) == (1, True)
