"""What the commands that play games share: `match`, `tournament` and `tune`."""

import functools
import json
import math
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goengine.board.rules import DEFAULT_KOMI
from goengine.cli.options import Number
from goengine.cli.process import INTERRUPTED
from goengine.errors import GoError
from goengine.jobs.executor import MAX_WORKERS, open_executor
from goengine.jobs.pool import Pool

if TYPE_CHECKING:
    from goengine.arena.openings import Openings
    from goengine.arena.runner import GameRunner
    from goengine.arena.settings import MatchSettings
    from goengine.arena.standings import Standings
    from goengine.arena.tournament import Tournament

DEFAULT_GAMES = 20
MAX_GAMES = 999_999
DEFAULT_VISITS = 200

_Command = Callable[..., Any]
_BOOK = "An SGF, .sgfs or .sgfs.xz file, or a folder of them.  [default: random moves]"
_CLOCK = "In seconds: 300, 60+5 (Fischer), 60+30/5 (Canadian) or 60+10x3 (byo-yomi)."
_OPTIONS: dict[str, dict[str, Any]] = {
    "size": {"type": int, "default": 19, "help": "The side of the board."},
    "komi": {"type": float, "default": DEFAULT_KOMI, "help": "White's compensation."},
    "rules": {"metavar": "NAME", "help": "The rules to judge by; sent to engines that list kata-set-rules."},
    "time": {"metavar": "CLOCK", "help": _CLOCK},
    "no-time-left": {"is_flag": True, "help": "Leave the engines to keep their own clocks."},
    "move-timeout": {
        "type": click.FloatRange(0, min_open=True),
        "default": 600.0,
        "metavar": "SECONDS",
        "help": "An engine that is silent for this long loses the game.",
    },
    "referee": {"metavar": '"COMMAND"', "help": "A GTP engine that scores finished games."},
    "openings": {"type": click.Path(path_type=Path), "help": _BOOK},
    "opening-moves": {
        "type": click.IntRange(0, 500),
        "metavar": "N",
        "help": "The length of an opening; 0 for none.  [default: 2 at random, 8 from --openings]",
    },
    "seed": {"type": int, "default": 0, "help": "Chooses the openings."},
    "parallel": {
        "type": click.IntRange(1, MAX_WORKERS),
        "metavar": "N",
        "help": "Games at once on this machine.  [default: 1; with --cluster local, the cores available]",
    },
    "cluster": {"metavar": "local|ADDRESS", "help": "Play on the workers of a Dask scheduler."},
    "results": {
        "type": click.Path(file_okay=False, path_type=Path),
        "help": "Keep the results here, and resume from what is already there.",
    },
}


@dataclass(frozen=True)
class GameOptions:
    size: int
    komi: float
    rules: str | None
    time: str | None
    no_time_left: bool
    move_timeout: float
    referee: str | None
    openings: Path | None
    opening_moves: int | None
    seed: int
    parallel: int | None
    cluster: str | None
    results: Path | None
    as_json: bool

    def arrange(self, commands: Sequence[str], suffixes: Sequence[str]) -> "tuple[MatchSettings, Openings]":
        from goengine.arena.clock import MatchTime
        from goengine.arena.openings import Openings
        from goengine.arena.settings import MatchSettings
        from goengine.board.rules import parse_rules

        if not math.isfinite(self.move_timeout):
            raise GoError("--move-timeout must be a finite number of seconds")
        settings = MatchSettings(
            commands=tuple(commands),
            size=self.size,
            komi=self.komi,
            rules=None if self.rules is None else parse_rules(self.rules),
            referee=self.referee,
            time=None if self.time is None else MatchTime.parse(self.time),
            move_timeout=self.move_timeout,
            time_left=not self.no_time_left,
            suffixes=tuple(suffixes),
        )
        return settings, Openings(settings, self.openings, self.opening_moves, self.seed)

    @contextmanager
    def open_runner(self, settings: "MatchSettings") -> "Iterator[tuple[GameRunner, Pool]]":
        from goengine.arena.engine_files import EngineFiles
        from goengine.arena.runner import GameRunner

        files = EngineFiles(filter(None, [*settings.commands, settings.referee]) if self.cluster else ())
        workers = self.parallel or (None if self.cluster else 1)
        with closing(GameRunner(settings, files)) as runner, closing(open_executor(workers, self.cluster)) as executor:
            yield runner, executor

    @contextmanager
    def showing(self, noun: str, summary: Callable[[], tuple[dict[str, Any], str]]) -> Iterator[None]:
        """Print a summary, which has "games", when the block ends: also if it was interrupted or has failed."""

        def show(complete: bool) -> None:
            data, text = summary()
            click.echo(json.dumps(data | {"complete": complete}) if self.as_json else text)

        with _one_interrupt():
            try:
                yield
            except KeyboardInterrupt:
                report(f"Interrupted. The same command resumes the {noun}." if self.results else "Interrupted.")
                show(complete=False)
                raise click.exceptions.Exit(INTERRUPTED) from None
            except (GoError, OSError):
                if summary()[0]["games"]:
                    show(complete=False)
                raise
            show(complete=True)

    def play(
        self,
        noun: str,
        commands: Sequence[str],
        games: int,
        standings: "Standings | Tournament",
        suffixes: Sequence[str] = (),
    ) -> None:
        from goengine.arena.match import play_games

        with self.showing(noun, lambda: (standings.to_json(), standings.to_text())):
            settings, openings = self.arrange(commands, suffixes)
            with self.open_runner(settings) as (runner, executor):
                play_games(runner, openings, games, standings, executor, self.results, report)


def game_options(command: _Command) -> _Command:
    """Add the options of the games to a command, which receives them as `options: GameOptions`."""

    @functools.wraps(command)
    def collect(**values: Any) -> Any:
        options = GameOptions(**{each.name: values.pop(each.name) for each in fields(GameOptions)})
        return command(options=options, **values)

    result = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")(collect)
    for name, form in reversed(_OPTIONS.items()):
        result = click.option(f"--{name}", **form)(result)
    return result


def limit_options(command: _Command) -> _Command:
    """Add the limits on the engines that we start ourselves. The command receives them as `limits`, a list of words."""

    @functools.wraps(command)
    def collect(visits: int | None, seconds: float | None, threads: int, **values: Any) -> Any:
        if not (visits or seconds or values["time"]):
            visits = DEFAULT_VISITS
        given = {"threads": threads, "visits": visits, "seconds": seconds}
        return command(limits=[f"--{name}={value}" for name, value in given.items() if value], **values)

    for name, form in (
        ("threads", {"type": Number(int, 1, 1024), "default": 1, "help": "For each of our own engines."}),
        ("seconds", {"type": Number(float, 0.001, 10**6), "help": "Their time for a move."}),
        ("visits", {"type": Number(int, 1, 2**31 - 1), "help": f"Their visits; {DEFAULT_VISITS} if no time is given."}),
    ):
        collect = click.option(f"--{name}", **form)(collect)  # type: ignore[arg-type]
    return collect


def report(line: str) -> None:
    click.echo(line, err=True)


@contextmanager
def _one_interrupt() -> Iterator[None]:
    """Treat every request to stop as Ctrl-C, and let no second one cut short the stopping of the engines."""
    stopping = False

    def interrupt(*_: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise KeyboardInterrupt

    numbers = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    # Under nohup, SIGHUP is ignored and must stay so.
    wanted = [number for number in numbers if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, interrupt) for number in wanted}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
