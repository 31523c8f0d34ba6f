"""Faults about rules that users of other engines have met, shown over GTP."""

import pytest

from tests.protocols.controller import LADDER, InThread, blocks
from tests.support import katago_network

SUPERKO = "boardsize 5 / play b C2 / play w A2 / play b D1 / play w B2 / play b B1 / play w E5 / play b A1 / play w C1"
SUICIDE = "boardsize 5 / play w A2 / play w B2 / play w C1 / play b A1"


@pytest.fixture
def gtp():
    with InThread() as controller:
        yield controller


def considers_b1(gtp):
    """Return whether a search for Black's move tries B1, when the only other choice is to pass."""
    return "B1" in [block["move"] for block in blocks(gtp.ok("kata-genmove_analyze b allow b B1,pass 1 minmoves 2"))]


@pytest.mark.parametrize(("rules", "legal"), [(None, False), ("chinese-kgs", False), ("aga", True), ("japanese", True)])
def test_21_a_superko_violation_is_never_generated(gtp, rules, legal):
    gtp.ok(f"{SUPERKO} / kata-set-rules {rules}" if rules else SUPERKO)

    assert considers_b1(gtp) == legal


def test_22_a_repetition_is_accepted_until_the_rules_forbid_it(gtp, tmp_path):
    record = tmp_path / "cycle.sgf"
    record.write_text("(;SZ[5];B[cd];W[ad];B[de];W[bd];B[be];W[ea];B[ae];W[ce];B[be];W[ca])")

    assert "B1" in gtp.ok(f"loadsgf {record} / list_stones b")
    gtp.ok(f"{SUPERKO} / play b B1 / undo / kata-set-rules aga / play b B1 / undo / kgs-rules chinese")
    assert gtp.send("play b B1") == "? illegal move"


def test_23_suicide_follows_the_rules_and_is_not_generated_by_default(gtp):
    gtp.ok(SUICIDE)
    assert not considers_b1(gtp)

    for rules in ("chinese", "japanese"):
        gtp.ok(f"{SUICIDE} / kgs-rules {rules}")
        assert gtp.send("play b B1") == "? illegal move"
    assert gtp.ok("kgs-rules new_zealand / play b B1 / list_stones b") == ""


def test_24_nothing_of_the_old_search_survives_a_change_of_komi(gtp):
    gtp.ok("komi 0 / komi -20 / komi 6.5 / boardsize 9 / komi -60")
    before = blocks(gtp.analyse("kata-analyze b 1", visits=4000))[0]
    assert gtp.ok("final_score").startswith("B+")

    gtp.ok("komi 60")

    after = blocks(gtp.analyse("kata-analyze b 1", visits=4000))[0]
    assert gtp.ok("final_score").startswith("W+")
    assert float(before["winrate"]) > 0.7 > 0.3 > float(after["winrate"])
    assert float(before["scoreLead"]) > 30 > -30 > float(after["scoreLead"])


@pytest.mark.parametrize("visits", [1, 50])
def test_25_a_lost_ladder_is_not_run(visits):
    with InThread(visits, network=str(katago_network("b6c96*.bin.gz")), preset="zero") as gtp:
        assert gtp.ok(f"{LADDER} / genmove w") != "D15"
