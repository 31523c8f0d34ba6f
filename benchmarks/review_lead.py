"""How far the score lead of a review's quick pass is from a stronger network's, in the middle game of 19x19 games.

    python -m benchmarks.review_lead ranked-19.sgfs.xz --store DIR --referee b28c512nbt --network builtin

The games are among those that no training run learns from. DIR keeps the referee's evaluations.
"""

from pathlib import Path
from statistics import fmean

import click

from benchmarks.review_searches import StoredEngine, sample
from goengine.engine.engine import Engine
from goengine.review import reviewer
from goengine.review.moves import Snapshot

SECONDS = 0.05  # for each position


@click.command(help=__doc__)
@click.argument("collection", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--store", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--network", default="builtin", show_default=True, help="The review's network.")
@click.option("--visits", type=click.IntRange(1), help=f"For each position, in place of {SECONDS} s of one thread.")
@click.option("--referee", "referee_network", required=True, help="The stronger network.")
@click.option("--referee-visits", default=1, show_default=True)
@click.option("--games", default=8, show_default=True)
def main(
    collection: Path,
    store: Path,
    network: str,
    visits: int | None,
    referee_network: str,
    referee_visits: int,
    games: int,
) -> None:
    engine = Engine(network, threads=1, seed=1, visits=visits, seconds=None if visits else SECONDS)
    engine.warm_up()
    referee = StoredEngine(referee_network, store)

    def error(position: Snapshot) -> float:
        game = position.game
        colour = position.colour
        ours = Snapshot(game, colour, engine.analyze(game, colour))
        theirs = Snapshot(game, colour, referee.analyze(game, colour, visits=referee_visits))
        return abs(ours.score_lead - theirs.score_lead)

    errors = []
    for record in sample(collection, games, held_out=True):
        review = reviewer.prepare(record, reviewer.Request())
        of_game = [error(move.after) for move in review.moves if review.phase(move) == "middle game"]
        click.echo(f"{record.info['BR']} against {record.info['WR']}: {fmean(of_game):.2f} points")
        errors += of_game
    click.echo(f"{engine.network_name}: a mean error of {fmean(errors):.2f} points in {len(errors)} positions")


if __name__ == "__main__":
    main()
