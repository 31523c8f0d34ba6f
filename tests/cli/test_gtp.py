"""`goengine gtp` as a process, over real pipes."""

import subprocess
import sys

import pytest

from tests.protocols.controller import PATIENCE, QUICK, READY, InProcess, cold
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

        assert gtp.outcome() == (0, READY)
    assert [line[24:] for line in (tmp_path / "gtp.log").read_text().splitlines()[:2]] == ["< 1 name", "> =1 KataGo"]


def test_the_end_of_input_ends_it_while_it_ponders():
    with InProcess(
        "gtp", "--preset", "uct", "--threads", "1", "--memory", "32", "--seconds", "0.05", "--ponder"
    ) as gtp:
        assert gtp.ok("kata-get-param ponderingEnabled") == "true"
        gtp.ok("boardsize 9 / genmove b")

        gtp.commands.close()

        assert gtp.outcome() == (0, READY)


def test_commands_piped_from_a_file_are_all_answered_even_without_a_last_newline():
    done = subprocess.run([*GOENGINE, *QUICK], input=b"boardsize 5\nplay b C3\nlist_stones b", capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"= \n\n= \n\n= C3\n\n", READY.encode())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_ends_it_quietly_while_it_waits_for_the_compiler(tmp_path):
    with InProcess("gtp", *QUICK, **cold(tmp_path)) as gtp:
        gtp.write("name\ngenmove b\n")
        gtp.response()

        gtp.process.terminate()

        assert gtp.outcome() in [(0, ""), (0, READY)]


@pytest.mark.parametrize("command", [b"name\n", b"lz-analyze 1\n"])
def test_closing_its_output_ends_it_quietly(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*GOENGINE, *QUICK], **pipes) as process:
        process.stdout.close()
        process.stdin.write(command)
        process.stdin.flush()

        assert (process.wait(PATIENCE), process.stderr.read()) == (0, READY.encode())


@pytest.mark.parametrize("input_ends", [True, False])
def test_a_bad_network_ends_it_with_one_line(tmp_path, input_ends):
    with InProcess("gtp", "--network", tmp_path / "absent.bin.gz") as gtp:
        if input_ends:
            gtp.commands.close()

        status, message = gtp.outcome()

        assert (status, gtp.line()) == (1, "")
        assert message.startswith("Error: ") and "absent.bin.gz" in message and message.count("\n") == 1


def test_katagos_command_line_works_and_a_damaged_network_is_owned_up_to(tmp_path):
    (tmp_path / "gtp.cfg").write_text("rules = japanese\nmaxVisits = 500\nlagBuffer = 1.0\nlogDir = logs\n")
    (tmp_path / "damaged.bin.gz").write_bytes(b"\x1f\x8b cut short")
    theirs = ["-model", "damaged.bin.gz", "-config", "gtp.cfg", "-override-config", "maxVisits=7,defaultBoardSize=5"]
    with InProcess("gtp", *theirs, "--lag", "0", "--sgf-dir", "games", "--log", "gtp.log", cwd=tmp_path) as gtp:
        assert gtp.ok("name").startswith("KataGo") and "could not load damaged.bin.gz" in gtp.ok("version")
        assert "TERRITORY" in gtp.ok("kata-get-rules") and gtp.ok("kata-get-param lagBuffer") == "0.0"
        gtp.ok("genmove b / quit")

        status, notes = gtp.outcome()
    unused, fallback, ready = notes.splitlines(keepends=True)
    assert (status, unused, ready) == (0, "goengine: these settings are not used: logDir\n", READY)
    assert "damaged.bin.gz" in fallback and "instead" in fallback
    (record,) = (tmp_path / "games").iterdir()
    assert "SZ[5]" in record.read_text() and ", 7 visits, " in (tmp_path / "gtp.log").read_text()


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("gtp", "name\ngenmove b\n"),
        ("analysis", '{"id":"a","boardXSize":9,"boardYSize":9,"moves":[]}\n{"id":"b","action":"query_version"}\n'),
    ],
    ids=["gtp", "analysis"],
)
def test_a_silent_search_ends_when_the_client_dies(command, lines):
    arguments = [*GOENGINE, command, *QUICK, "--visits", "2000000000"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            process.stdin.write(lines.encode())
            process.stdout.readline()

            process.stdin.close()
            process.stdout.close()

            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
