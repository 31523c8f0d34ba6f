"""The conversation: lines become tasks or actions, until either stream closes."""

import functools
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from goengine import __version__
from goengine.board.rules import Rules
from goengine.errors import GoError
from goengine.protocols.analysis.fields import integer, list_of, optional, required, text
from goengine.protocols.analysis.messages import MAX_LINE_BYTES, BadField, Message, Replies, decode, refusal
from goengine.protocols.analysis.query import MAX_MOVES, parse_query, warnings
from goengine.protocols.analysis.schedule import Schedule
from goengine.protocols.analysis.settings import QuerySettings
from goengine.protocols.katago import models
from goengine.protocols.pipes import Output, read_lines
from goengine.protocols.startup import Startup

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

# Clients choose which fields to send by the version, so it is that of the KataGo whose protocol this follows.
_VERSION = {"version": "1.16.4", "git_hash": "<omitted>", "goengine": __version__}
_ACTIONS = "query_version, query_models, clear_cache, terminate or terminate_all"
_IDLE_SECONDS = 0.05  # between checks for the end


class Server:
    def __init__(self, output: Output, defaults: QuerySettings, rules: Rules) -> None:
        """`defaults` and `rules` are for queries that give none."""
        self._replies = Replies(output)
        self._defaults = defaults
        self._rules = rules
        self._schedule = Schedule()
        self._must_clear = threading.Event()
        self._input_ended = threading.Event()
        self._faults: queue.SimpleQueue[Exception] = queue.SimpleQueue()

    def serve(
        self,
        read: Callable[[], bytes],
        new_engine: "Callable[[], Engine]",
        on_ready: "Callable[[Engine], None]",
        finish_queue: bool,
        new_human: "Callable[[], Engine] | None" = None,
    ) -> None:
        """Answer what `read` gives. Raise StartupFailed if there is no engine.

        `new_human` makes the engine of a human-style network.
        """
        self._new_human = functools.cache(new_human) if new_human else None
        self._startup = startup = Startup(new_engine)
        self._start("analysis-input", lambda: self._read(read))
        self._start("analysis-worker", lambda: self._work(startup.engine(), on_ready))
        try:
            while not (self._replies.closed or self._is_done(finish_queue)):
                with suppress(queue.Empty):
                    raise self._faults.get(timeout=_IDLE_SECONDS)
            if finish_queue:
                startup.check(wait=True)  # Even the shortest session must tell a script that its options were bad.
        finally:
            self._replies.close()
            self._schedule.close()

    def respond(self, line: bytes) -> None:
        """Act on a line, or queue it, or refuse it."""
        message: Message = {}
        try:
            message = decode(line)
            required(message, "id", text)
            if message.get("action") is None:
                query = parse_query(message, self._defaults, self._rules)
                for warning in warnings(message):
                    self._replies.send(warning)
                self._schedule.add(query, len(line))
            else:
                self._act(message)
        except GoError as error:
            self._replies.send(refusal(error, message.get("id")))

    def _act(self, message: Message) -> None:
        match message["action"]:
            case "query_version":
                self._replies.send(message | _VERSION)
            case "query_models":
                self._replies.send(
                    message | {"models": [model for engine in self._engines() for model in models(engine)]}
                )
            case "clear_cache":
                self._must_clear.set()
                self._replies.send(message)
            case "terminate":
                self._terminate(message, required(message, "terminateId", text))
            case "terminate_all":
                self._terminate(message, None)
            case _:
                raise BadField("action", f"action: expected {_ACTIONS}")

    def _engines(self) -> "list[Engine]":
        engines = [self._startup.engine()]
        with suppress(GoError):
            engines += [self._new_human()] if self._new_human else []
        return engines

    def _terminate(self, message: Message, query_id: str | None) -> None:
        listed = optional(message, "turnNumbers", list_of(integer(0, MAX_MOVES), MAX_MOVES + 1), None)
        turns = range(MAX_MOVES + 1) if listed is None else set(listed)
        removed = self._schedule.terminate(lambda task: query_id in (None, task.query.id) and task.turn in turns)
        self._replies.send(message)
        for task in removed:
            self._replies.send(task.reply(during_search=False))

    def _is_done(self, finish_queue: bool) -> bool:
        return self._input_ended.is_set() and (not finish_queue or self._schedule.is_idle())

    def _start(self, name: str, job: Callable[[], None]) -> None:
        def run() -> None:
            try:
                job()
            except Exception as fault:
                self._faults.put(fault)

        threading.Thread(target=run, name=name, daemon=True).start()

    def _read(self, read: Callable[[], bytes]) -> None:
        for lines in read_lines(read, MAX_LINE_BYTES):
            for line in lines:
                if line.strip() or len(line) > MAX_LINE_BYTES:
                    self.respond(line)
        self._input_ended.set()

    def _work(self, engine: "Engine", on_ready: "Callable[[Engine], None]") -> None:
        from goengine.protocols.analysis.human import HumanModel
        from goengine.protocols.analysis.worker import Worker

        engine.warm_up()  # before any task, so that compiling does not count against its time
        on_ready(engine)
        Worker(engine, HumanModel(engine, self._new_human), self._schedule, self._replies, self._must_clear).run()
