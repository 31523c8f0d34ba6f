"""The streams and the end of a process that speaks a protocol."""

import functools
import os
import select
import signal
import sys
import threading
import time
from typing import BinaryIO, NoReturn

from goengine.protocols.pipes import Output

READ_BYTES = 64 * 1024
INTERRUPTED = 130  # the exit status that shells give to Ctrl-C

_WATCH_SECONDS = 0.2


def take_standard_streams() -> tuple[int, int]:
    """Return private descriptors for input and output, and point the usual ones at nothing.

    Then no library can print into a response. Nor can one touch the input as it loads, which on Windows blocks for as
    long as another thread is reading.
    """
    commands = os.dup(0)
    responses = os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (commands, responses):
            msvcrt.setmode(descriptor, os.O_BINARY)
    for descriptor in (0, 1):
        os.dup2(nothing, descriptor)
    return commands, responses


def watched_output(descriptor: int, log: BinaryIO | None = None) -> Output:
    """Return an Output that closes when its reader has gone, even if nothing is being written.

    The end of input cannot tell that a client has died, because a script also ends its input and then waits.
    """
    output = Output(functools.partial(os.write, descriptor), log)

    def watch() -> None:
        while not _has_lost_reader(descriptor):
            time.sleep(_WATCH_SECONDS)
        output.closed = True

    threading.Thread(target=watch, name="client-watch", daemon=True).start()
    return output


def _has_lost_reader(descriptor: int) -> bool:
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # FILE_PIPE_LOCAL_INFORMATION, class 24, has the pipe's state in its ninth word, and 4 is "closing".
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        status = (ctypes.c_void_p * 2)()
        words = (ctypes.c_ulong * 10)()
        failed = ctypes.windll.ntdll.NtQueryInformationFile(handle, status, words, ctypes.sizeof(words), 24)
        return not failed and words[8] == 4
    poll = select.poll()
    poll.register(descriptor, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))


def leave(status: int) -> NoReturn:
    """End the process without Python's shutdown, which would free LLVM under a thread that is still compiling.

    Nothing is lost: responses and the log are flushed as they are written, and cache files appear whole or not at all.
    """
    os._exit(status)


def leave_on_signals() -> None:
    signal.signal(signal.SIGTERM, lambda *_: leave(0))
    signal.signal(signal.SIGINT, lambda *_: leave(INTERRUPTED))
