"""Lines from one pipe, and text into another."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO


def read_lines(read: Callable[[], bytes], max_bytes: int) -> Iterator[list[bytes]]:
    """Yield the lines that each `read` completes, cut one byte beyond `max_bytes`, until it returns nothing."""
    unfinished = b""
    with suppress(OSError):
        while chunk := read():
            *lines, unfinished = (line[: max_bytes + 1] for line in (unfinished + chunk).split(b"\n"))
            yield lines
    if unfinished:
        yield [unfinished]


class Output:
    """Where responses go, and the log. `write` takes some of the bytes and returns how many."""

    def __init__(self, write: Callable[[bytes], int], log: BinaryIO | None = None) -> None:
        self._write = write
        self._log = log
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
