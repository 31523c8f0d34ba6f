"""Two policies against each other without search: by their first choices, and drawing moves as AlphaGo did."""

import click

from goengine.arena.statistics import score_interval
from goengine.network.catalogue import find_network
from goengine.network.loading import load_network
from goengine.training.policy_games import FIRST_CHOICE, trial_games
from goengine.training.recipe import GameSetup, fair_komi


@click.command()
@click.argument("networks", nargs=2)
@click.option("--size", default=9)
@click.option("--games", default=400)
def main(networks: tuple[str, str], size: int, games: int) -> None:
    setup = GameSetup(size, fair_komi(size))
    pairs = games // 2
    first, second = (load_network(find_network(name)) for name in networks)
    for label, temperature in (("first choices", FIRST_CHOICE), ("drawn moves", 1.0)):
        points = trial_games(setup, first, second, pairs, [0], temperature)
        low, high = score_interval(points, 2 * pairs)
        click.echo(f"{label}: {points:g} of {2 * pairs}, {points / pairs / 2:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
