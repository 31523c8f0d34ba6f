import pytest

from goengine.arena.client import EngineFailure, EngineTimeout, GtpClient, Refusal, split_command
from goengine.errors import GoError
from tests.arena.support import fake, is_running, join, logs, posix_only, wait_until


@pytest.mark.parametrize(
    ("command", "windows", "words"),
    [
        ("engine --name 'a b' $HOME;x #1", False, ["engine", "--name", "a b", "$HOME;x", "#1"]),
        (r'"C:\Go Tools\k.exe" -m C:\O' "'" r"Neil\n.gz", True, [r"C:\Go Tools\k.exe", "-m", r"C:\O'Neil\n.gz"]),
    ],
)
def test_commands_are_split_without_a_shell(command, windows, words):
    assert split_command(command, windows) == words


@pytest.mark.parametrize("command", ["", "  ", 'engine "open', "no-such-engine-anywhere"])
def test_a_command_that_cannot_run_is_an_error(command):
    with pytest.raises(GoError, match=r"empty|quotation|cannot start"):
        GtpClient(command)


def test_replies_keep_their_lines_and_a_refusal_leaves_the_engine_usable(tmp_path):
    with GtpClient(fake(log=tmp_path), label="it") as client:
        assert client.send("list_commands").splitlines()[:2] == ["play", "genmove"]
        with pytest.raises(Refusal, match="it refused 'final_score': no"):
            client.send("final_score")
        assert client.send("name") == "Fake"

    assert [commands[-1] for commands in logs(tmp_path).values()] == ["quit"]


def test_an_engine_that_floods_stderr_is_not_blocked():
    with GtpClient(fake("--noisy")) as client:
        assert [client.send("name") for _ in range(5)] == ["Fake"] * 5


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [("crash", "status 1: out of cheese"), ("garbage", r"'\?\[2Jhello', which is not GTP"), ("flood", "over 4 MB")],
)
def test_a_broken_engine_is_described_and_stopped(misdeed, message):
    with GtpClient(fake(replies={"version": misdeed})) as client:
        with pytest.raises(EngineFailure, match=message):
            client.send("version")
        with pytest.raises(EngineFailure, match="not running"):
            client.send("name")


@posix_only
def test_a_hung_engine_is_killed_even_behind_a_script(tmp_path):
    with GtpClient(join(["sh", "-c", f"{fake(log=tmp_path, replies={'version': 'hang'})}; true"])) as client:
        client.send("name")
        with pytest.raises(EngineTimeout):
            client.send("version", timeout=0.1)

    (pid,) = logs(tmp_path)
    wait_until(lambda: not is_running(pid))


def test_leaving_a_stream_interrupts_it_and_keeps_the_replies_in_step():
    with GtpClient(fake()) as client:
        with client.stream("kata-analyze b 10") as lines:
            assert [next(lines), next(lines)] == ["info 1", "info 2"]
        with client.stream("list_commands") as lines:
            assert list(lines) == ["play", "genmove", "time_left", "kata-set-rules"]
        assert client.send("name") == "Fake"
