"""`goengine analysis` as a process, over real pipes."""

import json
import os
import re
import subprocess
import sys

import pytest

from goengine.protocols.katago import MAX_CONFIG_BYTES
from tests.protocols.controller import PATIENCE
from tests.protocols.json_client import ENDLESS, QUICK, Process, is_final, query
from tests.support import GOENGINE, katago_network

ALARMS = re.compile(r"error|exception|what\(\)|traceback", re.IGNORECASE)
SMALL = ("--threads", "1", "--memory", "32")
VERSION = {"id": "query_version", "action": "query_version"}


@pytest.fixture
def cold(tmp_path):
    """Settings for a process that has to compile everything."""
    return {"env": os.environ | {"GOENGINE_CACHE_DIR": str(tmp_path / "cache")}}


def ends_quietly(client):
    status, notes = client.outcome()
    return status == 0 and not ALARMS.search(notes)


def test_actions_need_neither_numpy_nor_numba():
    script = "import sys, goengine.cli.main, goengine.cli.analysis; print({'numpy', 'numba'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_ogataks_session(tmp_path):
    def analyse(name, moves, **fields):
        wanted = dict.fromkeys(["includePolicy", "includeOwnership", "includeMovesOwnership"], True)
        fixed = {"rules": "Chinese", "komi": 7.5, "maxVisits": 1_000_000, "analysisPVLen": 32, "initialStones": []}
        reports = {"reportDuringSearchEvery": 0.1, "firstReportDuringSearchAfter": 0.05}
        settings = {"reportAnalysisWinratesAs": "BLACK", "wideRootNoise": 0.04}
        client.put(query(name, moves, 9, **wanted, **fixed, **reports, overrideSettings=settings, **fields))
        return client.until(lambda message: message["id"] == name)[-1]

    def stop(name):
        client.put(message := {"id": f"stop!{name}", "action": "terminate", "terminateId": name})
        return client.until(lambda reply: reply["id"] == message["id"])[-1] == message

    anything = tmp_path / "an exception, or error.txt"
    anything.write_text("Any file will do.")
    with Process("-config", anything, "-model", anything, "-quit-without-waiting", *SMALL, cwd=tmp_path) as client:
        too_big = {
            "id": "test_bs29",
            "rules": "Chinese",
            "boardXSize": 29,
            "boardYSize": 29,
            "maxVisits": 1,
            "moves": [],
        }
        client.put(VERSION, too_big)
        assert tuple(map(int, client.get()["version"].split("."))) >= (1, 12, 0)
        assert client.get()["field"] == "boardXSize"

        report = analyse("node_1:1", "", initialPlayer="B")
        assert report["isDuringSearch"] and report["moveInfos"] and "thisHash" not in report["rootInfo"]
        assert (len(report["ownership"]), len(report["policy"])) == (81, 82)
        assert stop("node_1:1")
        report = analyse("node_2:2", "B E5", avoidMoves=[{"player": "W", "moves": ["C3"], "untilDepth": 1}])
        assert report["rootInfo"]["currentPlayer"] == "W"
        assert stop("node_2:2") and stop("node_2:2")
        analyse("node_3:3", "B E5, W C3")
        client.rest()

        status, notes = client.outcome()
    (alert,) = filter(ALARMS.search, notes.splitlines())
    assert status == 0 and re.search("error: goengine cannot load the network .* exception .* instead", alert)


def test_a_network_that_loads_is_used_and_the_queue_is_finished_at_the_end_of_input(tmp_path):
    config = tmp_path / "analysis.cfg"
    config.write_text("# maxVisits = 1\nmaxVisits = 9 # few\nreportAnalysisWinratesAs = WHITE\nlogDir = x\n", "utf-16")
    overrides = "homeDataDir=C:\\Doe, J\\.katrain,reportAnalysisWinratesAs=BLACK"
    arguments = ["-model", katago_network("b6c96*.bin.gz"), "-human-model", "absent", "-analysis-threads", 4]
    with Process(*arguments, "-config", config, "-override-config", overrides, *SMALL) as client:
        client.put(query("a", "B C3", 9, maxVisits=None, komi=-10), query("b", "B C4", 9, maxVisits=3))

        first, second = (result["rootInfo"] for result in client.rest())

        assert (first["visits"], second["visits"]) == (9, 3) and first["scoreLead"] > 5
        status, notes = client.outcome()
    assert status == 0 and "ready, with the network g170-b6c96" in notes and not ALARMS.search(notes)


def test_our_options_beat_katagos_and_a_config_that_is_not_one_is_set_aside(tmp_path):
    (large := tmp_path / "large").write_text("maxVisits = 0\n".ljust(MAX_CONFIG_BYTES + 1))
    with Process(
        "-model", "absent", "-config", large, "-override-config", "maxVisits=3", "--visits", 7, *QUICK
    ) as client:
        client.put(query(maxVisits=None))

        assert [result["rootInfo"]["visits"] for result in client.rest()] == [7]
        notes = client.outcome()[1]
    assert "-model is not used" in notes and "is not used as -config" in notes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-model", "absent.bin.gz"], "absent.bin.gz"),
        (["-config", "absent.cfg"], "absent.cfg"),
        (["-override-config", "maxVisits=many"], "-override-config: maxVisits: expected a whole number"),
        (["--set", "absent=1", *QUICK], "unknown setting"),
    ],
)
def test_a_bad_option_ends_it_with_one_line(arguments, cause):
    with Process(*arguments) as client:
        assert client.rest() == []

        status, notes = client.outcome()
    (line,) = (line for line in notes.splitlines() if not line.startswith("goengine: "))
    assert status == 1 and line.startswith("Error: ") and cause in line


def test_actions_are_answered_and_the_end_of_input_obeyed_before_anything_is_compiled(cold):
    with Process("-quit-without-waiting", *QUICK, **cold) as client:
        client.put(query(), VERSION, {"id": "stop", "action": "terminate", "terminateId": "q"})

        version, _, last = client.rest()

        assert version["version"] and last["noResults"] and is_final(last)
        status, notes = client.outcome()
    assert status == 0 and "ready" not in notes


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_ends_a_search_quietly():
    with Process(*QUICK) as client:
        client.put(query(**ENDLESS))
        client.get()

        client.process.terminate()

        assert ends_quietly(client)


def test_closing_its_output_ends_a_search_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*GOENGINE, "analysis", *QUICK], **pipes, text=True) as process:
        process.stdout.close()
        print(json.dumps(query(**ENDLESS)), file=process.stdin, flush=True)

        assert process.wait(PATIENCE) == 0
        assert not ALARMS.search(process.stderr.read())
