"""`goengine gtp`."""

import functools
import os
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path

import click

from goengine.cli.katago_options import Model, katago_options, note, read_keys, say
from goengine.cli.options import SearchOptions, play_options, search_options
from goengine.cli.process import READ_BYTES, leave, leave_on_signals, take_standard_streams, watched_output
from goengine.errors import GoError
from goengine.jobs.executor import available_cores
from goengine.protocols.gtp.configuration import KEYS, Configuration, read_configuration
from goengine.protocols.gtp.journal import Manners
from goengine.protocols.gtp.networks import NetworkChoice
from goengine.protocols.gtp.screen import FrameWriter
from goengine.protocols.gtp.server import serve
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.streams import Input
from goengine.protocols.pipes import Output
from goengine.protocols.startup import StartupFailed
from goengine.timing.timekeeper import DEFAULT_LAG, Timekeeper

# Lizzie and LizzieYzy use KataGo's commands only with an engine whose name starts so.
_NAME_IN_KATAGOS_PLACE = "KataGo-compatible goengine"


@click.command()
@search_options
@play_options
@katago_options
def gtp(
    options: SearchOptions,
    level: str | None,
    no_resign: bool,
    ponder: bool,
    lag: float | None,
    name: str | None,
    report_version: str | None,
    log: str | None,
    verbose: bool,
    sgf_dir: str | None,
    greeting: str | None,
    farewell: str | None,
    model: str | None,
    katago_configs: tuple[str, ...],
    overrides: tuple[str, ...],
    human_model: str | None,
) -> None:
    """Play and analyse over the Go Text Protocol, on standard input and output."""
    theirs = read_configuration(read_keys(katago_configs, overrides, KEYS, read_configuration))
    options = _with_configuration(options, theirs)
    network = Model(options, model)
    is_auto = options.chooses_network and not network.path
    if human_model:
        note("-human-model is not used: only `goengine analysis` reports human-like moves")
    manners = Manners(verbose, _writable_folder(sgf_dir) if sgf_dir else None, greeting or "", farewell or "")
    lag = next(each for each in (lag, theirs.lag, DEFAULT_LAG) if each is not None)
    log_file = open(os.path.expanduser(log), "ab") if log else None  # noqa: SIM115 - It lasts as long as the process.
    leave_on_signals()
    commands, responses = take_standard_streams()
    session = Session(
        Input(functools.partial(os.read, commands, READ_BYTES), age=time.process_time()),
        watched_output(responses, log_file),
        FrameWriter(functools.partial(os.write, 2)),
        functools.partial(network.new_engine, resign=theirs.resigns and not no_resign, level=level),
        Timekeeper(lag, options.visits, options.seconds),
        options.rules,
        name or (_NAME_IN_KATAGOS_PLACE if model or katago_configs else None),
        report_version,
        ponder or theirs.ponders,
        remarks=Output(functools.partial(os.write, 2)),
        manners=manners,
        notice=(lambda: network.notice) if network.path else None,
        size=theirs.size,
        komi=theirs.komi,
        choice=NetworkChoice(Path(options.with_network(None).network or "")) if is_auto else None,
    )
    try:
        serve(session)
    except Exception as error:
        cause = error.__cause__ if isinstance(error, StartupFailed) else None
        message = f"Error: {cause}" if isinstance(cause, GoError | OSError) else traceback.format_exc().rstrip()
        session.output.log("#", message)
        say(message)
        leave(1)
    leave(0)


def _with_configuration(options: SearchOptions, theirs: Configuration) -> SearchOptions:
    """Our options beat KataGo's keys. Its threads are often chosen for a GPU, so they are kept to the cores."""
    return replace(
        options,
        visits=options.visits or theirs.visits,
        seconds=options.seconds or theirs.seconds,
        threads=options.threads or (theirs.threads and min(theirs.threads, available_cores())),
        rules=options.rules or theirs.rules,
        settings={**theirs.search, **options.settings},
    )


def _writable_folder(name: str) -> Path:
    """Fail now, and not after the first move of a game."""
    folder = Path(os.path.expanduser(name))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise GoError(f"cannot save games in {folder}: {cause}") from error
    return folder
