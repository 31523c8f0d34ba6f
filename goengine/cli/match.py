"""`goengine match`."""

import click

from goengine.cli.games import DEFAULT_GAMES, MAX_GAMES, GameOptions, game_options


@click.command(context_settings={"show_default": True})
@click.argument("command_a", metavar='"COMMAND A"')
@click.argument("command_b", metavar='"COMMAND B"')
@click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    metavar="N",
    help=f"How many games.  [default: {DEFAULT_GAMES}, or until --sprt decides]",
)
@click.option(
    "--sprt", type=float, nargs=2, metavar="ELO0 ELO1", help="Stop once A's lead is shown to be one of these."
)
@game_options
def match(
    command_a: str, command_b: str, games: int | None, sprt: tuple[float, float] | None, options: GameOptions
) -> None:
    """Play two GTP engines against each other.

    Each opening is played twice, with the colours swapped. The result is from A's side.
    """
    from goengine.arena.standings import Standings
    from goengine.arena.statistics import Sprt

    games = games or (MAX_GAMES if sprt else DEFAULT_GAMES)
    options.play("match", (command_a, command_b), games, Standings(Sprt(*sprt) if sprt else None))
