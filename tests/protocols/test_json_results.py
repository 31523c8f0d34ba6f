"""What a query's fields do to its results."""

import json
import subprocess

import pytest

from goengine.board.rules import DEFAULT_RULES
from goengine.engine.engine import Engine
from goengine.protocols.analysis.query import parse_query
from goengine.protocols.analysis.replay import Replay
from goengine.protocols.analysis.settings import QuerySettings
from tests.protocols.controller import PATIENCE
from tests.protocols.json_client import Thread, is_final, pairs, query
from tests.support import katago_network, peer

# Black owns the three left columns of a 7x4 board and White the other four, each with two eyes. Nothing can change.
SETTLED = {
    "boardXSize": 7,
    "boardYSize": 4,
    "initialStones": [
        *(["B", vertex] for vertex in ["A2", "A3", *(f"{column}{row}" for column in "BC" for row in "1234")]),
        *(["W", vertex] for vertex in ["G2", "G3", *(f"{column}{row}" for column in "DEF" for row in "1234")]),
    ],
}
KO = "B A2, W A3, B B1, W B2, B E5, W A1"  # White's last move takes A2.


@pytest.fixture(scope="module")
def client():
    with Thread() as client:
        yield client


@pytest.fixture(scope="module")
def with_network():
    with Thread(network=str(katago_network("b6c96*.bin.gz")), preset="zero") as client:
        yield client


def test_a_result_has_what_clients_read_and_nothing_unasked(client):
    result = client.ask(query(moves="b c3"))

    assert set(result) == {"id", "turnNumber", "isDuringSearch", "rootInfo", "moveInfos"}
    assert (result["turnNumber"], result["rootInfo"]["currentPlayer"], result["rootInfo"]["visits"]) == (1, "W", 20)
    for order, move in enumerate(result["moveInfos"]):
        assert (move["order"], move["pv"][0]) == (order, move["move"])
        assert {"visits", "winrate", "scoreLead", "prior"} <= set(move)


@pytest.mark.parametrize(
    ("player", "view", "sign"),
    [("B", "SIDETOMOVE", 1), ("W", "SIDETOMOVE", -1), ("W", "BLACK", 1), ("B", "white", -1), ("W", None, -1)],
)
def test_values_and_ownership_are_from_the_view_asked_for(client, player, view, sign):
    settings = {"reportAnalysisWinratesAs": view}
    result = client.ask(query(**SETTLED, initialPlayer=player, overrideSettings=settings, includeOwnership=True))

    assert [round(owner) for owner in result["ownership"]] == ([sign] * 3 + [-sign] * 4) * 4
    for values in (result["rootInfo"], result["moveInfos"][0]):
        assert (values["scoreLead"], values["winrate"]) == (pytest.approx(-4.5 * sign), (1 - sign) / 2)


@pytest.mark.parametrize("engine", ["client", "with_network"])
def test_the_policy_runs_from_the_top_left_to_the_pass_and_marks_illegal_points(request, engine):
    result = request.getfixturevalue(engine).ask(
        query(moves="B A3, W D1, B B2, W D2", boardXSize=4, boardYSize=3, includePolicy=True)
    )

    assert [index for index, value in enumerate(result["policy"]) if value == -1] == [0, 5, 7, 11]
    assert len(result["policy"]) == 13
    assert sum(value for value in result["policy"] if value != -1) == pytest.approx(1, abs=1e-4)


def test_the_best_move_has_its_own_ownership_from_the_same_view(with_network):
    fields = {"initialPlayer": "W", "includeOwnership": True, "includeMovesOwnership": True}
    result = with_network.ask(query(**SETTLED, **fields))

    assert result["moveInfos"][0]["ownership"][3] > 0.5 and result["ownership"][3] > 0.5


def test_each_turn_gets_one_result_for_its_own_player(client):
    client.put(query(moves="W C3, B B2, B D4", analyzeTurns=[3, 0, 1, 1]))

    results = [client.get() for _ in range(3)]

    assert [(each["turnNumber"], each["rootInfo"]["currentPlayer"]) for each in results] == [
        (0, "W"),
        (1, "B"),
        (3, "W"),
    ]


def test_lines_are_cut_to_the_length_asked_for(client):
    best = client.ask(query(size=3, maxVisits=2000, analysisPVLen=1, includePVVisits=True))["moveInfos"][0]

    assert (len(best["pv"]), len(best["pvVisits"]), best["pvVisits"][0]) == (2, 2, best["visits"])


