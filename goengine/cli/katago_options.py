"""KataGo's command line, by which GUIs start `gtp` and `analysis`, and the words on standard error that they act on."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from goengine.cli.options import SearchOptions
from goengine.errors import GoError
from goengine.network.catalogue import AUTO, find_network
from goengine.protocols.katago import MAX_CONFIG_BYTES, parse_overrides, read_katago_config

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

# A client takes a line with one of these, even in a file's name, for a failure, a report or a first run on a GPU.
_SIGNALS = re.compile(r"error|exception|what\(\)|tuning| -> ", re.IGNORECASE)
_OPTIONS = (
    click.option("-model", metavar="NAME|PATH", help="A network. If the file cannot be loaded, the default is used."),
    click.option("-config", "katago_configs", metavar="FILE", multiple=True, help="A KataGo configuration file."),
    click.option(
        "-override-config", "overrides", metavar="KEY=VALUE,...", multiple=True, help="Keys that beat -config."
    ),
    click.option("-human-model", metavar="NAME|PATH", help="For `analysis`, a human-style network."),
)


def katago_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that a command receives as `model`, `katago_configs`, `overrides` and `human_model`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_keys(
    configs: Iterable[str], overrides: Iterable[str], known: Collection[str], check: Callable[[dict[str, str]], object]
) -> dict[str, str]:
    """Return the keys of -config and -override-config, and say which are not `known`. `check` raises GoError."""
    sources = [(name, read_katago_config(Path(os.path.expanduser(name)))) for name in configs]
    merged: dict[str, str] = {}
    for source, keys in [*sources, *(("-override-config", parse_overrides(each)) for each in overrides)]:
        if keys is None:
            note(f"{source} is not used as -config, because it is not a text file of up to {MAX_CONFIG_BYTES >> 20} MB")
        merged |= keys or {}
        try:
            check(merged)
        except GoError as error:
            raise GoError(f"{source}: {error}") from None
    if unused := [key for key in merged if key not in known and key.isidentifier()]:
        note(f"these settings are not used: {', '.join(unused):.1000}")
    return merged


class Model:
    """The network that -model names. Clients insist on some file, so one that cannot be loaded gives way to ours."""

    def __init__(self, options: SearchOptions, model: str | None) -> None:
        if model is not None and _has_own_network(options):
            note("-model is not used, because --network or --preset takes its place")
            model = None
        self._options = options
        self.path = None if model in (None, AUTO) else find_network(os.path.expanduser(model or ""))
        self.notice = ""  # a few words on the fallback, once there has been one

    def new_engine(self, **overrides: Any) -> "Engine":
        if self.path is None or self.notice:
            return self._options.new_engine(**overrides)
        preset = "alphago" if self._options.preset == "alphago" else None
        try:
            return self._options.new_engine(network=self.path, preset=preset, **overrides)
        except GoError as error:
            engine = self._options.new_engine(**overrides)  # If the fault was not the network's, this raises it again.
            self.notice = _SIGNALS.sub("...", f"could not load {self.path.name}, so using {evaluator(engine)}")
            # KaTrain shows only a line that has "error" in it, and Ogatak only one that has "exception".
            say(
                f"Network error: goengine {_SIGNALS.sub('...', str(error))}. As an exception it is using "
                f"{evaluator(engine)} instead, which may be much weaker. Choose another network in the engine settings."
            )
            return engine


def _has_own_network(options: SearchOptions) -> bool:
    """Return whether our options, on the command line itself, say which network to use or to use none."""
    source = click.get_current_context().get_parameter_source
    network, preset = (source(name) == ParameterSource.COMMANDLINE for name in ("network", "preset"))
    return network or (preset and not options.uses_network)


def evaluator(engine: "Engine") -> str:
    return f"the network {engine.network_name}" if engine.network_name else "playouts and no network"


def note(text: str) -> None:
    """Say something that no client should act on."""
    say(f"goengine: {_SIGNALS.sub('...', text)}")


def say(line: str) -> None:
    with suppress(OSError):
        click.echo(line, err=True)
