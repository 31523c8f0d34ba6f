from click.testing import CliRunner

from goengine.cli.main import main
from goengine.records.writing import game_to_sgf
from tests.support import game_from_diagram

FINISHED = """
    . X . X O . O
    X X X X O O O
    . . . X O . .
    . O . X O O O
    X X X X O . O
"""


def score(data, *options):
    return CliRunner().invoke(main, ["score", "-", "--preset", "uct", "--threads", "1", *options], input=data)


def test_dead_stones_are_shown_and_counted_by_the_rules():
    data = game_to_sgf(game_from_diagram(FINISHED, komi=0.5, rules="chinese"))

    lines = score(data).stdout.splitlines()

    assert " 2 b o b X O O O " in lines
    assert lines[-3:] == ["Dead black stones: none", "Dead white stones: B2", "Result: B+4.5"]
    assert score(data, "--rules", "stone-scoring", "--seed", "1").stdout.startswith(
        "standard input: 7x5, komi 0.5, Stone"
    )


def test_counting_builds_no_engine(monkeypatch):
    monkeypatch.setattr("goengine.engine.engine.Engine.__init__", None)

    assert score(game_to_sgf(game_from_diagram(FINISHED))).exit_code == 0


def test_an_unfinished_game_is_called_so():
    assert "looks unfinished" in score("(;SZ[9];B[cc];W[gg])").stdout


def test_a_record_with_an_illegal_move_gets_no_score():
    result = score("(;SZ[9];B[ee];W[ee];B[cc])")

    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "Error: standard input: move 2: White E5 is illegal: the point is occupied\n"


def test_help_lists_only_the_options_that_change_the_count():
    lines = score("", "--help").stdout.splitlines()

    assert [line.split()[0] for line in lines if line.startswith("  --")] == ["--komi", "--rules"]
