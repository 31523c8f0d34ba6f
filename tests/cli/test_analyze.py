import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.cli.options import SearchOptions
from goengine.records.corpus import read_corpus
from goengine.records.reading import parse_records, read_records
from tests.review.support import GAME, ScriptedEngine
from tests.support import GOENGINE, ROOT

SAMPLE = str(ROOT / "sgf_samples" / "pro-9x9-2001.sgf")
UCT = ["--preset", "uct", "--threads", "1", "--seed", "1"]

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs links or pipes")


@pytest.fixture
def engine(monkeypatch, tmp_path):
    """Work in a folder that holds game.sgf, with a scripted engine."""
    scripted = ScriptedEngine()
    monkeypatch.setattr(SearchOptions, "new_engine", lambda self, **overrides: scripted)
    monkeypatch.setenv("GOENGINE_NETWORK", "builtin")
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
        "--sgf game.sgf --force",
        "--sgf - --json",
        "--sgf - --html -",
        "--komi nan",
        "--sgf other.sgf",
        "--sgf absent/out.sgf",
        "--html .",
        "--sgf out --html out",
        "--moves 0",
        "--moves 5-2",
        "--moves x",
        "--moves 20",
        "--moves 3,9",
        "--moves 3,5-2",
        "--player Cy",
        "--player white --moves 3",
        "--try 3",
        "--try 0:D4",
        "--try 3:I4",
        "--try 3:T19",
        "--try 3:D4,D4",
        "--try 10:D4",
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


@pytest.mark.parametrize("option", ["--sgf", "--html"])
@pytest.mark.parametrize(
    "content", ["{game}", "(;SZ[9];B[ee", "(;SZ[99]){game}", "{review}{game}", "{review}Mine", "<p>"]
)
def test_only_force_replaces_what_is_not_a_review(engine, option, content):
    text = content.format(game=GAME, review=analyze("game.sgf", "--sgf", "-").stdout)
    Path("out.txt").write_text(text)

    refused = analyze("game.sgf", option, "out.txt")

    assert (refused.exit_code, "--force" in refused.stderr, Path("out.txt").read_text()) == (1, True, text)
    assert analyze("game.sgf", option, "out.txt", "--force").exit_code == 0
    assert Path("out.txt").read_bytes() == analyze("game.sgf", option, "-").stdout_bytes


@pytest.mark.parametrize("option", ["--sgf", "--html"])
def test_an_empty_file_and_a_review_of_several_games_are_replaced(engine, option):
    Path("out").touch()

    assert [analyze("game.sgf", "game.sgf", option, "out").exit_code for _ in range(2)] == [0, 0]


def test_standard_output_gets_the_file_and_nothing_else(engine):
    output = analyze("game.sgf", "--sgf", "-").stdout_bytes

    assert parse_records(output)[0].sgf.encode() + b"\n" == output and os.listdir() == ["game.sgf"]


@posix
def test_a_link_to_where_standard_output_goes_does_not_replace_it(engine, monkeypatch):
    Path("log").write_text("earlier\n")
    Path("link").symlink_to("log")

    with open("log", "a") as log, monkeypatch.context() as patch, pytest.raises(SystemExit, match="0"):
        patch.setattr(sys, "stdout", log)
        main(["analyze", "game.sgf", "--sgf", "link"])

    assert Path("log").read_text().startswith("earlier\n(;")


@posix
@pytest.mark.parametrize("arguments", ["game.sgf --sgf loop.sgf", "game.sgf --html loop.sgf/page", "loop.sgf", "."])
def test_a_link_loop_is_named(engine, arguments):
    Path("loop.sgf").symlink_to("loop.sgf")

    result = analyze(*arguments.split())

    assert result.exit_code == 1 and "loop.sgf" in result.stderr and "symbolic links" in result.stderr


def test_a_read_only_review_is_refused_before_any_search(engine):
    Path("out").touch(0o444)

    result = analyze("game.sgf", "--html", "out", "--force")

    assert (result.stderr, engine.calls) == ("Error: out: the file is read-only\n", [])


def test_a_folder_that_cannot_be_read_is_an_error_and_the_rest_is_reviewed(engine, monkeypatch):
    def scan(path, real=os.scandir):
        if str(path).endswith("private"):  # Modes would not stop root.
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    Path("private").mkdir()
    monkeypatch.setattr(os, "scandir", scan)

    result = analyze(".", "--json")

    assert (result.exit_code, len(games(result))) == (1, 1)
    assert result.stderr.endswith("private: cannot read the folder: Permission denied\n")
    with pytest.raises(PermissionError):
        read_corpus(Path())


@pytest.mark.parametrize(
    ("moves", "numbers"),
    [("3", [3]), ("2-4", [2, 3, 4]), ("7-", [7, 8]), ("7-99", [7, 8]), ("7-, 1,3 - 4,4", [1, 3, 4, 7, 8])],
)
def test_moves_chooses_what_is_reviewed(engine, moves, numbers):
    (game,) = games(analyze("game.sgf", "--json", "--moves", moves))

    assert [move["number"] for move in game["moves"]] == numbers


