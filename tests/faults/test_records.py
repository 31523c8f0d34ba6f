"""Small records that were once misread, through the commands that read them. The right values are model-labelled."""

import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.cli.options import SearchOptions
from tests.review.support import ScriptedEngine
from tests.support import GOENGINE

FOLDER = Path(__file__).parent


def run(*arguments, **settings):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False, **settings)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def analyze(monkeypatch):
    """The engine finds that every move loses 20 points."""
    monkeypatch.setattr(SearchOptions, "new_engine", lambda self, **overrides: ScriptedEngine([10, -10]))

    def review(name, *options, edit=("", "")):
        return json.loads(run("analyze", "-", "--json", *options, input=(FOLDER / name).read_text().replace(*edit)))

    return review


@pytest.mark.parametrize("stated", ["", "HA[0]", "HA[2]", "HA[3]", "HA[5]"])
@pytest.mark.parametrize(
    ("name", "length"), [("handicap-as-black-moves.sgf", 3), ("handicap-with-white-passes.sgf", 5)]
)
def test_a_handicap_that_is_played_is_not_graded(analyze, name, length, stated):
    game = analyze(name, edit=("HA[0]" if length == 3 else "FF[4]", stated))

    assert game["handicap"] == 3
    assert [move["points_lost"] for move in game["moves"][: length + 1]] == [0] * length + [20]
    assert min(game["key_moves"]) > length


@pytest.mark.parametrize(
    ("name", "options", "komi", "handicap"),
    [
        ("fox-handicap-with-zero-komi.sgf", [], 0, 2),
        ("one-stone-handicap-without-komi.sgf", [], 0.5, 0),
        ("one-stone-handicap-without-komi.sgf", ["--komi=0"], 0, 0),
        ("wrong-komi-in-record.sgf", ["--komi=7.5"], 7.5, 0),
    ],
)
def test_komi(analyze, name, options, komi, handicap):
    game = analyze(name, *options)

    assert (game["komi"], game["handicap"]) == (komi, handicap)
    assert not any("even game" in note or (options and "komi" in note) for note in game["notes"])


@pytest.mark.parametrize(
    ("name", "options", "result"),
    [
        ("katago-rule-string.sgf", [], "B+5.5"),
        ("ancient-chinese-group-tax.sgf", [], "W+25"),
        ("wrong-komi-in-record.sgf", [], "B+1"),
        ("wrong-komi-in-record.sgf", ["--komi=7.5"], "W+6.5"),
    ],
)
def test_result(name, options, result):
    assert run("score", str(FOLDER / name), "--preset=uct", "--threads=1", *options).endswith(f"Result: {result}\n")


def test_a_query_may_give_its_rules_as_one_word():
    command = [*GOENGINE, "analysis", "--preset=uct", "--threads=1"]

    reply = subprocess.run(command, input=(FOLDER / "katago-rule-string.json").read_bytes(), capture_output=True).stdout

    assert json.loads(reply)["rootInfo"]["currentPlayer"] == "W"
