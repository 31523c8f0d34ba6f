"""Any line gets a reply or a clear refusal. The property tests are seeded."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goengine.protocols.analysis.messages import MAX_LINE_BYTES, MAX_NESTING
from goengine.protocols.analysis.query import MAX_MOVES
from tests.protocols.json_client import Thread, is_final, query

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
FULL = query(
    moves="B C3, W pass",
    maxVisits=2,
    initialStones=[["B", "A1"], ["W", "(4,0)"]],
    initialPlayer="B",
    whiteHandicapBonus="N-1",
    analyzeTurns=[2],
    priority=1,
    priorities=[2],
    analysisPVLen=3,
    avoidMoves=[{"player": "B", "moves": ["B2"], "untilDepth": 2}],
    allowMoves=[{"player": "W", "moves": ["D4", "pass"], "untilDepth": 2}],
    reportDuringSearchEvery=1,
    firstReportDuringSearchAfter=1,
    overrideSettings={"maxTime": 0.01, "reportAnalysisWinratesAs": "BLACK"},
    **dict.fromkeys(["includePolicy", "includeOwnership", "includeMovesOwnership", "includePVVisits"], True),
)
WORDS = ["B", "w", "pass", "A1", "Z25", "(9,9)", "\ud800", "nan", "1e999", "{", "japanese", "terminate", "ko", "moves"]
words = st.sampled_from(WORDS) | st.text(max_size=3)
atoms = st.none() | st.booleans() | st.integers(-2, 26) | st.sampled_from([10**400, 0.5, -1e300]) | words
values = st.recursive(
    atoms, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=2), max_leaves=6
)


@pytest.fixture(scope="module")
def client():
    with Thread() as client:
        yield client


def places(value):
    """Yield the container and key of everything inside a value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def replies_to(client, line):
    """The query that follows has the lowest priority, so its result comes after all that the line causes."""
    client.write(line + b"\n")
    client.put(query("the end", maxVisits=1, priority=-(2**62)))
    return client.until(lambda message: message.get("id") == "the end")[:-1]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"genmove b", "not valid JSON"),
        (b"\xff\xfe{}", "not valid JSON"),
        (b'{"id":"x","komi":NaN}', "not a finite number"),
        (b'{"id":"x","action":"clear_cache","n":1e999}', "not a finite number"),
        (b'{"id":"x","n":' + b"9" * 5000 + b"}", "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "id is missing"),
        (b'{"id":7}', "id: expected a string"),
        (b"[" * 100_000, "nested"),
        (b'{"id":"x","n":' + b"[" * MAX_NESTING + b"]" * MAX_NESTING + b"}", "nested"),
        (b" " * (MAX_LINE_BYTES + 1) + b"{}", "longer than"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_line_gets_one_refusal(client, line, reason):
    (reply,) = replies_to(client, line)

    assert reason in reply["error"] and "id" not in reply


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("boardXSize", 29),
        ("boardYSize", True),
        ("moves", None),
        ("moves", [["B", "F1"]]),
        ("moves", [["B", "pass"]] * (MAX_MOVES + 1)),
        ("initialStones", [["B", "pass"]]),
        ("rules", "go" * 10_000),
        ("rules", {"ko": "SPIGHT"}),
        ("komi", "7.5"),
        ("analyzeTurns", [1]),
        ("analyzeTurns", []),
        ("priorities", [1, 2]),
        ("maxVisits", 0),
        ("avoidMoves", [{"player": "B", "moves": []}]),
        ("overrideSettings", {"reportAnalysisWinratesAs": "me"}),
        ("action", "dance"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_field_is_named(client, field, value):
    reply = client.ask(query() | {field: value})

    assert (reply["id"], reply["field"]) == ("q", field)
    assert field in reply["error"] and len(reply["error"]) <= 300


def test_blank_lines_a_byte_order_mark_and_windows_line_ends_are_accepted(client):
    (reply,) = replies_to(
        client, b"\r\n\n\xef\xbb\xbf" + json.dumps(FULL | {"id": "碁"}, ensure_ascii=False).encode() + b"\r"
    )

    assert reply["id"] == "碁" and reply["moveInfos"]


def test_the_longest_game_can_be_analysed(client):
    assert client.ask(query(moves="B pass, W pass," * (MAX_MOVES // 2)))["turnNumber"] == MAX_MOVES


@seeded
@given(st.lists(st.tuples(st.integers(0, 200), values), min_size=1, max_size=2))
def test_a_query_with_any_values_gets_a_result_or_a_refusal(client, changes):
    message = json.loads(json.dumps(FULL))
    for index, value in changes:
        found = list(places(message))
        container, key = found[index % len(found)]
        container[key] = json.loads(json.dumps(value))

    assert any(map(is_final, replies_to(client, json.dumps(message).encode())))


@seeded
@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 9), st.binary(max_size=4)), min_size=1, max_size=3))
def test_a_damaged_line_gets_a_result_or_a_refusal(client, edits):
    line = bytearray(json.dumps(FULL).encode())
    for start, length, piece in edits:
        line[start % len(line) : start % len(line) + length] = piece

    assert any(map(is_final, replies_to(client, bytes(line))))


@seeded
@given(st.sampled_from(["query_version", "clear_cache", "terminate", "terminate_all"]) | values, values, values)
def test_an_action_with_any_values_is_echoed_or_refused(client, action, target, turns):
    message = {"id": "x", "action": action, "terminateId": target, "turnNumbers": turns}

    (reply,) = replies_to(client, json.dumps(message).encode())

    assert "error" in reply or {key: reply[key] for key in message} == json.loads(json.dumps(message))
