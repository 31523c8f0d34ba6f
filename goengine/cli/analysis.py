"""`goengine analysis`."""

import functools
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from goengine import __version__
from goengine.board.rules import DEFAULT_RULES
from goengine.cli.options import SearchOptions, search_options
from goengine.cli.process import READ_BYTES, leave, leave_on_signals, take_standard_streams
from goengine.errors import GoError
from goengine.network.catalogue import find_network
from goengine.protocols.analysis.server import Server
from goengine.protocols.analysis.settings import MAX_CONFIG_BYTES, QuerySettings, parse_overrides, read_katago_config
from goengine.protocols.pipes import Output
from goengine.protocols.startup import StartupFailed

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

# KaTrain or Ogatak takes a line of stderr with one of these, even in a file's name, for a failure.
_ALARMS = re.compile(r"error|exception|what\(\)", re.IGNORECASE)


@click.command()
@click.option("-model", metavar="NAME|PATH", help="A network. For a file that cannot be loaded, the default is used.")
@click.option("-config", "katago_configs", metavar="FILE", multiple=True, help="A KataGo configuration file.")
@click.option("-override-config", "overrides", metavar="KEY=VALUE,...", multiple=True, help="Keys that beat -config.")
@click.option("-quit-without-waiting", is_flag=True, help="At the end of input, drop the queries that remain.")
@click.option("-human-model", metavar="FILE", help="Ignored.")
@click.option("-analysis-threads", metavar="N", expose_value=False, help="Ignored.")
@search_options
def analysis(
    options: SearchOptions,
    model: str | None,
    katago_configs: tuple[str, ...],
    overrides: tuple[str, ...],
    quit_without_waiting: bool,
    human_model: str | None,
) -> None:
    """Analyse for KaTrain or Ogatak, over KataGo's JSON protocol."""
    leave_on_signals()
    defaults = _read_settings(katago_configs, overrides)
    defaults = replace(defaults, visits=options.visits or defaults.visits, seconds=options.seconds or defaults.seconds)
    if model is not None and _has_own_network(options):
        _note("-model is not used, because --network or --preset takes its place")
        model = None
    network = None if model is None else find_network(os.path.expanduser(model))
    if human_model:
        _note("-human-model is not used, so human-like play is not available")
    _note(f"version {__version__} is starting; the first start also compiles the search")
    queries, replies = take_standard_streams()
    server = Server(Output(functools.partial(os.write, replies)), defaults, options.rules or DEFAULT_RULES)
    try:
        server.serve(
            functools.partial(os.read, queries, READ_BYTES),
            functools.partial(_new_engine, options, network),
            lambda engine: _note(f"ready, with {_evaluator(engine)}"),
            finish_queue=not quit_without_waiting,
        )
    except Exception as error:
        cause = error.__cause__ if isinstance(error, StartupFailed) else error
        _say(f"Error: {cause}" if isinstance(cause, GoError | OSError) else f"Error: goengine failed with {cause!r}")
        leave(1)
    leave(0)


def _read_settings(configs: Iterable[str], overrides: Iterable[str]) -> QuerySettings:
    sources = [(name, read_katago_config(Path(os.path.expanduser(name)))) for name in configs]
    settings = QuerySettings()
    for source, keys in [*sources, *(("-override-config", parse_overrides(each)) for each in overrides)]:
        if keys is None:
            _note(
                f"{source} is not used as -config, because it is not a text file of up to {MAX_CONFIG_BYTES >> 20} MB"
            )
        try:
            settings = settings.changed(keys or {})
        except GoError as error:
            raise GoError(f"{source}: {error}") from None
    return settings


def _has_own_network(options: SearchOptions) -> bool:
    """Return whether our options, on the command line itself, say which network to use or to use none."""
    source = click.get_current_context().get_parameter_source
    network, preset = (source(name) == ParameterSource.COMMANDLINE for name in ("network", "preset"))
    return network or (preset and not options.uses_network)


def _new_engine(options: SearchOptions, network: Path | None) -> "Engine":
    if network is None:
        return options.new_engine()
    try:
        return options.new_engine(network=network, preset="alphago" if options.preset == "alphago" else None)
    except GoError as error:
        # Clients insist on some file, and KaTrain's own is of a kind that cannot be run here.
        engine = options.new_engine()
        _note(f"{error}; using {_evaluator(engine)} instead")
        return engine


def _evaluator(engine: "Engine") -> str:
    return f"the network {engine.network_name}" if engine.network_name else "playouts and no network"


def _note(text: str) -> None:
    _say(f"goengine: {_ALARMS.sub('...', text)}")


def _say(line: str) -> None:
    with suppress(OSError):
        click.echo(line, err=True)
