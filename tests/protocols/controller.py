"""A GTP controller for tests, on pipes to a session in a thread or to a real process."""

import functools
import os
import queue
import subprocess
import threading

from goengine.cli.options import SearchOptions
from goengine.protocols.gtp.screen import FrameWriter
from goengine.protocols.gtp.server import serve
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.streams import Input
from goengine.protocols.pipes import Output
from goengine.timing.timekeeper import Timekeeper
from tests.support import GOENGINE

PATIENCE = 150  # Only a hang takes this long, even while compiling.

WALLS = "(;SZ[7]KM[0.5]AB[da:dg]AW[ea:eg][ag]PL[B])"
SEKI = "(;SZ[5]KM[0.5]AB[aa:be][cb:cd]AW[da:ee]PL[B])"
LADDER = "play b C16 / play b D17 / play b E16 / play b C15 / play w D16"
READY = "GTP ready\n"
QUICK = ("--preset", "uct", "--threads", "1", "--visits", "10", "--memory", "32")


class Controller:
    def __init__(self, commands, responses):
        self.commands = commands
        self._lines = queue.Queue()
        threading.Thread(target=self._read, args=(responses,), daemon=True).start()

    def _read(self, responses):
        with responses:
            for line in responses:
                self._lines.put(line.decode())
        self._lines.put("")

    def write(self, text):
        self.commands.write(text if isinstance(text, bytes) else text.encode())
        self.commands.flush()

    def line(self):
        """Return the next line with its newline, or "" at the end of the output."""
        return self._lines.get(timeout=PATIENCE)

    def response(self):
        """Return the rest of a response, without the newlines that end it."""
        text = ""
        while (line := self.line()) != "\n":
            assert line, f"the output ended after {text!r}"
            text += line
        return text.removesuffix("\n")

    def send(self, command):
        self.write(command + "\n")
        return self.response()

    def ok(self, commands):
        """Run commands written as "a / b", which must all succeed, and return the last one's text."""
        for command in commands.split(" / "):
            response = self.send(command)
            assert response.startswith("="), f"{command}: {response}"
        return response[2:]

    def stones(self):
        return self.ok("list_stones b"), self.ok("list_stones w")

    def analyse(self, command, visits=1):
        """Return the first report with enough visits, and end the analysis."""
        self.write(command + "\n")
        assert self.line() == "=\n"
        report = ""
        while sum(int(block["visits"]) for block in blocks(report)) < visits:
            report = self.line()
            assert report.startswith("info "), report
        self.write("\n")
        self.response()
        return report.removesuffix("\n")


class InThread(Controller):
    """`wrap` gets the function that makes an engine, and returns another."""

    def __init__(
        self, visits=50, wrap=lambda new_engine: new_engine, ponders=False, write_frame=len, manners=None, **options
    ):
        options = SearchOptions(**{"preset": "uct", "threads": 1, "seed": 1, "memory": 32} | options)
        their_input, commands = os.pipe()
        responses, their_output = os.pipe()
        super().__init__(open(commands, "wb"), open(responses, "rb"))  # noqa: SIM115
        source = Input(functools.partial(os.read, their_input, 4096))
        output = Output(functools.partial(os.write, their_output))
        parts = (FrameWriter(write_frame), wrap(options.new_engine), Timekeeper(visits=visits), options.rules)
        self.remarks = []  # the lines of standard error
        remarks = Output(lambda line: self.remarks.append(line.decode()) or len(line))
        self.session = Session(source, output, *parts, ponders=ponders, remarks=remarks, manners=manners)
        self._their_input = their_input
        self._thread = threading.Thread(target=self._serve, args=(their_output,), daemon=True)
        self._thread.start()

    def _serve(self, their_output):
        try:
            serve(self.session)
        finally:
            os.close(their_output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.commands.close()
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()
        os.close(self._their_input)


class InProcess(Controller):
    def __init__(self, *arguments, **settings):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([*GOENGINE, *map(str, arguments)], **pipes, **settings)
        super().__init__(self.process.stdin, self.process.stdout)

    def outcome(self):
        """Wait for the end, and return the exit status and all that was written to stderr."""
        return self.process.wait(PATIENCE), self.process.stderr.read().decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stderr.close()


class Recorder:
    """Notes the limits of each move, and then has the real engine make it with few visits."""

    def __init__(self, may_load=None):
        self.calls = []
        self.may_load = may_load

    def __call__(self, new_engine):
        def make():
            if self.may_load:
                self.may_load.wait(PATIENCE)
            engine = new_engine()
            choose_move = engine.choose_move
            engine.choose_move = lambda game, colour, **limits: (
                self.calls.append(limits) or choose_move(game, colour, visits=5)
            )
            return engine

        return make


def cold(folder):
    """Return the settings for a process that has to compile everything, with its cache in a folder."""
    return {"env": os.environ | {"GOENGINE_CACHE_DIR": str(folder / "cache")}}


def blocks(report):
    """Return each candidate of a report as a dict, whose "pv" is all the words after that key."""
    found = []
    for block in report.split("info ")[1:]:
        head, _, pv = block.partition(" pv ")
        words = head.split(" ")
        found.append(dict(zip(words[::2], words[1::2], strict=True), pv=pv.split()))
    return found
