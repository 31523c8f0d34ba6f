"""Games of self-play a second, on a Dask cluster of one worker and of two, in turns."""

import math
import time
from contextlib import ExitStack, closing
from functools import partial

import click

from goengine.jobs.executor import open_cluster
from goengine.jobs.pool import Pool
from goengine.jobs.shared import share
from goengine.network.catalogue import find_network
from goengine.network.loading import load_network
from goengine.training.self_play import SearchSetup, self_play

GAMES_PER_JOB = 4  # as in `train zero`


@click.command()
@click.option("--network", default="builtin")
@click.option("--jobs", default=24, help="For each turn. Both clusters play the same games.")
@click.option("--turns", default=3)
def main(network: str, jobs: int, turns: int) -> None:
    job = partial(
        self_play, SearchSetup(7, 9, 96, "cpu"), share(load_network(find_network(network))), GAMES_PER_JOB, 0.05
    )

    def play(cluster: Pool, count: int) -> tuple[int, float]:
        began = time.monotonic()
        games = sum(map(len, cluster.run(partial(job, math.inf, [seed]) for seed in range(count))))
        return games, time.monotonic() - began

    with ExitStack() as stack:
        clusters = [stack.enter_context(closing(open_cluster("local", workers))) for workers in (1, 2)]
        for cluster in clusters:
            play(cluster, 2)  # The workers import and load.
        timings = [[play(cluster, jobs) for cluster in clusters] for _ in range(turns)]
    one, two = (
        sum(games for games, _ in each) / sum(taken for _, taken in each) for each in zip(*timings, strict=True)
    )
    click.echo(f"one worker {one:.2f} games/s, two {two:.2f}: {two / one:.2f} times")


if __name__ == "__main__":
    main()
