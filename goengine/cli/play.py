"""`goengine play`."""

import os
import random
import shlex
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from goengine.arena.clock import MatchTime, RefereeClock
from goengine.board.handicap import free_handicap
from goengine.board.points import MAX_SIZE, MIN_SIZE, Colour
from goengine.board.ranks import parse_rank, rank_name
from goengine.board.rules import MAX_KOMI, RULE_SETS, Rules
from goengine.cli.level_option import LEVEL
from goengine.cli.options import Number, SearchOptions, search_options
from goengine.cli.record_files import label
from goengine.engine.level import STRONGEST, parse_level
from goengine.errors import GoError
from goengine.play.pairing import nearest_level, remembered_level, suggested_handicap

if TYPE_CHECKING:
    from goengine.board.game import Game
    from goengine.play.saved_game import SavedGame

_COLOURS = click.Choice(["black", "white", "random", "b", "w"], case_sensitive=False)
_HANDICAP_KOMI = 0.5
_FIXED_AT_THE_START = ("size", "handicap", "komi", "rules")
_SHOWN_SEARCH_OPTIONS = ("level", "rules", "network", "seconds", "seed")


@click.command(short_help="Play a game in the terminal, against an opponent of your level.")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--size", type=Number(int, MIN_SIZE, MAX_SIZE), metavar="N", help="The board's side.  [default: 19]")
@click.option(
    "--level",
    type=LEVEL,
    metavar="RANK",
    envvar="GOENGINE_LEVEL",
    help="The opponent: 20k to 5d, max, or auto, which adapts to you.  [default: your rank, or auto]",
)
@click.option("--rank", metavar="RANK", envvar="GOENGINE_RANK", help="Your own rank, to set the handicap by.")
@click.option("--color", "--colour", "colour", type=_COLOURS, metavar="black|white|random", help="Your colour.")
@click.option("--handicap", type=Number(int, 0, 25), metavar="N", help="Black's stones; 1 means no komi.")
@click.option("--komi", type=Number(float, -MAX_KOMI, MAX_KOMI), metavar="POINTS", help="[default: by the rules]")
@click.option("--time", "clock", metavar="CLOCK", help="Your clock, in seconds: 600, 600+30x5, 600+300/25 or 300+10.")
@click.option("--teacher/--no-teacher", default=None, help="Warn after a large mistake, and offer to take it back.")
@click.option("--no-resign", is_flag=True, envvar="GOENGINE_NO_RESIGN", help="The opponent plays to the end.")
@click.option("--sgf", type=click.Path(path_type=Path), metavar="FILE", help="Save here.  [default: the data folder]")
@search_options
def play(
    file: Path | None,
    size: int | None,
    level: str | None,
    rank: str | None,
    colour: str | None,
    handicap: int | None,
    komi: float | None,
    clock: str | None,
    teacher: bool | None,
    no_resign: bool,
    sgf: Path | None,
    options: SearchOptions,
) -> None:
    """Play a game in the terminal, or go on with the one in FILE. It is saved after every move.

    Type a point such as D4, click on it, or go there with the arrow keys and press Enter. `help` lists the commands.
    """
    own_rank = None if rank is None else parse_rank(rank)
    control = None if clock is None else MatchTime.parse(clock)
    user = None if colour is None else random.choice(list(Colour)) if colour == "random" else Colour.parse(colour)
    if sgf and os.path.lexists(sgf) and not (file and os.path.realpath(file) == os.path.realpath(sgf)):
        raise GoError(f"{label(str(sgf))} exists; go on with it by `goengine play FILE`, or choose another name")
    from goengine.play.saved_game import SavedGame

    advice = ""
    if file:
        saved = _resumed(file, sgf)
        saved.colour = user or saved.colour
        saved.level = _settled(level or saved.level, own_rank)
    else:
        level = _settled(level or ("auto" if own_rank is None else nearest_level(own_rank).name), own_rank)
        if own_rank is not None and handicap is None:
            handicap, user, advice = _paired(own_rank, level, size or 19, user)
        saved = SavedGame(_new_game(size or 19, handicap or 0, komi, options.rules), user or Colour.BLACK, level)
    if own_rank is not None:
        saved.facts[f"{saved.colour.letter}R"] = rank_name(own_rank)
    if control:
        saved.control = control
        saved.clock = RefereeClock(control)
    if teacher is not None:
        saved.has_teacher = teacher
    saved.path = sgf or saved.path
    if _play(saved, options, not no_resign, advice):
        _review(saved, options)


