import json
import os
import signal
import subprocess

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.records.reading import read_records
from tests.arena.support import fake, is_running, join, logs, posix_only, wait_until
from tests.support import GOENGINE, peer

PASSER = fake()
RESIGNER = fake(black="resign", white="resign")


def run(*words):
    return CliRunner().invoke(main, ["match", "--size=5", *map(str, words)], catch_exceptions=False)


def summary(*words):
    result = run(*words, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=pytest.fail)


def tally(result):
    return result["games"], result["wins"], result["losses"], result["draws"]


def error_of(*words):
    result = run(*words)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    return result.stderr


def test_a_sweep_is_valid_json_from_either_side():
    won = summary(PASSER, RESIGNER, "--games=3")
    lost = summary(RESIGNER, PASSER, "--games=3")

    assert (tally(won), won["score"], won["elo_interval"][1]) == ((3, 3, 0, 0), 1, None)
    assert (tally(lost), lost["score"], lost["elo_interval"][0]) == ((3, 0, 3, 0), 0, None)
    assert won["elo"] == -lost["elo"] > 0


def test_draws_are_half_a_point():
    result = summary(PASSER, PASSER, "--games=2", "--komi=0")

    assert (tally(result), result["score"], result["elo"]) == ((2, 0, 0, 2), 0.5, 0)


def test_the_summary_is_on_stdout_and_the_progress_on_stderr():
    result = run(PASSER, fake(white="crash"), "--games=2")

    assert "A won 2, lost 0" in result.stdout
    assert "Forfeits     A 0, B 1" in result.stdout
    assert [line[:6] for line in result.stderr.splitlines()] == ["Game 1", "Game 2"]
    assert "out of cheese" in result.stderr


@pytest.mark.parametrize(("a", "b", "decision"), [(PASSER, RESIGNER, "H1"), (RESIGNER, PASSER, "H0")], ids=["H1", "H0"])
def test_the_sprt_ends_a_match_for_good(tmp_path, a, b, decision):
    result = summary(a, b, "--sprt", -100, 100, "--results", tmp_path)

    assert (result["sprt"]["decision"], result["games"]) == (decision, 12)
    assert summary(a, b, "--sprt", -100, 100, "--results", tmp_path) == result


def test_parallel_games_use_one_pair_of_engines_each_and_share_openings_in_pairs(tmp_path):
    engine = fake(log=tmp_path)
    folder = tmp_path / "results"

    assert tally(summary(engine, engine, "--games=6", "--parallel=2", "--results", folder)) == (6, 3, 3, 0)

    assert [commands[-1] for commands in logs(tmp_path).values()] == ["quit"] * 4
    games = [tuple(read_records(path)[0].moves) for path in sorted(folder.glob("*.sgf"))]
    assert games[::2] == games[1::2]
    assert len(set(games)) == 3


def test_a_resumed_match_plays_only_the_missing_games(tmp_path):
    summary(PASSER, PASSER, "--games=3", "--results", tmp_path)
    second = (tmp_path / "game-000002.sgf").read_bytes()
    (tmp_path / "game-000002.json").unlink()
    (tmp_path / "game-000002.sgf").write_bytes(b"")

    result = run(PASSER, PASSER, "--games=4", "--results", tmp_path)

    assert [line[:6] for line in result.stderr.splitlines()] == ["Resumi", "Game 2", "Game 4"]
    assert "4: A won 2, lost 2" in result.stdout
    assert (tmp_path / "game-000002.sgf").read_bytes() == second


def test_other_settings_are_refused_once_a_game_has_been_played(tmp_path):
    assert "cannot start" in error_of(PASSER, "mistyped-engine", "--results", tmp_path)
    summary(PASSER, PASSER, "--games=1", "--results", tmp_path)

    assert "--komi was 7.5, and is now 6.0" in error_of(PASSER, PASSER, "--komi=6", "--results", tmp_path)
    assert "--seed was 0" in error_of(PASSER, PASSER, "--seed=1", "--results", tmp_path)
    assert "engine B was" in error_of(PASSER, RESIGNER, "--results", tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "not empty"),
        ({"match.json": "[1"}, "damaged"),
        ({"match.json": '{"version": 2}'}, "format 2"),
        ({"match.json": '{"version": 1, "settings": {}}', "game-000001.json": "{}"}, "delete it"),
    ],
)
def test_a_foreign_or_damaged_folder_is_refused_and_left_alone(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    assert message in error_of(PASSER, PASSER, "--results", tmp_path)
    assert {name: (tmp_path / name).read_text() for name in files} == files


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--size=26", "sides"),
        ("--komi=nan", "komi"),
        ("--rules=chess", "unknown rules"),
        ("--time=soon", "time control"),
        ("--move-timeout=nan", "finite"),
        ("--sprt 10 0", "ELO0 below ELO1"),
        ("--openings=no-such-file.sgf", "no-such-file.sgf"),
        ("--referee=no-such-referee", "cannot start"),
    ],
)
def test_bad_options_get_one_line(options, message):
    assert message in error_of(PASSER, PASSER, *options.split())


@posix_only
@pytest.mark.parametrize(("parallel", "sign"), [(1, "SIGINT"), (2, "SIGINT"), (1, "SIGTERM"), (2, "SIGKILL")])
def test_a_stopped_match_leaves_no_engine_and_can_be_resumed(tmp_path, parallel, sign):
    (stall := tmp_path / "stall").touch()
    engine = fake(log=tmp_path, stall=stall)
    words = [engine, engine, "--games=4", "--results", str(tmp_path / "results")]
    command = [*GOENGINE, "match", "--size=5", "--json", f"--parallel={parallel}", *words]

    def moves_asked():
        return sum(line.startswith("genmove") for commands in logs(tmp_path).values() for line in commands)

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_until(lambda: moves_asked() == 3 * parallel)
            assert "another match is running" in error_of(*words)
        finally:
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if sign == "SIGINT" else os.kill)(process.pid, signal.Signals[sign])
        stdout, stderr = process.communicate()

    assert not any(map(is_running, logs(tmp_path)))
    assert b"Traceback" not in stderr
    if sign != "SIGKILL":
        result = json.loads(stdout)
        assert (process.returncode, result["games"], result["complete"]) == (130, parallel, False)
    stall.unlink()
    result = summary(*words)
    assert (tally(result), result["endings"]) == ((4, 2, 2, 0), {"two passes": 4})


def test_gnu_go_beats_an_engine_that_only_passes():
    gnugo = join([peer("gnugo"), "--mode=gtp", "--level=1", "--chinese-rules", "--seed=1"])

    result = summary(gnugo, PASSER, "--size=7", "--komi=0.5", "--games=2", "--opening-moves=0", "--referee", gnugo)

    assert (tally(result), result["endings"]) == ((2, 2, 0, 0), {"two passes": 2})
