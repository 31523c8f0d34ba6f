"""`goengine gtp` as a process, over real pipes."""

import os
import subprocess
import sys

import pytest

from tests.protocols.controller import PATIENCE, InProcess
from tests.support import GOENGINE

QUICK = ("--preset", "uct", "--threads", "1", "--visits", "10", "--memory", "32")


@pytest.fixture
def cold(tmp_path):
    """Settings for a process that has to compile everything."""
    return {"env": os.environ | {"GOENGINE_CACHE_DIR": str(tmp_path / "cache")}}


def test_the_handshake_needs_neither_numpy_nor_numba():
    script = "import sys, goengine.cli.main, goengine.cli.gtp; print({'numpy', 'numba'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_a_gui_gets_bare_responses_with_the_name_it_needs_and_a_log(tmp_path, cold):
    folder = tmp_path / "a folder"
    folder.mkdir()
    with InProcess("--name", "KataGo", "--report-version", "1.15", "--log", "gtp.log", cwd=folder, **cold) as gtp:
        gtp.write("1 name\r\n")
        assert (gtp.line(), gtp.line()) == ("=1 KataGo\n", "\n")
        assert gtp.ok("version") == "1.15"
        assert float(gtp.ok("cputime")) > 0
        gtp.ok("quit")

        assert gtp.outcome() == (0, "")
    assert [line[24:] for line in (folder / "gtp.log").read_text().splitlines()[:2]] == ["< 1 name", "> =1 KataGo"]


def test_a_long_game_leaves_stderr_empty_and_closing_the_input_ends_an_analysis():
    with InProcess("gtp", *QUICK, "--no-resign") as gtp:
        gtp.ok("boardsize 9 / komi 80")
        assert "resign" not in [gtp.ok(f"genmove {colour}") for colour in "bw" * 100]
        gtp.ok("clear_board")
        gtp.write("lz-analyze 1\n")
        assert (gtp.line(), gtp.line()[:5]) == ("=\n", "info ")

        gtp.commands.close()

        gtp.response()
        assert gtp.outcome() == (0, "")


def test_commands_piped_from_a_file_are_all_answered_even_without_a_last_newline():
    done = subprocess.run([*GOENGINE, *QUICK], input=b"boardsize 5\nplay b C3\nlist_stones b", capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"= \n\n= \n\n= C3\n\n", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_ends_it_quietly_while_it_waits_for_the_compiler(cold):
    with InProcess("gtp", *QUICK, **cold) as gtp:
        gtp.write("name\ngenmove b\n")
        gtp.response()

        gtp.process.terminate()

        assert gtp.outcome() == (0, "")


def test_closing_its_output_ends_it_quietly(cold):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*GOENGINE, *QUICK], **pipes, **cold) as process:
        process.stdout.close()
        process.stdin.write(b"name\n")
        process.stdin.flush()

        assert (process.wait(PATIENCE), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize("input_ends", [True, False])
def test_a_bad_network_ends_it_with_one_line(tmp_path, input_ends):
    with InProcess("gtp", "--network", tmp_path / "absent.bin.gz") as gtp:
        if input_ends:
            gtp.commands.close()

        status, message = gtp.outcome()

        assert (status, gtp.line()) == (1, "")
        assert message.startswith("Error: ") and "absent.bin.gz" in message and message.count("\n") == 1
