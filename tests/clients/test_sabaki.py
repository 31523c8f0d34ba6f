"""The engine under Sabaki's own controller, npm's @sabaki/gtp. `sabaki.js` holds the conversation."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.protocols.controller import PATIENCE, QUICK, blocks
from tests.support import GOENGINE, ROOT, peer

PACKAGE = ROOT / ".peers" / "sabaki" / "node_modules" / "@sabaki" / "gtp"


@pytest.fixture(scope="module")
def seen():
    if not PACKAGE.is_dir():
        pytest.skip("@sabaki/gtp is absent: npm install --prefix .peers/sabaki @sabaki/gtp@3.0.0")
    command = [peer("node"), Path(__file__).with_name("sabaki.js"), PACKAGE, *GOENGINE, *QUICK]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_starts_and_quits_with_no_failure_and_no_noise(seen):
    name, _, protocol, commands = seen["handshake"]

    assert (name, protocol) == ("goengine", "2")
    assert {"kata-analyze", "kata-genmove_analyze", "undo"} <= {*commands.split("\n")}
    assert (seen["failed"], seen["stderr"], seen["status"]) == ([], ["GTP ready"], 0)


def test_a_handicap_game_and_an_oblong_board_are_synchronised(seen):
    assert seen["handicap"] == ["C7 G7 C3", "E5 G3"]
    assert seen["oblong"] == ["", "G5 A1"]


def test_sabaki_follows_the_moves_that_the_engine_plays(seen):
    (_, black), (_, white) = seen["tracked"]

    assert seen["generated"][-3].startswith("info move ")
    assert seen["generated"][-2:] == [f"play {black}", ""]
    assert [{*stones.split()} for stones in seen["played"]] == [{"C7", "G7", "C3", black}, {"E5", "G3", white}]


def test_it_goes_back_by_undo_without_a_replay(seen):
    first = seen["sent"].index("undo")

    assert seen["sent"][first : first + 3] == ["undo", "undo", "list_stones b"]
    assert seen["undone"] == seen["handicap"]


def test_analysis_reports_until_sabaki_interrupts_it(seen):
    first, second = (blocks(report) for report in seen["reports"][:2])

    assert sum(int(block["visits"]) for block in second) > sum(int(block["visits"]) for block in first)
    for block in second:
        assert block["pv"][0] == block["move"]
        assert 0 <= float(block["winrate"]) <= 1 and abs(float(block["scoreLead"])) < 90
    assert seen["interruption"] == "2"
