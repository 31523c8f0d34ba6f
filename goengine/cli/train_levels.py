"""`goengine train levels`."""

from functools import partial
from pathlib import Path

import click

from goengine.extras import need_extra


@click.command()
@click.option(
    "--run", required=True, type=click.Path(file_okay=False, path_type=Path), help="Start or resume in this folder."
)
@click.option(
    "--games",
    required=True,
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Games with the players' ranks: an .sgf, .sgfs or .sgfs.xz file, or a folder of them. Repeatable.",
)
@click.option("--positions", type=click.IntRange(100), default=320_000, help="Moves to learn from, at 7 kB each.")
@click.option("--epochs", type=click.IntRange(1, 1000), default=6, help="Passes over them.")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), default=0)
def levels(run: Path, games: tuple[Path, ...], positions: int, epochs: int, seed: int) -> None:
    """Learn how people of each rank play, for --level."""
    need_extra("train", "training")
    from goengine.training.levels import train_levels

    click.echo(train_levels(run, games, positions, epochs, seed, partial(click.echo, err=True)))
