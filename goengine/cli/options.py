"""The options that several commands share. The command line beats GOENGINE_* variables, which beat --config."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goengine.board.rules import RULE_SETS, Rules, parse_rules
from goengine.cli.config import read_config
from goengine.cli.level_option import LEVEL
from goengine.engine.options import RANGES, EngineOptions
from goengine.errors import GoError
from goengine.network.catalogue import AUTO
from goengine.network.choice import choose_network
from goengine.network.devices import DEVICES, PRECISIONS
from goengine.search.presets import DEFAULT_PRESET, PRESETS

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

_Command = Callable[..., Any]


@dataclass(frozen=True)
class SearchOptions(EngineOptions):
    """What the user asked for: an engine's options, and the rules, which None leaves to the game."""

    network: str | None = None
    rollouts: str | None = None
    rules: Rules | None = None

    @property
    def uses_network(self) -> bool:
        return PRESETS[self.preset or DEFAULT_PRESET].uses_network

    @property
    def chooses_network(self) -> bool:
        return self.uses_network and self.network in (None, AUTO)

    def with_network(self, seconds: float | None, width: int = 19, height: int = 19) -> "SearchOptions":
        """Return these options with `auto` settled. `seconds` is a search's time if the user has set no limit."""
        from goengine.jobs.executor import available_cores

        if not self.chooses_network:
            return replace(self, network=None) if self.network == AUTO else self
        seconds = self.seconds if self.seconds or self.visits else seconds
        path = choose_network(seconds, self.visits, self.threads or available_cores(), width, height)
        return replace(self, network=str(path))

    def new_engine(self, **overrides: Any) -> "Engine":
        """Return an engine with these options. `overrides` are arguments of `Engine`."""
        from goengine.engine.engine import Engine

        return Engine(**self.with_network(None)._arguments() | overrides)

    def portable_engine(self, **overrides: Any) -> "Callable[[], Engine]":
        """Return what makes such an engine on a worker. It holds the weights, so the worker needs no file."""
        from goengine.engine.engine import Engine
        from goengine.search.factory import load_weights

        chosen = self.with_network(None).network
        network, rollouts = load_weights(self.preset or DEFAULT_PRESET, chosen, self.value_network, self.rollouts)
        loaded: dict[str, Any] = {"network": network, "value_network": None, "rollouts": rollouts}
        return functools.partial(Engine, **self._arguments() | loaded | overrides)

    def _arguments(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(EngineOptions)}


class Number(click.ParamType):  # type: ignore[type-arg]
    name = "number"

    def __init__(self, kind: type[int] | type[float], least: float, most: float) -> None:
        self._kind = kind
        self._least = least
        self._most = most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        with suppress(ValueError):
            if self._least <= (number := self._kind(value)) <= self._most:
                return number
        noun = "a whole number" if self._kind is int else "a number"
        self.fail(f"{value!r} is not {noun} from {self._least} to {self._most}", param, ctx)


class _Rules(click.ParamType):  # type: ignore[type-arg]
    name = "rules"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Rules:
        try:
            return value if isinstance(value, Rules) else parse_rules(value)
        except GoError as error:
            self.fail(str(error), param, ctx)


def _whole(name: str) -> Number:
    return Number(int, RANGES[name].least, RANGES[name].most)


# By long name: the type, the placeholder in the help, and the help.
_Table = dict[str, tuple[Any, str | None, str]]
_SEARCH: _Table = {
    "network": (click.STRING, "NAME|PATH", "A network file, or a name from `networks list`.  [default: auto]"),
    "value-network": (click.STRING, "NAME|PATH", "Take values from this network, and only the policy from the other."),
    "preset": (click.Choice(PRESETS, case_sensitive=False), None, "The kind of search.  [default: zero]"),
    "rollouts": (click.STRING, "PATH", "For alphago and rave, a file from `train playout`.  [default: built in]"),
    "ensemble": (_whole("ensemble"), "N", "Search this many independent trees, and average their roots."),
    "device": (click.Choice(DEVICES), None, "Where the network runs.  [default: cpu]"),
    "precision": (click.Choice(PRECISIONS, case_sensitive=False), None, "The network's arithmetic.  [default: auto]"),
    "cluster": (click.STRING, "local|ADDRESS", "Share the work with the workers of a Dask scheduler."),
    "threads": (_whole("threads"), "N", "Search threads.  [default: the cores available]"),
    "visits": (Number(int, 1, 2**31 - 1), "N", "Stop each search after this many visits."),
    "seconds": (Number(float, 0.001, 10**6), "S", "Stop each search after this long."),
    "memory": (_whole("memory"), "MB", "The most that the search tree and the cache may take."),
    "rules": (_Rules(), "NAME", f"One of {', '.join(RULE_SETS)}."),
    "seed": (Number(int, 0, 2**63 - 1), "N", "With one thread and --visits, the same seed gives the same result."),
}
_PLAY: _Table = {
    "level": (LEVEL, "RANK", "Play like a person of this rank: 20k to 5d, auto or max.  [default: max]"),
    "no-resign": (click.BOOL, None, "Play every game to the end."),
    "ponder": (click.BOOL, None, "Think on the opponent's time."),
    "lag": (Number(float, 0, 600), "S", "Time allowed for each move to reach the clock.  [default: 0.1]"),
    "name": (click.STRING, "TEXT", "The reply to GTP's `name`."),
    "report-version": (click.STRING, "TEXT", "The reply to GTP's `version`."),
    "log": (click.STRING, "FILE", "Append every command and reply to this file."),
    "verbose": (click.BOOL, None, "Write a line about each move on standard error."),
    "sgf-dir": (click.STRING, "FOLDER", "Save every game here, with the engine's figures."),
    "greeting": (click.STRING, "TEXT", "Say this at the start of a game on OGS or KGS."),
    "farewell": (click.STRING, "TEXT", "Say this at the end of a game on OGS."),
}


