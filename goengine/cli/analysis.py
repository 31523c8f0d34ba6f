"""`goengine analysis`."""

import functools
import os
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from goengine import __version__
from goengine.board.rules import DEFAULT_RULES
from goengine.cli.katago_options import Model, evaluator, katago_options, note, read_keys, say
from goengine.cli.options import SearchOptions, search_options
from goengine.cli.process import READ_BYTES, leave, leave_on_signals, take_standard_streams, watched_output
from goengine.errors import GoError
from goengine.protocols.analysis.server import Server
from goengine.protocols.analysis.settings import KEYS, QuerySettings
from goengine.protocols.startup import StartupFailed

if TYPE_CHECKING:
    from goengine.engine.engine import Engine


@click.command()
@katago_options
@click.option("-quit-without-waiting", is_flag=True, help="At the end of input, drop the queries that remain.")
@click.option("-analysis-threads", metavar="N", help="Ignored.")
@search_options
def analysis(
    options: SearchOptions,
    model: str | None,
    katago_configs: tuple[str, ...],
    overrides: tuple[str, ...],
    human_model: str | None,
    quit_without_waiting: bool,
    analysis_threads: str | None,
) -> None:
    """Analyse for KaTrain or Ogatak, over KataGo's JSON protocol."""
    leave_on_signals()
    theirs = QuerySettings().changed(read_keys(katago_configs, overrides, KEYS, QuerySettings().changed))
    defaults = replace(
        theirs,
        visits=options.visits or theirs.visits,
        seconds=options.seconds or theirs.seconds,
        search={name: value for name, value in theirs.search.items() if name not in options.settings},
    )
    network = Model(options, model)
    if analysis_threads:
        note("-analysis-threads is not used: one position is searched at a time, with all the threads")
    note(f"version {__version__} is starting; the first start also compiles the search")
    queries, replies = take_standard_streams()
    server = Server(watched_output(replies), defaults, options.rules or DEFAULT_RULES)
    try:
        server.serve(
            functools.partial(os.read, queries, READ_BYTES),
            network.new_engine,
            lambda engine: note(f"ready, with {evaluator(engine)}"),
            finish_queue=not quit_without_waiting,
            new_human=functools.partial(_human_engine, human_model, options) if human_model else None,
        )
    except Exception as error:
        cause = error.__cause__ if isinstance(error, StartupFailed) else error
        say(f"Error: {cause}" if isinstance(cause, GoError | OSError) else f"Error: goengine failed with {cause!r}")
        leave(1)
    leave(0)


def _human_engine(name: str, options: SearchOptions) -> "Engine":
    from goengine.engine.engine import Engine

    return Engine(os.path.expanduser(name), threads=1, memory=1, precision=options.precision)
