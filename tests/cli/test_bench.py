import json
import re
import shlex

from click.testing import CliRunner

from goengine.cli.main import main
from goengine.review import reviewer
from tests.support import GOENGINE, peer

QUICK = ["bench", "--preset", "uct", "--size", "9", "--seconds", "0.05", "--threads", "1"]


def test_a_peer_is_measured_beside_us_and_the_signature_repeats():
    other = shlex.join([*GOENGINE, "gtp", "--preset", "uct", "--threads", "1"])

    figures = json.loads(CliRunner().invoke(main, [*QUICK, "--json", "--against", other]).stdout)
    text = CliRunner().invoke(main, QUICK).stdout

    (row,) = figures["sizes"]
    assert row["ratio"] == row["visits_per_second"] / row["peer_visits_per_second"] > 0
    assert f"signature {figures['signature']}" in text
    assert figures["signature"] not in CliRunner().invoke(main, [*QUICK, "--set", "ucb=0.1"]).stdout


def test_a_peer_that_reports_no_visits_is_refused():
    result = CliRunner().invoke(main, [*QUICK, "--against", f"{peer('gnugo')} --mode gtp"])

    assert result.exit_code == 1
    assert "neither kata-analyze nor lz-analyze" in result.stderr


def test_a_review_and_the_reading_are_timed(monkeypatch):
    monkeypatch.setattr(reviewer, "LEAST_SECONDS", 0.1)
    monkeypatch.setattr(reviewer, "GAME_SECONDS", 0.1)

    result = CliRunner().invoke(main, [*QUICK, "--review"])

    assert result.exit_code == 0, result.output
    assert re.search(r"review of 250 moves: [\d.]+ s; ten times the file takes [\d.]+ times", result.stdout)