@pytest.mark.parametrize(("searches", "lengths"), [(0, []), (1, [0]), (5, [4])])
def test_ctrl_c_keeps_what_is_done_and_ends_the_batch(engine, tmp_path, searches, lengths):
    engine.interrupt_at = searches

    result = analyze("game.sgf", "game.sgf", "--json", "--sgf", "out.sgf")

    assert (result.exit_code, [len(game["moves"]) for game in games(result)]) == (130, lengths)
    assert (tmp_path / "out.sgf").exists() == bool(lengths)


def test_a_partial_review_is_merged_into_the_output(engine):
    Path("two.sgf").write_text(GAME.replace("W[eg]", "W[dg]") + GAME)
    analyze("two.sgf", "--sgf", "out.sgf")
    Path("out.sgf").write_text(Path("out.sgf").read_text().replace("C[goengine: Black", "C[Mine\ngoengine: Black"))
    full = Path("out.sgf").read_text()

    for options in ("--moves 3", "--moves 2,5-7 --force", "--player bob"):
        assert analyze("game.sgf", *options.split(), "--sgf", "out.sgf").exit_code == 0
        assert Path("out.sgf").read_text() == full


def test_an_interrupted_review_leaves_the_fuller_files(engine):
    outputs = ["--sgf", "out.sgf", "--html", "out.html"]
    analyze("game.sgf", *outputs)
    page = Path("out.html").read_bytes()
    engine.leads = [0]
    engine.interrupt_at = len(engine.calls) + 5

    result = analyze("game.sgf", *outputs)

    assert (result.exit_code, Path("out.html").read_bytes(), "left as it was" in result.stderr) == (130, page, True)
    assert "Black loses 2.5 points a move. Worst moves: 3." in Path("out.sgf").read_text()


@pytest.mark.parametrize(
    ("first", "second", "is_refused"),
    [
        ("--html out", "--moves 3 --html out", True),
        ("--html out", "--player black --html out", True),
        ("--html out", "--moves 3 --sgf out", True),
        ("--sgf out", "--moves 3 --html out", True),
        ("--moves 1-4 --html out", "--moves 3-8 --html out", True),
        ("--moves 1-4 --html out", "--moves 1-6 --html out", False),
        ("--moves 4 --html out", "--moves 3 --html out", False),
        ("--sgf out", "--moves 1-99 --html out", False),
    ],
)
def test_only_force_loses_a_fuller_review_that_cannot_be_merged(engine, first, second, is_refused):
    analyze("game.sgf", *first.split())
    earlier = Path("out").read_bytes()
    engine.calls.clear()

    result = analyze("game.sgf", *second.split())

    assert ["--force" in result.stderr, not engine.calls, Path("out").read_bytes() == earlier] == [is_refused] * 3
    assert analyze("game.sgf", *second.split(), "--force").exit_code == 0 and Path("out").read_bytes() != earlier


@pytest.mark.parametrize("form", ["", "--json", "--sgf -", "--html -"])
def test_every_form_says_which_moves_it_covers(engine, form):
    output = analyze("game.sgf", "--moves", "1,4-6", *form.split()).stdout

    assert output.count("This review covers only moves 1, 4-6.") == 1


def test_json_gives_the_tried_lines(engine):
    (game,) = games(analyze("game.sgf", "--json", "--try", "9:Pass", "--try", "2:d4, e4"))

    assert (game["covers"], game["player"], game["tries"][1]["line"]) == ([[2, 2]], None, ["pass"])
    assert game["tries"][0] == {
        "number": 2,
        "line": ["D4", "E4"],
        "winrate": 0.1,
        "score_lead": -10,
        "points_lost": 0,
        "pv": ["F5", "pass", "B2"],
    }


def test_review_is_another_name(engine):
    assert CliRunner().invoke(main, ["review", "game.sgf"]).stdout == analyze("game.sgf").stdout != ""


def test_a_seeded_review_repeats_and_admits_to_having_no_network():
    first, second = (analyze(SAMPLE, "--json", "--visits", "50", *UCT) for _ in range(2))

    assert first.stdout == second.stdout and len(games(first)[0]["moves"]) == 62
    assert first.stderr.count("\n") == 1 and "no network" in first.stderr


def test_a_real_interrupt_ends_a_real_search(tmp_path):
    command = [*GOENGINE, "analyze", SAMPLE, "--seconds", "60", *UCT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()  # The warning comes once the engine is ready.
        process.send_signal(signal.SIGINT)
        try:
            _, errors = process.communicate(timeout=50)
        finally:
            process.kill()

    assert (process.returncode, errors) == (130, "Interrupted.\n")
