import json
import signal
import subprocess

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.cli.options import SearchOptions
from goengine.records.reading import read_records
from tests.review.support import GAME, ScriptedEngine
from tests.support import GOENGINE, ROOT

SAMPLE = str(ROOT / "sgf_samples" / "pro-9x9-2001.sgf")
UCT = ["--preset", "uct", "--threads", "1", "--seed", "1"]


@pytest.fixture
def engine(monkeypatch, tmp_path):
    """Work in a folder that holds game.sgf, with a scripted engine."""
    scripted = ScriptedEngine()
    monkeypatch.setattr(SearchOptions, "new_engine", lambda self, **overrides: scripted)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.sgf").write_text(GAME)
    return scripted


def analyze(*arguments, **settings):
    return CliRunner().invoke(main, ["analyze", *arguments], catch_exceptions=False, **settings)


def games(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_games_are_reviewed_in_parallel_and_a_bad_one_does_not_stop_the_rest(tmp_path):
    (tmp_path / "bad.sgf").write_text("(;SZ[99])")

    result = analyze(
        SAMPLE, str(tmp_path / "bad.sgf"), SAMPLE, *UCT, "--visits=5", "--moves=1-4", "--parallel=2", "--json"
    )

    assert ([len(game["moves"]) for game in games(result)], result.exit_code) == ([4, 4], 1)
    assert "bad.sgf" in result.stderr


@pytest.mark.parametrize("source", [["game.sgf"], ["-"], [], ["."]])
def test_json_describes_each_move(engine, source):
    result = analyze(*source, "--json", input=GAME)

    (game,) = games(result)
    wanted = {"number": 3, "color": "B", "vertex": "A9", "winrate": 0.1, "score_lead": -10, "points_lost": 10}
    assert game["moves"][2].items() >= (wanted | {"best": "F5", "pv": ["F5", "pass", "B2"]}).items()
    assert (result.exit_code, result.stderr, game["key_moves"]) == (0, "", [3, 6])


def test_bad_files_do_not_stop_a_batch(engine, tmp_path):
    (tmp_path / "three.sgf").write_text(f"(;SZ[99]){GAME}(;SZ[9];B[ee];W[ee])")

    result = analyze("absent.sgf", "three.sgf", "game.sgf", "--json", "--sgf", "out.sgf", "--html", "out.html")

    assert (result.exit_code, [len(game["moves"]) for game in games(result)]) == (1, [8, 1, 8])
    assert [line.split(": ")[1:3] for line in result.stderr.splitlines()] == [
        ["absent.sgf", "cannot read the file"],
        ["three.sgf", "game 1"],
        ["three.sgf", "move 2"],
    ]
    assert len(read_records("out.sgf")) == 3 and b"Ann" in (tmp_path / "out.html").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        "--sgf game.sgf",
        "--html ./game.sgf",
        "--sgf other.sgf",
        "--sgf absent/out.sgf",
        "--html .",
        "--sgf out --html out",
        "--moves 0",
        "--moves 5-2",
        "--moves x",
        "--moves 20",
    ],
)
def test_a_bad_option_is_refused_before_any_search(engine, tmp_path, options):
    (tmp_path / "other.sgf").write_text(GAME)

    result = analyze("game.sgf", *options.split())

    assert result.exit_code in (1, 2) and result.stderr.splitlines()[-1].startswith("Error: ")
    assert engine.calls == [] and {path.read_text() for path in tmp_path.iterdir()} == {GAME}


def test_an_earlier_review_is_replaced_and_not_taken_for_input(engine):
    results = [analyze(".", "--json", "--sgf", "out.sgf") for _ in range(2)]

    assert [(result.exit_code, len(games(result))) for result in results] == [(0, 1), (0, 1)]


@pytest.mark.parametrize(("moves", "numbers"), [("3", [3]), ("2-4", [2, 3, 4]), ("7-", [7, 8]), ("7-99", [7, 8])])
def test_moves_chooses_what_is_reviewed(engine, moves, numbers):
    (game,) = games(analyze("game.sgf", "--json", "--moves", moves))

    assert [move["number"] for move in game["moves"]] == numbers


@pytest.mark.parametrize(("searches", "lengths"), [(0, []), (1, [0]), (5, [4])])
def test_ctrl_c_keeps_what_is_done_and_ends_the_batch(engine, tmp_path, searches, lengths):
    engine.interrupt_at = searches

    result = analyze("game.sgf", "game.sgf", "--json", "--sgf", "out.sgf")

    assert (result.exit_code, [len(game["moves"]) for game in games(result)]) == (130, lengths)
    assert (tmp_path / "out.sgf").exists() == bool(lengths)


def test_a_seeded_review_repeats_and_admits_to_having_no_network():
    first, second = (analyze(SAMPLE, "--json", "--visits", "50", *UCT) for _ in range(2))

    assert first.stdout == second.stdout and len(games(first)[0]["moves"]) == 62
    assert first.stderr.count("\n") == 1 and "no network" in first.stderr


def test_a_real_interrupt_ends_a_real_search(tmp_path):
    command = [*GOENGINE, "analyze", SAMPLE, "--seconds", "60", *UCT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()  # The warning comes once the engine is ready.
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=50)

    assert (process.returncode, errors) == (130, "Interrupted.\n")
