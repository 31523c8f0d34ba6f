"""The streams and the end of a process that speaks a protocol."""

import os
import signal
import sys
from typing import NoReturn

READ_BYTES = 64 * 1024
INTERRUPTED = 130  # the exit status that shells give to Ctrl-C


def take_standard_streams() -> tuple[int, int]:
    """Return private descriptors for input and output, and point the usual ones at nothing.

    Then no library can print into a response. Nor can one touch the input as it loads, which on Windows blocks for as
    long as another thread is reading.
    """
    commands, responses, nothing = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (commands, responses):
            msvcrt.setmode(descriptor, os.O_BINARY)
    for descriptor in (0, 1):
        os.dup2(nothing, descriptor)
    return commands, responses


def leave(status: int) -> NoReturn:
    """End the process without Python's shutdown, which would free LLVM under a thread that is still compiling.

    Nothing is lost: responses and the log are flushed as they are written, and cache files appear whole or not at all.
    """
    os._exit(status)


def leave_on_signals() -> None:
    signal.signal(signal.SIGTERM, lambda *_: leave(0))
    signal.signal(signal.SIGINT, lambda *_: leave(INTERRUPTED))
