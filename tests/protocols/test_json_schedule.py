"""Priorities, turns and termination."""

import pytest

from goengine.board.rules import DEFAULT_RULES
from goengine.errors import GoError
from goengine.protocols.analysis import schedule as scheduling
from goengine.protocols.analysis.query import parse_query
from goengine.protocols.analysis.schedule import FIRST_SLICE, Schedule
from goengine.protocols.analysis.settings import QuerySettings
from tests.protocols.json_client import ENDLESS, Thread, is_final, query


@pytest.fixture
def client():
    with Thread() as client:
        yield client


def schedule_of(*queries):
    schedule = Schedule()
    for each in queries:
        add(schedule, each)
    return schedule


def add(schedule, message, size=100):
    schedule.add(parse_query(message, QuerySettings(), DEFAULT_RULES), size)


def test_higher_priorities_go_first_and_equals_in_order_of_arrival():
    schedule = schedule_of(query("a"), query("b", "B C3", analyzeTurns=[1, 0], priorities=[5, -5]), query("c"))

    assert [(task.query.id, task.turn) for task in (schedule.take() for _ in range(4))] == [
        ("b", 1),
        ("a", 0),
        ("c", 0),
        ("b", 0),
    ]


def test_a_finite_search_gives_way_only_to_a_higher_priority_and_keeps_its_place():
    schedule = schedule_of(query("a"), query("b"))
    task = schedule.take()
    assert not schedule.must_give_way(task, 1e6)

    add(schedule, query("urgent", priority=1))

    assert schedule.must_give_way(task, 0) and schedule.suspend(task)
    assert [schedule.take().query.id for _ in range(3)] == ["urgent", "a", "b"]


def test_endless_equals_take_turns_that_grow_but_a_newcomer_waits_only_for_a_short_one():
    schedule = schedule_of(query("a", **ENDLESS), query("b", **ENDLESS))
    turns = []
    for _ in range(6):
        task = schedule.take()
        turns.append((task.query.id, next(n for n in range(9) if schedule.must_give_way(task, n * FIRST_SLICE))))
        schedule.suspend(task)
    task = schedule.take()
    add(schedule, query("new"))

    assert turns == [("a", 1), ("b", 1), ("a", 2), ("b", 2), ("a", 4), ("b", 4)]
    assert schedule.must_give_way(task, FIRST_SLICE) and schedule.suspend(task)
    assert schedule.take().query.id == "new"


def test_a_full_queue_refuses_a_whole_query_until_there_is_room(monkeypatch):
    monkeypatch.setattr(scheduling, "MAX_POSITIONS", 2)
    schedule = schedule_of(query())

    for message, size in ((query(moves="B C3", analyzeTurns=[0, 1]), 1), (query(), scheduling.MAX_QUERY_BYTES)):
        with pytest.raises(GoError, match="the queue is full"):
            add(schedule, message, size)
    assert len(schedule.terminate(lambda task: True)) == 1
    add(schedule, query(), scheduling.MAX_QUERY_BYTES)


def test_an_endless_search_waits_for_a_higher_priority_and_goes_on_without_losing_visits(client):
    client.put(query("ponder", **ENDLESS))
    messages = [client.get()]

    client.put(query("move", "B C3", priority=1000))
    messages += client.until(is_final)
    assert messages[-1]["id"] == "move"
    visits = messages[-2]["rootInfo"]["visits"]
    messages += client.until(lambda message: message["rootInfo"]["visits"] > visits)

    counts = [message["rootInfo"]["visits"] for message in messages if message["id"] == "ponder"]
    assert counts == sorted(counts)


def test_two_endless_searches_both_keep_reporting(client, monkeypatch):
    monkeypatch.setattr(scheduling, "FIRST_SLICE", 0.05)
    client.put(query("a", **ENDLESS), query("b", "W A1", **ENDLESS))

    reports = [client.until(lambda message, name=name: message["id"] == name)[-1] for name in "abab"]

    assert all(report["isDuringSearch"] for report in reports)


def test_terminate_ends_only_the_turns_named_and_each_gets_one_last_result(client):
    client.put(query(moves="B C3, W B2", analyzeTurns=[0, 1, 2], priorities=[3, 2, 1], **ENDLESS))
    assert client.get()["turnNumber"] == 0
    stop = {"id": "stop", "action": "terminate", "terminateId": "q", "turnNumbers": [0, 2], "extra": [None]}

    client.put(stop)

    messages = client.until(lambda message: message.get("turnNumber") == 1)
    client.put({"id": "all", "action": "terminate_all"})
    messages += client.until(lambda message: is_final(message) and message["turnNumber"] == 1)
    finals = {message["turnNumber"]: message for message in messages if is_final(message)}
    assert stop in messages and sum(map(is_final, messages)) == 3
    assert finals[0]["moveInfos"] and finals[1]["moveInfos"]
    assert finals[2] == {"id": "q", "turnNumber": 2, "isDuringSearch": False, "noResults": True}


def test_a_suspended_search_that_is_terminated_gives_what_it_had(client):
    client.put(query("low", **ENDLESS))
    client.get()
    client.put(query("high", "B A1", priority=1, **ENDLESS))
    client.until(lambda message: message["id"] == "high")

    client.put({"id": "stop", "action": "terminate", "terminateId": "low"})

    last = client.until(is_final)[-1]
    assert last["id"] == "low" and last["moveInfos"]


def test_the_first_report_may_come_long_before_the_second(client):
    client.put(query(maxVisits=10**9, firstReportDuringSearchAfter=0.01, reportDuringSearchEvery=10**6))

    assert client.get()["isDuringSearch"]
    client.put({"id": "stop", "action": "terminate_all"})
    assert sorted(message["id"] for message in (client.get(), client.get())) == ["q", "stop"]


def test_the_tree_is_kept_until_the_cache_is_cleared(client):
    client.ask(query(maxVisits=300))
    assert client.ask(query())["rootInfo"]["visits"] >= 300

    client.put(clear := {"id": "c", "action": "clear_cache"})

    assert client.get() == clear
    assert client.ask(query())["rootInfo"]["visits"] == 20