def _settled(level: str, own_rank: int | None) -> str:
    return remembered_level(own_rank).name if level == "auto" else level


def _resumed(file: Path, sgf: Path | None) -> "SavedGame":
    from goengine.play.saved_game import load_game

    for name in _FIXED_AT_THE_START:
        if click.get_current_context().get_parameter_source(name) == ParameterSource.COMMANDLINE:
            raise GoError(f"--{name} is for a new game; this one has its own")
    if not os.path.lexists(file):
        raise GoError(f"{label(str(file))} does not exist; to start a new game there, give it as --sgf")
    try:
        saved = load_game(file)
    except GoError as error:
        raise GoError(f"{label(str(file))}: {error}") from error
    if sgf and os.path.lexists(sgf) and not saved.path:
        raise GoError(f"{label(str(sgf))} holds more than `play` would write back; choose another name for --sgf")
    return saved


def _paired(own_rank: int, level: str, size: int, user: Colour | None) -> tuple[int, Colour | None, str]:
    """Return the handicap, the user's colour and what to say about them."""
    opponent = parse_level(level)
    gap = (opponent.rank if opponent else STRONGEST + 1) - own_rank
    stones = suggested_handicap(gap, size)
    if not stones or (opponent and opponent.is_auto):
        return 0, user, ""
    fair = Colour.BLACK if gap > 0 else Colour.WHITE
    terms = f"{'take' if gap > 0 else 'give'} {f'{stones} stones' if stones > 1 else 'Black without komi'}"
    if user not in (None, fair):
        return 0, user, f"At {rank_name(own_rank)} you could {terms}, with --color {fair}."
    return stones, fair, f"At {rank_name(own_rank)} you {terms}. --handicap changes that."


def _new_game(size: int, handicap: int, komi: float | None, rules: Rules | None) -> "Game":
    from goengine.board.game import Game

    rules = rules or RULE_SETS["chinese"]
    usual_komi = _HANDICAP_KOMI if handicap else rules.usual_komi
    game = Game(size, usual_komi if komi is None else komi, rules)
    if handicap > 1:
        game.place_handicap(free_handicap(handicap, size, size))
    return game


def _play(saved: "SavedGame", options: SearchOptions, resigns: bool, advice: str) -> bool:
    """Return whether the user wants the review."""
    from goengine.cli.console import progress_bar
    from goengine.play import coach, display
    from goengine.play.session import PlaySession
    from goengine.terminal.screen import open_screen

    game = saved.game
    with progress_bar("Starting (the first run compiles)"):
        chosen = options.with_network(coach.SECONDS, game.width, game.height)
        engine = chosen.new_engine(level=saved.level, resign=resigns)
        if saved.path:
            saved.save()
        engine.warm_up(game=game)
    greeting = "" if saved.result else f"{advice} Type a point such as D4, or help.".strip()
    try:
        with open_screen(game) as screen:
            return PlaySession(saved, engine, screen, greeting).run()
    finally:
        if saved.path:
            name = shlex.quote(label(str(saved.path)))
            if saved.result:
                click.echo(f"{display.outcome(saved)} To review it: goengine analyze {name}")
            else:
                click.echo(f"To go on: goengine play {name}")


def _review(saved: "SavedGame", options: SearchOptions) -> None:
    from goengine.cli.analyze import analyze

    if not saved.path:
        raise GoError("the game could not be saved, so it cannot be reviewed")
    given = {"player": saved.colour, "network": options.network, "threads": options.threads, "visits": options.visits}
    arguments = [f"--{name}={value}" for name, value in given.items() if value]
    analyze.main([*arguments, "--", str(saved.path)], "goengine analyze", standalone_mode=False)


# Every search option is accepted, for the hints and for level max, but few matter here.
for option in play.params:
    if isinstance(option, click.Option) and option.name in {
        *(each.name for each in fields(SearchOptions)),
        "assignments",
    }:
        option.hidden = option.name not in _SHOWN_SEARCH_OPTIONS
