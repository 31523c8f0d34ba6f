import os
import sys
from contextlib import ExitStack

import click
import pytest

from goengine.cli.offer import mention_network, offer_network
from goengine.network.catalogue import BUILTIN
from goengine.network.choice import choose_network
from tests.network.mirror import CONTENT

pty = pytest.importorskip("pty")
pytestmark = pytest.mark.usefixtures("mirror")

END = "The end."


def review(typed="", pipes=(), side=19):
    """Do as a review does, on a pseudo-terminal but for `pipes`. Return its network, and the lines on the screen."""
    screen, terminal = pty.openpty()
    with ExitStack() as stack:
        stack.callback(os.close, screen)
        stack.callback(os.close, terminal)
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("TTY_COMPATIBLE", "0")  # no progress bar
        for name, mode in [("stdin", "r"), ("stdout", "w"), ("stderr", "w")]:
            target = os.devnull if name in pipes else os.dup(terminal)
            patch.setattr(sys, name, stack.enter_context(open(target, mode, buffering=1)))
        os.write(screen, f"{typed}\x04".encode())  # Ctrl-D ends a question that was not expected.
        offer_network(side, side)
        network = choose_network(1, None, 2, side, side)
        mention_network(side, side)
        os.write(terminal, END.encode())
        shown = ""
        while END not in shown:
            shown += os.read(screen, 4096).decode()
    return network, shown.replace(typed.replace("\n", "\r\n"), "", 1).removesuffix(END).splitlines()


def test_a_yes_downloads_the_network_and_the_review_uses_it():
    network, lines = review("y\n")

    assert (network.name, network.read_bytes()) == ("b10c384.bin.gz", CONTENT)
    assert "MB, from 127.0.0.1, under KataGo's MIT-style licence" in lines[1]
    assert review() == (network, [])


def test_a_no_is_remembered(mirror):
    network, lines = review("n\n")

    assert network == BUILTIN and lines[-1].endswith("goengine networks get b10c384")
    assert (review(), mirror.starts) == ((BUILTIN, []), [])


def test_no_answer_is_neither_a_yes_nor_a_no(mirror):
    with pytest.raises(click.Abort):
        review()

    assert mirror.starts == []
    assert review("y\n")[0] != BUILTIN


@pytest.mark.parametrize("pipes", [["stdin"], ["stdout"], ["stdin", "stdout"]])
def test_on_a_pipe_nothing_is_asked_and_one_line_says_how_to_get_it(mirror, pipes):
    network, (line,) = review(pipes=pipes)

    assert (network, mirror.starts) == (BUILTIN, [])
    assert line.endswith("run: goengine networks get b10c384")


def test_a_failed_download_costs_one_line_and_the_next_review_may_resume_it(mirror, monkeypatch):
    monkeypatch.setenv("GOENGINE_NETWORKS_URL", f"{mirror.url}/cut")
    network, lines = review("y\n")
    assert (network, len(lines)) == (BUILTIN, 3)
    assert f"Going on with the built-in network: {mirror.url}/cut/" in lines[-1]

    monkeypatch.delenv("GOENGINE_NETWORKS_URL")
    assert (review("y\n")[0].read_bytes(), mirror.starts) == (CONTENT, [0, 100_000])


@pytest.mark.parametrize("answer", ["y\n", "n\n"])
def test_a_data_folder_that_cannot_be_written_does_not_stop_the_review(data, answer):
    data.rmdir()
    data.touch()

    assert review(answer)[0] == BUILTIN


@pytest.mark.parametrize(
    ("name", "side", "is_better"), [("b10c128", 19, True), ("9x9", 9, True), ("9x9", 19, False), ("human", 19, False)]
)
def test_nothing_is_said_when_a_better_network_is_installed(data, name, side, is_better):
    (data / f"{name}.bin.gz").touch()

    assert len(review(pipes=["stdout"], side=side)[1]) == (0 if is_better else 1)
    assert bool(review("n\n", side=side)[1]) != is_better
