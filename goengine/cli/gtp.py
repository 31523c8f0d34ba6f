"""`goengine gtp`."""

import functools
import os
import time
import traceback
from contextlib import suppress

import click

from goengine.cli.options import SearchOptions, play_options, search_options
from goengine.cli.process import READ_BYTES, leave, leave_on_signals, take_standard_streams
from goengine.errors import GoError
from goengine.protocols.gtp.screen import Screen
from goengine.protocols.gtp.server import serve
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.streams import Input
from goengine.protocols.pipes import Output
from goengine.protocols.startup import StartupFailed
from goengine.timing.timekeeper import DEFAULT_LAG, Timekeeper


@click.command()
@search_options
@play_options
def gtp(
    options: SearchOptions,
    no_resign: bool,
    ponder: bool,
    lag: float | None,
    name: str | None,
    report_version: str | None,
    log: str | None,
) -> None:
    """Play and analyse over the Go Text Protocol, on standard input and output."""
    log_file = open(os.path.expanduser(log), "ab") if log else None  # noqa: SIM115 - It lasts as long as the process.
    leave_on_signals()
    commands, responses = take_standard_streams()
    session = Session(
        Input(functools.partial(os.read, commands, READ_BYTES), age=time.process_time()),
        Output(functools.partial(os.write, responses), log_file),
        Screen(functools.partial(os.write, 2)),
        functools.partial(options.new_engine, resign=not no_resign),
        Timekeeper(DEFAULT_LAG if lag is None else lag, options.visits, options.seconds),
        options.rules,
        name,
        report_version,
        ponder,
    )
    try:
        serve(session)
    except Exception as error:
        cause = error.__cause__ if isinstance(error, StartupFailed) else None
        message = f"Error: {cause}\n" if isinstance(cause, GoError | OSError) else traceback.format_exc()
        session.output.log("#", message)
        with suppress(OSError):
            click.echo(message, err=True, nl=False)
        leave(1)
    leave(0)
