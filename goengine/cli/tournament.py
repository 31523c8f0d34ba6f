"""`goengine tournament`."""

import click

from goengine.cli.games import DEFAULT_GAMES, MAX_GAMES, GameOptions, game_options, limit_options

MAX_PLAYERS = 100


@click.command(context_settings={"show_default": True})
@click.argument("players", metavar="PLAYER PLAYER...", nargs=-1)
@click.option("--games", type=click.IntRange(1, MAX_GAMES), default=DEFAULT_GAMES, help="For each two players.")
@limit_options
@game_options
def tournament(players: tuple[str, ...], games: int, limits: list[str], options: GameOptions) -> None:
    """Rate several players by a round robin.

    A player is a preset, a network's name or file, or a GTP engine's command in quotes.
    """
    if not 2 <= len(players) <= MAX_PLAYERS:
        raise click.UsageError(f"name from 2 to {MAX_PLAYERS} players")
    from goengine.arena.entrants import command_of, preset_suffix
    from goengine.arena.tournament import Tournament

    commands = [command_of(player, limits) for player in players]
    options.play("tournament", commands, games, Tournament(players), [preset_suffix(player) for player in players])