def search_options(command: _Command) -> _Command:
    """Add the search options to a command, which receives them as `options: SearchOptions`."""

    @functools.wraps(command)
    def collect(*args: Any, config: Mapping[str, float | str], assignments: Iterable[str], **values: Any) -> Any:
        settings = {**config, **_split(os.environ.get("GOENGINE_SET", "").split()), **_split(assignments)}
        names = (name.replace("-", "_") for name in _SEARCH)
        options = SearchOptions(**{name: values.pop(name) for name in names}, settings=settings)
        return command(*args, options=options, **values)

    with_config = click.option(
        "--config",
        metavar="FILE",
        envvar="GOENGINE_CONFIG",
        is_eager=True,
        callback=_load_config,
        help="A TOML file of defaults for these options.",
    )
    with_set = click.option(
        "--set", "assignments", metavar="KEY=VALUE", multiple=True, help="Change a search parameter. May be repeated."
    )
    return _add(_SEARCH, with_set(with_config(collect)))


def play_options(command: _Command) -> _Command:
    """Add the options of a command that plays games. It receives each under its own name."""
    return _add(_PLAY, command)


def _add(table: _Table, command: _Command) -> _Command:
    for name, (kind, metavar, text) in reversed(table.items()):
        variable = f"GOENGINE_{name.upper().replace('-', '_')}"
        form = {"is_flag": True} if kind is click.BOOL else {"type": kind, "metavar": metavar}
        command = click.option(f"--{name}", envvar=variable, help=text, **form)(command)
    return command


def _split(assignments: Iterable[str]) -> dict[str, str]:
    settings = {}
    for assignment in assignments:
        key, _, value = (part.strip() for part in assignment.partition("="))
        if not key or not value:
            raise GoError(f"--set and GOENGINE_SET take KEY=VALUE, not {assignment!r}")
        settings[key] = value
    return settings


def _load_config(ctx: click.Context, _: click.Parameter, name: str | None) -> dict[str, float | str]:
    """Make a file's values the defaults of the other options, and return its search parameters."""
    if name is None:
        return {}
    path = Path(os.path.expanduser(name))
    table = _SEARCH | _PLAY
    values = read_config(path, [*table, "set"])
    settings = values.pop("set", {})
    if not isinstance(settings, dict) or not all(type(value) in (int, float, str) for value in settings.values()):
        raise GoError(f"{path}: set must be a table of numbers, written [set] and then KEY = VALUE lines")
    defaults = {key.replace("-", "_"): _convert(path, key, value, table[key][0]) for key, value in values.items()}
    ctx.default_map = {**(ctx.default_map or {}), **defaults}
    return settings


def _convert(path: Path, key: str, value: object, kind: Any) -> object:
    if isinstance(value, dict | list) or (isinstance(value, bool) and kind is not click.BOOL):
        raise GoError(f"{path}: {key} takes one {'truth value' if kind is click.BOOL else 'number or string'}")
    if kind is click.STRING and (not isinstance(value, str) or min(value, default=" ") < " "):
        raise GoError(f"{path}: {key} must be text in quotes; use single quotes if it has backslashes")
    text = str(value)
    if key in ("network", "value-network", "rollouts", "log", "sgf-dir"):
        # A GUI chooses the working directory, so a relative path starts at the file. A network may also be a name.
        beside = path.parent / os.path.expanduser(text)
        if not key.endswith("network") or os.path.isfile(beside) or Path(text).name != text:
            return str(beside)
    try:
        return kind.convert(text, None, None)
    except click.BadParameter as error:
        raise GoError(f"{path}: {key}: {error.message}") from error