def test_moves_can_be_avoided_or_allowed(client):
    def tried(field, moves):
        result = client.ask(query(size=2, **{field: [{"player": "B", "moves": moves, "untilDepth": 1}]}))
        return {move["move"] for move in result["moveInfos"]}

    assert tried("allowMoves", ["a1", "(1,0)"]) == {"A1", "B2"}
    assert tried("avoidMoves", ["A1", "B2", "pass"]) == {"A2", "B1"}


def test_a_time_limit_ends_a_search_with_no_visit_limit(client):
    result = client.ask(query(maxVisits=None, overrideSettings={"maxTime": 0.05}))

    assert result["moveInfos"]


@pytest.mark.parametrize("moves", ["B C3, W C3", "B A2, B B1, W A1"], ids=["occupied", "suicide of one stone"])
def test_an_illegal_move_refuses_the_whole_query_once(client, moves):
    client.put(query("bad", moves, analyzeTurns=[0, 1]), query("next"))

    error, _ = client.until(lambda message: message["id"] == "next")

    assert (error["id"], error["field"]) == ("bad", "moves")
    assert error["error"] == f"Illegal move {moves.count(',')}: {moves[-2:]}"


def test_a_ko_is_barred_to_the_search_but_forgiven_in_the_record(client):
    assert client.ask(query(moves=KO, includePolicy=True))["policy"][15] == -1
    assert client.ask(query(moves=f"{KO}, B A2"))["rootInfo"]["currentPlayer"] == "W"


def test_stones_without_a_liberty_are_refused(client):
    assert client.ask(query(initialStones=pairs("B A1, W A2, W B1")))["field"] == "initialStones"


def test_what_cannot_be_given_gets_a_warning_and_then_the_result(client):
    overrides = {"humanSLProfile": "rank_5k", "antiMirror": False, "winLossUtilityFactor": 0, "wideRootNoise": 0.04}
    client.put(query(overrideSettings=overrides, rootPolicyTemperature=2, unheardOf=1))

    *warnings, result = client.until(is_final)

    assert warnings[0] == {"id": "q", "field": "overrideSettings", "warning": "goengine ignores winLossUtilityFactor"}
    named = [warning["warning"].split()[-1] for warning in warnings[1:]]
    assert named == ["rootPolicyTemperature", "wideRootNoise", "humanSLProfile"]
    assert result["moveInfos"]


def test_handicap_komi_and_the_first_player_are_as_in_katago(tmp_path):
    two = pairs("B C3, B G7")
    cases = [
        {"initialStones": two},
        {"initialStones": two, "rules": "aga", "moves": "W E5"},
        {"initialStones": two, "whiteHandicapBonus": "0"},
        {"initialStones": two, "rules": "japanese", "komi": None},
        {"initialStones": [*two, ["W", "E5"]]},
        {"initialStones": two[:1]},
        {"moves": "B C4, W pass, B G6, W pass, B C7, W E5"},
    ]
    queries = [query(str(index), size=9, maxVisits=1, **case) for index, case in enumerate(cases)]
    keys = ["numAnalysisThreads=1", "numSearchThreads=1", "nnMaxBatchSize=1", "nnCacheSizePowerOfTwo=10"]
    config = tmp_path / "analysis.cfg"
    config.write_text("\n".join([*keys, "nnRandomize=false", "ignorePreRootHistory=false"]))
    command = [peer("katago"), "analysis", "-config", config, "-model", katago_network("b6c96*.bin.gz")]
    lines = "".join(
        json.dumps({key: value for key, value in each.items() if value is not None}) + "\n" for each in queries
    )
    done = subprocess.run(command, input=lines, capture_output=True, text=True, cwd=tmp_path, timeout=PATIENCE)
    engine = Engine(katago_network("b6c96*.bin.gz"), threads=1, memory=32)

    for ours, line in zip(queries, done.stdout.splitlines(), strict=True):
        theirs = json.loads(line)["rootInfo"]
        parsed = parse_query(ours, QuerySettings(), DEFAULT_RULES)
        raw = engine.evaluate(Replay(parsed).game_at(len(parsed.moves)))
        assert raw.colour.letter == theirs["currentPlayer"], ours
        assert raw.score_lead == pytest.approx(theirs["rawLead"], abs=0.2), ours
