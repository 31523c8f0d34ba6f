"""A GTP engine in a child process."""

import os
import queue
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Self

from goengine.errors import GoError

OURSELVES = "goengine"  # A command that starts with this word runs this installation, whatever is on PATH.
MAX_REPLY_BYTES = 1 << 22  # for a whole reply, or for one line of a stream

_QUEUED_LINES = 64
_STDERR_TAIL_BYTES = 4096
_QUIT_SECONDS = 3
_POLL_SECONDS = 0.1  # A wait on a queue cannot be interrupted on Windows, nor anywhere by another thread.
_REPLY_START = re.compile(r"([=?])\d*(.*)")


class Refusal(GoError):
    """The engine answered "?", and is still usable."""


class EngineFailure(GoError):
    """The engine did not start, ended, or broke the protocol. It has been stopped."""


class EngineTimeout(EngineFailure):
    """The engine did not answer in time."""


def split_command(command: str, windows: bool = sys.platform == "win32") -> list[str]:
    """Split a command into words, without a shell. On Windows a backslash or an apostrophe is part of a path."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if windows:
        lexer.escape = ""
        lexer.quotes = '"'
    try:
        words = list(lexer)
    except ValueError as error:
        raise GoError(f"cannot read the command {command!r}: {str(error).lower()}") from error
    if not words:
        raise GoError("an engine's command is empty")
    return words


def join_command(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def excerpt(text: str, limit: int = 120) -> str:
    """Return an engine's words as one short line that is safe to print."""
    line = "".join(letter if letter.isprintable() else "?" for letter in " ".join(text.split())[: limit + 1])
    return line if len(line) <= limit else f"{line[:limit]}..."


class GtpClient:
    """Starts an engine, and ends it and its own children on `close` or at the end of a `with` block.

    Errors read as "`label` did something", where the label is by default the program's name.
    """

    def __init__(self, command: str, timeout: float = 120, label: str | None = None) -> None:
        """`timeout` is the seconds that a reply may take, unless the call gives its own."""
        words = split_command(command)
        self.label = label or words[0]
        self.timeout = timeout
        self.running = True
        self._waiting = False
        self._lines: queue.Queue[bytes] = queue.Queue(_QUEUED_LINES)
        self._stderr_tail = b""
        try:
            # In a group of its own, the engine does not get our Ctrl-C, which would look like a crash.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", *words] if words[0] == OURSELVES else words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise EngineFailure(f"cannot start {words[0]!r}: {error.strerror}") from error
        assert self._process.stdin and self._process.stderr
        self._stdin = self._process.stdin
        self._stderr_reader = threading.Thread(target=self._read_stderr, args=[self._process.stderr], daemon=True)
        self._stderr_reader.start()
        threading.Thread(target=self._read_stdout, args=[self._process.stdout], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, command: str, timeout: float | None = None) -> str:
        """Return the text of the reply to one command. Raise Refusal or EngineFailure."""
        deadline = self._write(command, timeout)
        return self._rest(self._first_line(command, deadline), command, deadline)

    @contextmanager
    def stream(self, command: str, timeout: float | None = None) -> Iterator[Iterator[str]]:
        """Give the lines of a reply as they come, all within `timeout`. Leaving the block interrupts the command.

        with client.stream("kata-analyze b 50") as lines:
            report = next(lines)
        """
        deadline = self._write(command, timeout)
        first = self._first_line(command, deadline)

        def lines() -> Iterator[str]:
            if first:
                yield first
            while self._waiting and (line := self._line(command, deadline)):
                yield line
            self._waiting = False

        yield lines()
        if self._waiting:
            deadline = self._write("protocol_version", None)  # Any input ends an analysis.
            while self._line(command, deadline):
                pass
            self._rest(self._first_line("protocol_version", deadline), "protocol_version", deadline)

    def close(self) -> None:
        """Ask an idle engine to quit, then kill what is left."""
        try:
            if self.running and not self._waiting:
                with suppress(OSError, subprocess.TimeoutExpired):
                    self._stdin.write(b"quit\n")
                    self._stdin.close()
                    self._process.wait(_QUIT_SECONDS)
        finally:
            self._kill()

    def _kill(self) -> None:
        if not self.running:
            return
        # The command may be a script, with the real engine as its child.
        with suppress(OSError):
            if sys.platform != "win32":
                os.killpg(self._process.pid, signal.SIGKILL)
            elif self._process.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
        self._process.kill()
        self._process.wait()
        self.running = False
        with suppress(OSError):
            self._stdin.close()

    def _write(self, command: str, timeout: float | None) -> float:
        """Send a command, and return the deadline for its reply."""
        if not self.running:
            raise EngineFailure(f"{self.label} is not running")
        self._waiting = True
        with suppress(OSError):  # Reading will find that the engine has ended.
            self._stdin.write(f"{command}\n".encode())
            self._stdin.flush()
        return time.monotonic() + (self.timeout if timeout is None else timeout)

    def _first_line(self, command: str, deadline: float) -> str:
        while not (line := self._line(command, deadline)):
            pass
        start = _REPLY_START.fullmatch(line)
        if not start:
            raise self._fail(f"answered '{excerpt(command)}' with '{excerpt(line)}', which is not GTP")
        if start[1] == "?":
            reason = self._rest(start[2], command, deadline)
            raise Refusal(f"{self.label} refused '{excerpt(command)}': {excerpt(reason)}")
        return start[2].strip()

    def _rest(self, first: str, command: str, deadline: float) -> str:
        lines = [first]
        size = len(first)
        while line := self._line(command, deadline):
            lines.append(line)
            if (size := size + len(line) + 1) > MAX_REPLY_BYTES:
                raise self._fail(f"answered '{excerpt(command)}' with over {MAX_REPLY_BYTES >> 20} MB")
        self._waiting = False
        return "\n".join(lines)

    def _line(self, command: str, deadline: float) -> str:
        while (left := deadline - time.monotonic()) > 0:
            try:
                line = self._lines.get(timeout=min(left, _POLL_SECONDS))
            except queue.Empty:
                continue
            if not line:
                raise self._fail(f"ended during '{excerpt(command)}'{self._last_words()}")
            if len(line) > MAX_REPLY_BYTES:
                raise self._fail(f"answered '{excerpt(command)}' with over {MAX_REPLY_BYTES >> 20} MB")
            return line.decode(errors="replace").rstrip()
        raise self._fail(f"did not answer '{excerpt(command)}' in time", EngineTimeout)

    def _fail(self, what: str, kind: type[EngineFailure] = EngineFailure) -> EngineFailure:
        self._kill()
        return kind(f"{self.label} {what}")

    def _last_words(self) -> str:
        """Return the exit status and the last line of stderr, of an engine that has closed its output."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._stderr_reader.join(1)
        status = "" if self._process.returncode is None else f" with status {self._process.returncode}"
        lines = self._stderr_tail.decode(errors="replace").strip().splitlines()
        return f"{status}: {excerpt(lines[-1], 300)}" if lines else status

    def _read_stdout(self, pipe: IO[bytes]) -> None:
        with pipe:
            while True:
                line = pipe.readline(MAX_REPLY_BYTES + 1)
                while self.running:
                    with suppress(queue.Full):
                        self._lines.put(line, timeout=_POLL_SECONDS)
                        break
                if not (line and self.running):
                    return

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_TAIL_BYTES:]
