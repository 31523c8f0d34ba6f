import json

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.records.reading import read_records
from goengine.records.syntax import parse_tree

THREE = "AB[aq][bq][cq][dq][eq][er][es]AW[ar][br][cr][dr][ds]"  # White has a straight three, with B1 in the middle.
PROBLEM = f"(;SZ[19]{THREE})"


def solve(*arguments, data=None):
    options = ["--threads", "1", "--visits", "200", "--seed", "1", "--memory", "16"]
    return CliRunner().invoke(main, ["solve", *options, *map(str, arguments)], input=data, catch_exceptions=False)


def answers(*arguments, data=None):
    return [json.loads(line) for line in solve(*arguments, "--json", data=data).stdout.splitlines()]


def test_the_answer_says_what_was_assumed_and_has_a_numbered_diagram():
    text = solve("-", "--try", "a1", data=PROBLEM).stdout

    assert "Black moves, and attacks White's 5 stones at A2, in A1:F4." in text
    assert "The file does not say who moves" in text
    assert "Black plays B1: White dies.\nThis is proved" in text
    assert " 1  .  1  .  o  X  -" in text
    assert "If White moves first, White lives (proved): B1." in text
    assert "Your A1 fails: White lives (proved). Play goes on B1." in text


def test_problems_are_read_however_they_were_saved(tmp_path):
    (tmp_path / "a.sgf").write_text(f"(;SZ[19]PL[W]{THREE})(;SZ[19];{THREE})")
    (tmp_path / "b.sgf").write_text(f"(;SZ[19]{THREE}(;W[bs]C[RIGHT])(;W[as];B[bs]))")

    found = answers(tmp_path)

    assert [(each["number"], each["to_move"], each["status"]) for each in found] == [
        (1, "white", "alive"),
        (2, "black", "dead"),
        (1, "white", "alive"),
    ]
    expected = {"move": "B1", "moves": ["B1"], "proven": True, "line": ["B1"], "target": "A2", "region": ["A1", "F4"]}
    assert all(each.items() >= expected.items() for each in found)


def test_a_group_is_taken_from_a_game():
    black = ["aq", "bq", "cq", "dq", "eq", "er", "es", "pd"]
    white = ["ar", "br", "cr", "dr", "ds", "pp", "dd", "bs"]
    game = "(;SZ[19]" + "".join(f";B[{one}];W[{other}]" for one, other in zip(black, white, strict=True)) + ")"

    assert [each["status"] for each in answers("-", "--move", 15, "--target", "d1", data=game)] == ["dead"]
    assert "name a group with --target" in solve("-", data=game).stderr


def test_the_tree_marks_right_and_wrong_lines_and_is_a_problem_itself(tmp_path):
    out = tmp_path / "out.sgf"

    for _ in range(2):  # Its own output may be replaced.
        assert solve("-", "--sgf", out, data=PROBLEM).exit_code == 0

    right, *wrong = parse_tree(out.read_text())[0].children
    assert right.properties["B"] == ["bs"] and "TE" in right.properties and "RIGHT" in out.read_text()
    assert sorted((node.properties["B"], node.children[0].properties["W"]) for node in wrong) == [
        (["as"], ["bs"]),
        (["cs"], ["bs"]),
    ]
    assert all("BM" in node.properties for node in wrong)
    assert len(read_records(out)) == 1 and answers(out)[0]["move"] == "B1"


def test_no_other_file_is_overwritten(tmp_path):
    path = tmp_path / "problem.sgf"
    path.write_text(PROBLEM)

    assert "--force" in solve("-", "--sgf", path, data=PROBLEM).stderr
    assert solve(path, "--sgf", path, "--force").exit_code == 1
    assert path.read_text() == PROBLEM


def test_a_bad_problem_does_not_stop_the_rest():
    result = solve("-", "--json", data=f"(;SZ[19]){PROBLEM}")

    assert (result.exit_code, result.stderr) == (1, "Error: standard input: there are no stones on the board\n")
    assert json.loads(result.stdout)["number"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--move", 5], "only 0 moves"),
        (["--try", ","], "--try takes moves"),
        (["--json", "--sgf", "-"], "only one of"),
        (["--region", "corner"], "two opposite corners"),
        (["no-such-file.sgf"], "no-such-file.sgf"),
    ],
)
def test_bad_input_is_named(arguments, message):
    result = solve("-", *arguments, data=PROBLEM)

    assert result.exit_code == 1 and message in result.stderr


def test_analyze_points_to_solve():
    result = CliRunner().invoke(main, ["analyze", "-", "--visits", "2", "--threads", "1"], input=PROBLEM)

    assert "use `goengine solve`" in result.stderr
