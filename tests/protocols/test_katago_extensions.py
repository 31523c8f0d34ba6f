"""The rarer commands, fields and keys of KataGo's two protocols."""

import json

import pytest

from goengine.board.rules import Ko, Scoring
from goengine.errors import GoError
from goengine.protocols.gtp.configuration import Configuration, read_configuration
from tests.protocols.controller import InThread
from tests.protocols.json_client import ENDLESS, Thread, is_final, query
from tests.support import katago_network

DETAILS = ("includeOwnershipStdev", "includeMovesOwnership", "includeMovesOwnershipStdev", "includeNoResultValue")


@pytest.fixture(scope="module")
def client():
    with Thread(preset="zero") as thread:
        yield thread


def test_boardsize_takes_a_colon(gtp):
    gtp.ok("boardsize 9:13 / play b J13")

    assert [gtp.send(f"boardsize {size}") for size in ("9:", "9:13 5", "9:13:5")] == ["? syntax error"] * 3
    assert gtp.send("boardsize 9:26") == "? unacceptable size"
    assert gtp.ok("list_stones b") == "J13" and gtp.send("play b K1") == "? illegal move"


def test_one_rule_can_be_changed(gtp):
    before = json.loads(gtp.ok("kata-set-rules aga / kata-get-rules"))

    assert gtp.send("kata-set-rule ko sometimes").startswith("?") and gtp.send("kata-set-rule a b").startswith("?")
    after = json.loads(gtp.ok("kata-set-rule ko simple / kata-set-rule suicide true / kata-get-rules"))
    assert after == before | {"ko": "SIMPLE", "suicide": True}


def test_printsgf_writes_what_loadsgf_reads(gtp, tmp_path):
    path = tmp_path / "my game.sgf"
    gtp.ok(f"boardsize 9:7 / komi 3 / set_free_handicap C3 G5 / genmove w / printsgf {path}")
    stones = gtp.stones()

    assert gtp.ok("printsgf") == gtp.ok("printsgf -") == path.read_text().strip()
    assert gtp.send(f"printsgf {tmp_path}/absent/x.sgf").startswith("? cannot write")
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert gtp.send(f"printsgf {notes}").startswith("? cannot write") and notes.read_text() == "mine"
    assert gtp.ok(f"boardsize 5 / komi 0 / loadsgf {path} / get_komi") == "3.0" and gtp.stones() == stones


def test_a_search_leaves_the_board_alone(gtp):
    move = gtp.ok("boardsize 9 / kata-search b")
    *_, report, last = gtp.ok("kata-search_analyze b").split("\n")

    assert gtp.session.game.is_legal("b", move) and gtp.session.game.is_legal("b", gtp.ok("kata-search_cancellable b"))
    assert report.startswith("info move") and last.startswith("play ") and gtp.stones() == ("", "")


@pytest.mark.parametrize(("command", "end"), [("search", "= cancelled"), ("search_analyze", "play cancelled")])
def test_any_input_cancels_a_cancellable_search(command, end):
    with InThread(visits=10**9) as gtp:
        gtp.write(f"kata-{command}_cancellable b\n\n")

        assert gtp.response().endswith(end) and gtp.stones() == ("", "")


def test_parameters_are_set_together_or_not_at_all(gtp):
    gtp.ok('kata-set-params {"maxTime": 2, "playoutDoublingAdvantage": 1.5, "ponderingEnabled": true}')
    before = json.loads(gtp.ok("kata-get-params"))

    assert (before["maxTime"], before["advantage"], before["ponderingEnabled"]) == (2, 1.5, True)
    for wrong in ('{"maxTime": 3, "playoutDoublingAdvantage": 4}', '{"maxTime": 3, "absent": 1}', "[]", "{"):
        assert gtp.send(f"kata-set-params {wrong}").startswith("?")
    assert json.loads(gtp.ok("kata-get-params")) == before


def test_goguis_first_dialog_has_six_parameters(gtp):
    lines = gtp.ok("goengine-player_param seconds_per_move 2 / goengine-player_param").split("\n")

    assert len(lines) == 6 and "[string] seconds_per_move 2.0" in lines
    assert gtp.ok("kata-get-param maxTime") == "2.0"


