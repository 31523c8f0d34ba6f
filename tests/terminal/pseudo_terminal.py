"""A program on a pseudo-terminal, and the screen that its user would see."""

import os
import sys
import time
from contextlib import contextmanager, suppress

import pexpect
import pyte
import pytest

UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
_PATIENCE = 600  # seconds; a first start compiles


class Terminal:
    def __init__(self, command, lines, columns):
        environment = {**os.environ, "TERM": "xterm-256color", "PYTHONUTF8": "1", "NO_COLOR": ""}
        self.process = pexpect.spawn(command[0], [*map(str, command[1:])], env=environment, dimensions=(lines, columns))
        self.process.delaybeforesend = None
        self.screen = pyte.Screen(columns, lines)
        self._stream = pyte.ByteStream(self.screen)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def send(self, keys):
        self.process.send(keys)

    def click(self, x, y):
        self.send(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def wait_for(self, *texts):
        """Return the first of these texts that is on the screen, once one is."""
        end = time.monotonic() + _PATIENCE
        while not (found := [text for text in texts if text in self.text]):
            assert time.monotonic() < end and self._read(), f"no {texts} in\n{self.text}"
        return found[0]

    def exit_status(self):
        end = time.monotonic() + _PATIENCE
        while self._read():
            assert time.monotonic() < end, self.text
        return self.process.wait()

    def _read(self):
        try:
            with suppress(pexpect.TIMEOUT):
                self._stream.feed(self.process.read_nonblocking(1 << 16, 0.1))
        except pexpect.EOF:
            return False
        return True


@contextmanager
def on_terminal(command, lines=24, columns=80):
    if sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminals")
    terminal = Terminal(command, lines, columns)
    try:
        yield terminal
    finally:
        terminal.process.close(force=True)
