"""Clients of the JSON protocol, on pipes to a server in a thread or to a real process."""

import functools
import json
import os
import threading

from goengine.board.rules import DEFAULT_RULES
from goengine.cli.options import SearchOptions
from goengine.protocols.analysis.server import Server
from goengine.protocols.analysis.settings import QuerySettings
from goengine.protocols.pipes import Output
from tests.protocols.controller import PATIENCE, Controller, InProcess

QUICK = ("--preset", "uct", "--threads", "1", "--memory", "32")
ENDLESS = {"maxVisits": 10**9, "reportDuringSearchEvery": 0.02}


def query(id="q", moves="", size=5, **fields):
    """Moves are written as "B C3, W pass"."""
    board = {"boardXSize": size, "boardYSize": size, "rules": "chinese", "komi": 0.5}
    return {"id": id, "moves": pairs(moves), **board, "maxVisits": 20} | fields


def pairs(text):
    return [move.split() for move in text.split(",") if move]


def is_final(message):
    return message.get("isDuringSearch") is False or "error" in message


class Talk:
    def put(self, *messages):
        self.write("".join(json.dumps(message) + "\n" for message in messages))

    def get(self):
        return json.loads(self.line())

    def until(self, wanted):
        """Return the messages up to and including the first that is wanted."""
        messages = [self.get()]
        while not wanted(messages[-1]):
            messages.append(self.get())
        return messages

    def ask(self, message):
        self.put(message)
        return self.until(lambda reply: is_final(reply) and reply["id"] == message["id"])[-1]

    def rest(self):
        """End the input, and return all that is still to come."""
        self.commands.close()
        return [json.loads(line) for line in iter(self.line, "")]


class Process(Talk, InProcess):
    def __init__(self, *arguments, **settings):
        super().__init__("analysis", *arguments, **settings)


class Thread(Talk, Controller):
    def __init__(self, **options):
        options = SearchOptions(**{"preset": "uct", "threads": 1, "seed": 1, "memory": 32} | options)
        (self._their_input, commands) = os.pipe()
        responses, their_output = os.pipe()
        super().__init__(open(commands, "wb"), open(responses, "rb"))  # noqa: SIM115
        server = Server(Output(functools.partial(os.write, their_output)), QuerySettings(), DEFAULT_RULES)

        def serve():
            try:
                server.serve(functools.partial(os.read, self._their_input, 4096), options.new_engine, id, False)
            finally:
                os.close(their_output)

        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.commands.close()
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()
        os.close(self._their_input)