def test_every_extra_of_kata_analyze_is_sent(gtp):
    keys = ("ownership", "ownershipStdev", "movesOwnership", "movesOwnershipStdev", "noResultValue")
    gtp.ok("boardsize 3")

    words = gtp.analyse("kata-analyze 2 maxmoves 1 " + " ".join(f"{key} true" for key in keys)).split()

    assert words[-40::10] == ["movesOwnership", "movesOwnershipStdev", "ownership", "ownershipStdev"]
    assert words.index("noResultValue") < words.index("pv") and all(0 <= float(word) <= 1 for word in words[-9:])


@pytest.mark.parametrize(("view", "sign"), [("SIDETOMOVE", 1), ("WHITE", -1)])
def test_utility_and_the_selfplay_score_are_katagos_and_from_the_view_asked_for(view, sign):
    asked = query(moves="B E5, W E3", size=9, komi=7.5, maxVisits=50)
    with Thread(preset="zero", network=str(katago_network("b10c128*.bin.gz"))) as client:
        result = client.ask(asked | {"overrideSettings": {"reportAnalysisWinratesAs": view}})

    for values in (result["rootInfo"], result["moveInfos"][0]):
        assert values["utility"] == pytest.approx(sign * -0.4, abs=0.15)
        assert values["scoreSelfplay"] == pytest.approx(sign * -1.2, abs=0.6)


def test_every_report_has_the_details_of_every_move(client):
    client.put(query("d", "B C3", **ENDLESS, **dict.fromkeys(DETAILS, True)))
    interim = client.get()
    client.put({"id": "stop", "action": "terminate", "terminateId": "d"})
    replies = client.until(is_final)
    if not any("action" in reply for reply in replies):
        client.get()

    for result in (interim, replies[-1]):
        assert len(result["ownershipStdev"]) == 25
        for move in result["moveInfos"]:
            assert len(move["ownership"]) == len(move["ownershipStdev"]) == 25 and 0 <= move["noResultValue"] < 1
        assert result["moveInfos"][0]["ownership"][12] < 0  # Black's stone, from White's view


def test_a_querys_settings_last_for_that_query_alone(client):
    def ask(**overrides):
        result = client.ask(query(size=9, komi=7, moves="B E5, W C4", maxVisits=80, overrideSettings=overrides))
        return len(result["moveInfos"]), result["rootInfo"]["scoreLead"]

    wide = ask(wideRootNoise=1)
    usual = ask()
    ahead = ask(playoutDoublingAdvantage=3)
    again = ask()

    assert wide[0] > 2 * usual[0] and ahead[1] > usual[1] + 2 and again == usual
    assert "from -3 to 3" in client.ask(query(overrideSettings={"playoutDoublingAdvantage": 4}))["error"]


def test_the_models_are_listed(client, gtp):
    client.put({"id": "m", "action": "query_models"})

    (model,) = client.get()["models"]

    assert model["name"] and not model["usesHumanSLProfile"] and gtp.ok("kata-get-models") == "[]"


def test_katagos_keys_for_play_are_read():
    keys = {"maxVisits": "500", "maxPlayouts": "300", "maxTime": "1e20", "resignThreshold": "-0.5"}
    keys |= {"allowResignation": "False", "playoutDoublingAdvantage": "1", "playoutDoublingAdvantagePla": "white"}
    search = {"resign_winrate": 0.25, "advantage": 1, "advantage_colour": 2}

    assert read_configuration(keys) == Configuration(visits=300, resigns=False, search=search)
    rules = read_configuration({"rules": "japanese", "koRule": "POSITIONAL"}).rules
    assert (rules.ko, rules.scoring, rules.lenient) == (Ko.POSITIONAL, Scoring.TERRITORY, True)
    with pytest.raises(GoError, match="ponderingEnabled: expected true or false"):
        read_configuration({"ponderingEnabled": "maybe"})


def test_a_komi_inside_the_rules_is_applied(gtp):
    assert gtp.ok("kata-set-rules koSIMPLEscoreAREAtaxNONEsui0komi5.5 / get_komi") == "5.5"
    assert gtp.ok("komi 3 / kata-set-rule suicide true / get_komi") == "3.0"
