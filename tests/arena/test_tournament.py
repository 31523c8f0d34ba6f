import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

from goengine.arena import runner
from goengine.arena.client import split_command
from goengine.arena.engine_files import EngineFiles
from goengine.arena.entrants import command_of
from goengine.arena.ratings import rate
from goengine.arena.statistics import expected_score
from goengine.cli.main import main
from goengine.errors import GoError
from tests.arena.support import fake, is_running, logs, posix_only

# A player loses to any that resigns later.
RANKED = [
    fake(black="resign", white="resign"),
    fake(black="A1 A2 resign", white="E1 E2 resign"),
    fake(black="A1 A2 A3 A4 resign", white="E1 E2 E3 E4 resign"),
]


def run(*words):
    return CliRunner().invoke(main, ["tournament", "--size=5", *map(str, words)], catch_exceptions=False)


def test_a_round_robin_ranks_the_players_and_resumes_with_more_games(tmp_path):
    first = json.loads(run(*RANKED, "--games=3", f"--results={tmp_path}", "--json").stdout)
    more = run(*RANKED, "--games=4", f"--results={tmp_path}")
    fewer = json.loads(run(*RANKED, "--games=1", f"--results={tmp_path}", "--json").stdout)

    assert [player["points_against"] for player in first["players"]] == [[0, 0, 0], [3, 0, 0], [3, 3, 0]]
    assert [player["points_against"] for player in fewer["players"]] == [[0, 0, 0], [1, 0, 0], [1, 1, 0]]
    assert [np.sign(player["elo"]) for player in first["players"]] == [-1, 0, 1]
    assert (more.stderr.count("Game "), [line[0] for line in more.stdout.splitlines()[1:]]) == (3, ["C", "B", "A"])
    assert "engine C was" in run(*RANKED[:2], f"--results={tmp_path}").stderr


@posix_only
def test_few_engines_are_kept_running(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MAX_RUNNING", 2)

    result = json.loads(run(*[fake(log=tmp_path)] * 3, "--games=1", "--json").stdout)

    assert (result["games"], len(logs(tmp_path)) > 3) == (3, True)
    assert not any(map(is_running, logs(tmp_path)))


def test_ratings_maximise_the_likelihood():
    points = np.array([[0, 700, 900.5], [300, 0, 650], [99.5, 350, 0]])
    elos = [rating.elo for rating in rate(points)]

    for a in range(3):  # At the maximum each player is expected to score what it did, with the drawn game of the prior.
        others = [b for b in range(3) if b != a]
        assert sum(1001 * expected_score(elos[a] - elos[b]) for b in others) == pytest.approx(points[a].sum() + 1)
    assert sum(elos) == pytest.approx(0, abs=1e-6)


def test_intervals_hold_the_true_ratings_95_times_in_100():
    random = np.random.default_rng(0)
    true = np.array([-150.0, -20, 50, 120])
    inside = []
    for _ in range(300):
        wins = np.triu(random.binomial(40, expected_score(true[:, None] - true[None])), 1)
        ratings = rate(wins + np.triu(40 - wins, 1).T)
        inside += [abs(rating.elo - elo) < rating.reach for rating, elo in zip(ratings, true, strict=True)]

    assert 0.93 < np.mean(inside) < 0.98


def test_a_sweep_and_a_player_without_games_have_finite_ratings():
    ratings = rate(np.array([[0, 1e5, 0], [0, 0, 0], [0, 0, 0]]))

    assert all(math.isfinite(rating.elo + rating.reach) for rating in ratings)
    assert ratings[0].elo > ratings[2].elo > ratings[1].elo


def test_a_player_is_a_preset_a_network_or_a_command(tmp_path):
    (tmp_path / "bad.npz").write_bytes(b"PK")

    assert command_of("rave", ["--visits=5"]) == "goengine gtp --preset rave --visits=5"
    assert command_of("builtin", []) == "goengine gtp --network builtin"
    assert command_of("goengine gtp --network x.npz", ["--visits=5"]) == "goengine gtp --network x.npz"
    for entrant, cause in ((str(tmp_path / "bad.npz"), "damaged"), ("gone.npz", "gone.npz"), ("ravee", "not a preset")):
        with pytest.raises(GoError, match=cause):
            command_of(entrant, [])


def test_the_files_that_a_command_names_travel_with_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a b.npz", "r.npz", "log"):
        (tmp_path / name).write_text(name)
    command = 'engine --network "a b.npz" --rollouts=r.npz --log log -model /theirs.gz'
    files = EngineFiles([command])
    (tmp_path / "r.npz").unlink()

    words = split_command(files.localise(command))

    paths = [tmp_path / words[2], tmp_path / words[3].removeprefix("--rollouts=")]
    assert [path.read_text() for path in paths] == ["a b.npz", "r.npz"]
    assert words[4:] == ["--log", "log", "-model", "/theirs.gz"]
    files.close()
    assert not any(path.exists() for path in paths)


def test_a_preset_is_started_with_the_built_in_network(monkeypatch):
    started = []

    def refuse(command, *_):
        started.append(command)
        raise GoError("no engine")

    monkeypatch.setattr("goengine.arena.player.GtpClient", refuse)

    run("zero", "uct", "--visits=5")
    run("uct", "zero", "--visits=5")

    assert started == [
        "goengine gtp --preset zero --threads=1 --visits=5 --network builtin",
        "goengine gtp --preset uct --threads=1 --visits=5",
    ]
