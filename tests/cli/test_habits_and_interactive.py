"""The review's two uses of earlier searches: a player's habits over a folder, and `--interactive`."""

import json
import sys
from pathlib import Path

import pytest

from tests.cli.test_analyze import analyze, engine, games  # noqa: F401
from tests.review.support import GAME
from tests.terminal.pseudo_terminal import on_terminal


@pytest.fixture
def scripted(engine, data):  # noqa: F811
    """The folder `games` has Ann as Black, who loses 10 points at move 3, and as White, who loses 3 at move 6."""
    Path("games").mkdir()
    Path("games/1.sgf").write_text(GAME)
    Path("games/2.sgf").write_text(GAME.replace("PB[Ann]PW[Bob]", "PB[Cy]PW[Ann]").replace("W[eg]", "W[dg]"))
    return engine


def test_habits_sum_up_one_players_games_by_phase_and_by_kind(scripted):
    habits = json.loads(analyze("games", "--player", "ann", "--habits", "--json").stdout)

    assert (habits["games"], habits["phases"]["opening"]) == (2, {"moves": 8, "mean_loss": 1.625, "key_mistakes": 2})
    (kind,) = habits["kinds"]
    assert (kind["kind"], kind["games"], kind["points_lost"]) == ("small_move", 2, 13)
    assert [(Path(each["file"]).name, each["number"]) for each in kind["examples"]] == [("1.sgf", 3), ("2.sgf", 6)]


def test_a_folder_with_a_player_ends_with_the_habits_and_json_keeps_to_the_games(scripted):
    text = " ".join(analyze("games", "--player", "ann").stdout.split())

    assert "Playing a small move 2 2 13" in text.partition("The habits of ann in 2 games")[2]
    assert len(games(analyze("games", "--player", "ann", "--json"))) == 2
    assert "habits" not in analyze("games").stdout


@pytest.mark.parametrize("earlier", ["games --player ann", "games", "games/1.sgf games/2.sgf --json"])
def test_a_game_is_not_searched_twice(scripted, earlier):
    wanted = analyze("games", "--player", "ann", "--habits", "--again").stdout
    for path in Path("data/reviews").iterdir():
        path.unlink()
    analyze(*earlier.split())
    scripted.calls.clear()

    assert (analyze("games", "--player", "ann", "--habits").stdout, scripted.calls) == (wanted, [])


@pytest.mark.parametrize("change", ["--again", "--komi 0.5", "--visits 7", "--rules japanese", "--moves 1-6"])
def test_another_question_is_searched_anew(scripted, change):
    analyze("games", "--player", "ann")
    scripted.calls.clear()

    result = analyze("games", "--player", "ann", *change.split())

    assert scripted.calls and "searched before" not in result.stdout


def test_a_damaged_or_interrupted_search_is_made_again(scripted):
    scripted.interrupt_at = 5
    analyze("games", "--player", "ann")
    scripted.interrupt_at = None
    wanted = analyze("games", "--player", "ann").stdout
    for path in Path("data/reviews").iterdir():
        path.write_bytes(path.read_bytes()[:200])

    assert analyze("games", "--player", "ann").stdout == wanted and "searched before" not in wanted


def session(*commands, options=()):
    """Return what is printed after the list of commands."""
    result = analyze("game.sgf", "--interactive", *options, input="".join(f"{each}\n" for each in commands))
    assert result.exit_code == 0
    return " ".join(result.stdout.partition("\nquit\n")[2].split())


def test_the_interactive_review_steps_and_shows_both_lines(scripted):
    assert "White 2 (C7), at #" in session("")
    assert session("m", "m", "back").rpartition("(G7), at #")[0].endswith("Black 5 ")
    assert "5 . . . . X 1 . . . 5" in session("3", "best") and "5 . . . . X 2 . . . 5" in session("3", "why")


def test_a_tried_line_grows_and_shrinks_and_a_bad_command_changes_nothing(scripted):
    text = session("3", "d4", "e5", "zz", "99", "e4", "undo", "quit", "4")

    assert "White E5 is illegal" in text and "'zz' is not a vertex" in text and "Move 99 is not part" in text
    assert text.count("Black tries D4 at move 3") == 2 and "Black tries D4 E4 at move 3" in text
    assert "White 4" not in text


def test_the_quiz_judges_answers_without_giving_them_away(scripted):
    asked = session("quiz", "a9", "d4", "e5", options=["--player", "ann"])
    done = session("quiz", "f5", "", "d4", "", "")

    assert "Question 1 of 1" in asked and "F5" not in asked and "#" not in asked
    assert "That was the game's move" in asked and "D4 loses 10.0 points" in asked and "illegal" in asked
    assert "Right. The best is F5" in done and done.endswith("1 of 2 right at the first try.")


@pytest.mark.parametrize(
    "options",
    ["games --interactive", "game.sgf --interactive --json", "- --interactive", "games --habits"],
)
def test_what_cannot_be_done_is_refused_before_any_search(scripted, options):
    result = analyze(*options.split(), input=GAME)

    assert (result.exit_code, result.stderr.startswith("Error: --"), scripted.calls) == (1, True, [])


def test_a_line_that_had_only_the_quick_search_is_searched_when_it_is_asked_for(scripted):
    def searches(*commands):
        scripted.calls.clear()
        session(*commands, options=["--visits", "10", "--again"])
        return scripted.calls[:]

    review = searches()

    assert searches("3", "best", "why") == review
    assert searches("1", "best")[len(review) :] == [(0, 40, None), (1, 40, None)]


def test_a_terminal_steps_tries_and_takes_the_quiz(tmp_path):
    (tmp_path / "game.sgf").write_text(GAME.replace("B[ee];W[cc];B[aa]", "B[aa];W[cc];B[ee]"))
    options = "--interactive --player ann --visits 20 --threads 1 --seed 1 --network builtin"
    with on_terminal([sys.executable, "-m", "goengine", "review", tmp_path / "game.sgf", *options.split()]) as terminal:
        for keys, expected in [
            ("", "Black 1 (A9), at #"),
            ("\r", "White 2 (C7), at #"),
            ("e5\r", "White tries E5 at move 2"),
            ("quiz\r", "Find the best move"),
            ("a9\r", "That was the game's move"),
            ("quit\r", "0 of 0 right"),
        ]:
            terminal.send(keys)
            terminal.wait_for(expected)
        terminal.send("quit\r")

        assert terminal.exit_status() == 0


def test_only_the_terminal_says_that_a_game_was_searched_before(scripted):
    analyze("games", "--player", "ann")

    result = analyze("games", "--player", "ann", "--html", "out.html", "--sgf", "out.sgf")

    assert "searched before" in result.stdout
    assert "searched before" not in Path("out.html").read_text() + Path("out.sgf").read_text()
