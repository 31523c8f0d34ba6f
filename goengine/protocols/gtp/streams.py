"""Lines in and text out. Input is read by a thread, because Windows cannot ask whether a pipe has anything waiting."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO, NamedTuple

from goengine.protocols.gtp.syntax import MAX_LINE_BYTES

_MAX_WAITING_LINES = 4096
_AT_ONCE = 0.05  # seconds


class Line(NamedTuple):
    content: bytes  # cut one byte beyond the longest that is allowed
    number: int
    read_at: float  # by time.monotonic()


class Input:
    """The lines that have arrived. `read` waits for some bytes, and returns none at the end of input.

    A server may start the process on our clock, so input that is there at once counts as `age` seconds old.
    """

    def __init__(self, read: Callable[[], bytes], age: float = 0.0) -> None:
        self._lines: queue.Queue[Line | None] = queue.Queue(_MAX_WAITING_LINES)
        self._count = self._last_interrupt = 0
        threading.Thread(target=self._read_all, args=(read, age), name="gtp-input", daemon=True).start()

    def take(self, timeout: float) -> Line | None:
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

    def interrupts(self, line: Line) -> bool:
        """Return whether GoGui's `# interrupt` has come since a line."""
        return self._last_interrupt > line.number

    def _read_all(self, read: Callable[[], bytes], age: float) -> None:
        unfinished, began = b"", time.monotonic()
        with suppress(OSError):
            while chunk := read():
                now = time.monotonic()
                read_at = now - age if now < began + _AT_ONCE else now
                *lines, unfinished = (line[: MAX_LINE_BYTES + 1] for line in (unfinished + chunk).split(b"\n"))
                for line in lines:
                    self._put(line, read_at)
        if unfinished:
            self._put(unfinished, time.monotonic())
        self._lines.put(None)

    def _put(self, content: bytes, read_at: float) -> None:
        self._count += 1
        if content.split() == [b"#", b"interrupt"]:
            self._last_interrupt = self._count
        self._lines.put(Line(content, self._count, read_at))


class Output:
    """Where responses go, and the log. `write` takes some of the bytes and returns how many."""

    def __init__(self, write: Callable[[bytes], int], log: BinaryIO | None = None) -> None:
        self._write, self._log = write, log
        self.closed = False  # by the controller

    def send(self, text: str, logged: bool = True) -> None:
        if logged:
            self.log(">", text)
        content = text.encode("utf-8", "replace")
        try:
            while content:
                content = content[self._write(content) :]
        except OSError:
            self.closed = True

    def log(self, mark: str, text: str) -> None:
        if self._log is None:
            return
        stamp = datetime.now().isoformat(" ", "milliseconds")
        lines = "".join(f"{stamp} {mark} {line}\n" for line in text.splitlines() if line)
        with suppress(OSError):  # A full disk should not cost the game.
            self._log.write(lines.encode("utf-8", "replace"))
            self._log.flush()
