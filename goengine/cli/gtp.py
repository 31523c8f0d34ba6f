"""`goengine gtp`."""

import functools
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from typing import NoReturn

import click

from goengine.cli.options import SearchOptions, play_options, search_options
from goengine.errors import GoError
from goengine.protocols.gtp.server import serve
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.startup import StartupFailed
from goengine.protocols.gtp.streams import Input, Output
from goengine.timing.timekeeper import DEFAULT_LAG, Timekeeper

_READ_BYTES = 64 * 1024


@click.command()
@search_options
@play_options
def gtp(
    options: SearchOptions,
    no_resign: bool,
    lag: float | None,
    name: str | None,
    report_version: str | None,
    log: str | None,
) -> None:
    """Play and analyse over the Go Text Protocol, on standard input and output."""
    log_file = open(os.path.expanduser(log), "ab") if log else None  # noqa: SIM115 - It lasts as long as the process.
    signal.signal(signal.SIGTERM, lambda *_: _leave(0))
    signal.signal(signal.SIGINT, lambda *_: _leave(130))
    commands, responses = _take_standard_streams()
    session = Session(
        Input(functools.partial(os.read, commands, _READ_BYTES), age=time.process_time()),
        Output(functools.partial(os.write, responses), log_file),
        functools.partial(options.new_engine, resign=not no_resign),
        Timekeeper(DEFAULT_LAG if lag is None else lag, options.visits, options.seconds),
        options.rules,
        name,
        report_version,
    )
    try:
        serve(session)
    except Exception as error:
        cause = error.__cause__ if isinstance(error, StartupFailed) else None
        message = f"Error: {cause}\n" if isinstance(cause, GoError | OSError) else traceback.format_exc()
        session.output.log("#", message)
        with suppress(OSError):
            click.echo(message, err=True, nl=False)
        _leave(1)
    _leave(0)


def _take_standard_streams() -> tuple[int, int]:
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


def _leave(status: int) -> NoReturn:
    """End the process without Python's shutdown, which would free LLVM under a thread that is still compiling.

    Nothing is lost: responses and the log are flushed as they are written, and cache files appear whole or not at all.
    """
    os._exit(status)
