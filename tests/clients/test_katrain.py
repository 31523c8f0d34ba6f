"""KaTrain's engine class, with its own command line, network and configuration, against a real process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from goengine.files import cache_folder
from tests.network.models import HUMAN
from tests.protocols.controller import PATIENCE
from tests.support import ROOT, katrain_network

KATRAIN = ROOT / ".peers" / "katrain"
GAME = "(;GM[1]SZ[9]RU[Japanese]KM[0.5]HA[2]AB[cg][gc];W[gg];B[cc];W[ee];B[eg];W[ff];B[ec])"


@pytest.mark.parametrize("is_damaged", [False, True])
def test_katrain_reviews_a_game_ponders_and_plays(tmp_path, is_damaged):
    network = katrain_network()
    if not (executable := shutil.which("goengine", path=Path(sys.executable).parent)):
        pytest.skip("the goengine command is not installed beside this Python")
    (record := tmp_path / "game.sgf").write_text(GAME)
    (human := tmp_path / "human.bin").write_bytes(HUMAN.content)
    if is_damaged:
        (network := tmp_path / "damaged.bin.gz").write_bytes(b"\x1f\x8b cut short")
    theirs = {"PYTHONPATH": str(KATRAIN), "HOME": str(tmp_path), "KIVY_NO_ARGS": "1", "KIVY_LOG_MODE": "PYTHON"}
    ours = {"GOENGINE_CACHE_DIR": str(cache_folder()), "GOENGINE_THREADS": "1", "GOENGINE_MEMORY": "32"}
    command = [sys.executable, Path(__file__).with_name("drive_katrain.py"), executable, network, human, record]

    done = subprocess.run(command, env=os.environ | theirs | ours, capture_output=True, text=True, timeout=PATIENCE)

    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert [node["sizes"] for node in seen["review"]] == [[81, 82]] * 7
    assert all(isinstance(node[key], float) for node in seen["review"][1:] for key in ("score", "lost"))
    assert seen["moves"][:3] == ["W", "B", "W"]
    assert seen["errors"] == [] and (seen["status"] == 0 or sys.platform == "win32")
    shown = [line for line in seen["stderr"] if "error" in line.lower()]  # KaTrain's window shows only these.
    assert ["damaged.bin.gz" in line and "instead" in line for line in shown] == [True] * is_damaged
    assert f"ready, with the network {'goengine' if is_damaged else 'b10c384'}" in "".join(seen["stderr"])
