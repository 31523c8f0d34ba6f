"""Input. It is read by a thread, because Windows cannot ask whether a pipe has anything waiting."""

import queue
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from goengine.protocols.gtp.syntax import MAX_LINE_BYTES
from goengine.protocols.pipes import read_lines

_MAX_WAITING_LINES = 4096
_AT_ONCE = 0.05  # seconds


class InputLine(NamedTuple):
    content: bytes  # cut one byte beyond the longest that is allowed
    number: int
    read_at: float  # by time.monotonic()


class Input:
    """The lines that have arrived. `read` waits for some bytes, and returns none at the end of input.

    A server may start the process on our clock, so input that is there at once counts as `age` seconds old.
    """

    def __init__(self, read: Callable[[], bytes], age: float = 0.0) -> None:
        self._lines: queue.Queue[InputLine | None] = queue.Queue(_MAX_WAITING_LINES)
        self._count = self._last_interrupt = 0
        threading.Thread(target=self._read_all, args=(read, age), name="gtp-input", daemon=True).start()

    def take(self, timeout: float) -> InputLine | None:
        """Return the next line, or None if none comes in time. Raise EOFError after the last."""
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            return None
        if line is None:
            raise EOFError
        return line

    def is_waiting(self) -> bool:
        """Return whether there is a line to take, or the input has ended."""
        return not self._lines.empty()

    def interrupts(self, line: InputLine) -> bool:
        """Return whether GoGui's `# interrupt` has come since a line."""
        return self._last_interrupt > line.number

    def _read_all(self, read: Callable[[], bytes], age: float) -> None:
        began = time.monotonic()
        for lines in read_lines(read, MAX_LINE_BYTES):
            now = time.monotonic()
            for line in lines:
                self._put(line, now - age if now < began + _AT_ONCE else now)
        self._lines.put(None)

    def _put(self, content: bytes, read_at: float) -> None:
        self._count += 1
        if content.split() == [b"#", b"interrupt"]:
            self._last_interrupt = self._count
        self._lines.put(InputLine(content, self._count, read_at))
