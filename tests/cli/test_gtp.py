"""`goengine gtp` as a process, over real pipes."""

import subprocess
import sys

import pytest

from tests.protocols.controller import PATIENCE, QUICK, InProcess, cold
from tests.support import GOENGINE


def test_the_handshake_needs_neither_numpy_nor_numba():
    script = "import sys, goengine.cli.main, goengine.cli.gtp; print({'numpy', 'numba'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_name_and_the_version_can_be_chosen_and_the_conversation_logged(tmp_path):
    with InProcess(*QUICK, "--name", "KataGo", "--report-version", "1.15", "--log", "gtp.log", cwd=tmp_path) as gtp:
        assert gtp.send("1 name") == "=1 KataGo"
        assert gtp.ok("version") == "1.15"
        assert float(gtp.ok("cputime")) > 0
        gtp.ok("quit")

        assert gtp.outcome() == (0, "")
    assert [line[24:] for line in (tmp_path / "gtp.log").read_text().splitlines()[:2]] == ["< 1 name", "> =1 KataGo"]


def test_the_end_of_input_ends_it_while_it_ponders():
    with InProcess(
        "gtp", "--preset", "uct", "--threads", "1", "--memory", "32", "--seconds", "0.05", "--ponder"
    ) as gtp:
        assert gtp.ok("kata-get-param ponderingEnabled") == "true"
        gtp.ok("boardsize 9 / genmove b")

        gtp.commands.close()

        assert gtp.outcome() == (0, "")


def test_commands_piped_from_a_file_are_all_answered_even_without_a_last_newline():
    done = subprocess.run([*GOENGINE, *QUICK], input=b"boardsize 5\nplay b C3\nlist_stones b", capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"= \n\n= \n\n= C3\n\n", b"")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_ends_it_quietly_while_it_waits_for_the_compiler(tmp_path):
    with InProcess("gtp", *QUICK, **cold(tmp_path)) as gtp:
        gtp.write("name\ngenmove b\n")
        gtp.response()

        gtp.process.terminate()

        assert gtp.outcome() == (0, "")


@pytest.mark.parametrize("command", [b"name\n", b"lz-analyze 1\n"])
def test_closing_its_output_ends_it_quietly(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*GOENGINE, *QUICK], **pipes) as process:
        process.stdout.close()
        process.stdin.write(command)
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
