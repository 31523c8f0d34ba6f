import signal
import subprocess

import pytest
from click.testing import CliRunner

from goengine import Engine
from goengine.cli.main import main
from goengine.play.saved_game import load_game
from tests.support import GOENGINE
from tests.terminal.pseudo_terminal import LEFT, on_terminal


def test_a_game_on_a_terminal_is_killed_resumed_finished_and_reviewed(data):
    (data / "download-declined").touch()
    path = data / "game.sgf"
    options = ["--seed", "1", "--visits", "8", "--threads", "1", "--no-resign"]
    with on_terminal([*GOENGINE, "play", "--size", "7", "--level", "15k", "--sgf", path, *options]) as terminal:
        terminal.wait_for("Your move")
        terminal.click(10, 4)
        terminal.wait_for("Move 2: White")
        terminal.process.kill(signal.SIGKILL)
    assert load_game(path).game.moves[0].vertex == "D4"

    user = Engine(threads=1, visits=8, memory=4, seed=1, resign=False)
    with on_terminal([*GOENGINE, "play", path, *options], lines=60) as terminal:
        terminal.wait_for("goengine 15k")
        terminal.send(LEFT * 7 + "\r")
        number = 4
        while terminal.wait_for("Review the game?", f"Move {number}: White") != "Review the game?":
            game = load_game(path).game
            if game.passes < 2:
                terminal.send(user.choose_move(game).vertex + "\r")
            number += 2
        terminal.wait_for("Dead stones")
        terminal.send("yes\r")
        terminal.wait_for("Reviewed with")
    saved = load_game(path)
    assert saved.game.moves[2].vertex[0] == "A" and saved.game.passes == 2
    assert saved.result == user.judge(saved.game).result


def test_on_a_pipe_it_suggests_a_handicap_and_saves_in_the_data_folder(data):
    command = [*GOENGINE, "play", "--size", "9", "--rank", "2 Kyu", "--level", "15K"]

    done = subprocess.run(command, input=b"\xff\ne5\n", capture_output=True, check=True)

    (path,) = (data / "games").iterdir()
    saved = load_game(path)
    assert b"you give 3 stones" in done.stdout and b"\x1b" not in done.stdout and str(path).encode() in done.stdout
    assert (saved.colour, saved.game.handicap, saved.game.komi, len(saved.game.moves)) == ("white", 3, 0.5, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--level 25k", "not a level"),
        ("--rank strong", "not a rank"),
        ("--time soon", "not a time control"),
        ("--size 3 --handicap 9", "cannot take a handicap"),
        ("--sgf old.sgf", "exists"),
        ("old.sgf --sgf old.sgf", "holds more"),
        ("old.sgf --size 13", "for a new game"),
        ("new.sgf", "does not exist"),
        ("--sgf no/new.sgf", "No such file"),
    ],
)
def test_bad_arguments_name_the_cause_and_change_nothing(data, monkeypatch, arguments, cause):
    monkeypatch.chdir(data)
    (data / "old.sgf").write_text("(;SZ[9];B[ee]C[mine])")

    result = CliRunner().invoke(main, ["play", *arguments.split()])

    assert result.exit_code in (1, 2) and cause in result.output
    assert [path.read_text() for path in data.iterdir()] == ["(;SZ[9];B[ee]C[mine])"]
