"""`goengine match`."""

import json
import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from goengine.errors import GoError

DEFAULT_GAMES, MAX_GAMES = 20, 999_999
MAX_PARALLEL = 60  # Windows can wait on no more pipes at once.
INTERRUPTED = 130  # the exit status that shells give to Ctrl-C


@click.command(context_settings={"show_default": True})
@click.argument("command_a", metavar='"COMMAND A"')
@click.argument("command_b", metavar='"COMMAND B"')
@click.option("--size", type=int, default=19, help="The side of the board.")
@click.option("--komi", type=float, default=7.5, help="White's compensation.")
@click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    metavar="N",
    help=f"How many games.  [default: {DEFAULT_GAMES}, or until --sprt decides]",
)
@click.option("--rules", metavar="NAME", help="The rules to judge by; sent to engines that list kata-set-rules.")
@click.option(
    "--time", metavar="CLOCK", help="In seconds: 300, 60+5 (Fischer), 60+30/5 (Canadian) or 60+10x3 (byo-yomi)."
)
@click.option("--no-time-left", is_flag=True, help="Leave the engines to keep their own clocks.")
@click.option(
    "--move-timeout",
    type=click.FloatRange(0, min_open=True),
    default=600.0,
    metavar="SECONDS",
    help="An engine that is silent for this long loses the game.",
)
@click.option("--referee", metavar='"COMMAND"', help="A GTP engine that scores finished games.")
@click.option(
    "--openings",
    type=click.Path(path_type=Path),
    help="An SGF, .sgfs or .sgfs.xz file, or a folder of them.  [default: random moves]",
)
@click.option(
    "--opening-moves",
    type=click.IntRange(0, 500),
    metavar="N",
    help="The length of an opening; 0 for none.  [default: 2 at random, 8 from --openings]",
)
@click.option("--seed", type=int, default=0, help="Chooses the openings.")
@click.option("--parallel", type=click.IntRange(1, MAX_PARALLEL), default=1, metavar="N", help="Games at once.")
@click.option(
    "--sprt", type=float, nargs=2, metavar="ELO0 ELO1", help="Stop once A's lead is shown to be one of these."
)
@click.option(
    "--results",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the results and SGFs here, and resume from what is already there.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def match(
    command_a: str,
    command_b: str,
    size: int,
    komi: float,
    games: int | None,
    rules: str | None,
    time: str | None,
    no_time_left: bool,
    move_timeout: float,
    referee: str | None,
    openings: Path | None,
    opening_moves: int | None,
    seed: int,
    parallel: int,
    sprt: tuple[float, float] | None,
    results: Path | None,
    as_json: bool,
) -> None:
    """Play two GTP engines against each other.

    Each opening is played twice, with the colours swapped. The result is from A's side.
    """
    from goengine.arena.clock import TimeControl
    from goengine.arena.match import play_match
    from goengine.arena.openings import Openings
    from goengine.arena.settings import Settings
    from goengine.arena.standings import Standings
    from goengine.arena.statistics import Sprt
    from goengine.board.rules import parse_rules
    from goengine.jobs.executor import local_executor

    if not math.isfinite(move_timeout):
        raise GoError("--move-timeout must be a finite number of seconds")
    settings = Settings(
        commands=(command_a, command_b),
        size=size,
        komi=komi,
        rules=None if rules is None else parse_rules(rules),
        referee=referee,
        time=None if time is None else TimeControl.parse(time),
        move_timeout=move_timeout,
        time_left=not no_time_left,
    )
    standings = Standings(Sprt(*sprt) if sprt else None)
    games = games or (MAX_GAMES if sprt else DEFAULT_GAMES)

    def show(complete: bool) -> None:
        click.echo(json.dumps(standings.to_json() | {"complete": complete}) if as_json else standings.to_text())

    with _one_interrupt():
        try:
            book = Openings(settings, openings, opening_moves, seed)
            play_match(settings, book, games, standings, local_executor(parallel), results, _report)
        except KeyboardInterrupt:
            _report("Interrupted. The same command resumes the match." if results else "Interrupted.")
            show(complete=False)
            raise click.exceptions.Exit(INTERRUPTED) from None
        except (GoError, OSError):
            if standings.outcomes:
                show(complete=False)
            raise
        show(complete=True)


def _report(line: str) -> None:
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
