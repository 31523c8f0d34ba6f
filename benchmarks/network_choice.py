"""Which network to use for how long: each one's move and lead after some seconds, against a referee's long search.

python -m benchmarks.network_choice GAMES.sgfs.xz --referee NETWORK --store DIR NETWORK...

Seconds are those of one core, so other work does not disturb them. Results are kept in DIR, and a second run goes on.
"""

import json
import math
import random
import time
from pathlib import Path
from statistics import fmean, stdev

import click

from benchmarks.raw_agreement import positions
from goengine import Engine
from goengine.arena.statistics import Z95, score_interval
from goengine.files import write_json

SECONDS = (0.5, 5.0, 30.0)


def search(engine, game, limits):
    """Return the move, the lead and the visits after each of these times."""
    engine.clear()
    began = time.process_time()
    found = {}
    for seconds in limits:
        analysis = engine.analyze(game, seconds=math.inf, should_stop=lambda s=seconds: time.process_time() > began + s)
        found[str(seconds)] = {
            "move": analysis.best.vertex,
            "lead": analysis.best.score_lead,
            "visits": analysis.visits,
        }
    return found


def results(network, games, limits, store):
    engine = None
    for index, game in enumerate(games):
        path = store / f"{Path(network).name}-{index}.json"
        if not path.exists():
            engine = engine or Engine(network, threads=1, seed=0)
            engine.warm_up()
            write_json(path, search(engine, game, limits))
        yield json.loads(path.read_bytes())


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.argument("networks", nargs=-1)
@click.option("--referee", required=True)
@click.option("--referee-seconds", default=60.0)
@click.option("--store", required=True, type=click.Path(path_type=Path))
@click.option("--positions", "count", default=24)
def main(file: Path, networks: list[str], referee: str, referee_seconds: float, store: Path, count: int) -> None:
    store.mkdir(exist_ok=True)
    games = list(positions(file, count, random.Random(0)))
    columns = [
        results(referee, games, [referee_seconds], store),
        *(results(it, games, SECONDS, store) for it in networks),
    ]
    refereed, *searched = zip(*zip(*columns, strict=True), strict=True)  # a position at a time
    truths = [row[str(referee_seconds)] for row in refereed]
    click.echo(f"referee: {fmean(truth['visits'] for truth in truths):.0f} visits")
    for network, rows in zip(networks, searched, strict=True):
        for seconds in SECONDS:
            pairs = [(row[str(seconds)], truth) for row, truth in zip(rows, truths, strict=True)]
            same = sum(own["move"] == truth["move"] for own, truth in pairs)
            low, high = score_interval(same, count)
            errors = [abs(own["lead"] - truth["lead"]) for own, truth in pairs]
            click.echo(
                f"{Path(network).name} {seconds:g} s: {fmean(own['visits'] for own, _ in pairs):.0f} visits; "
                f"the same move in {same} of {count} ({low:.0%} to {high:.0%}); "
                f"the lead errs by {fmean(errors):.2f} +- {Z95 * stdev(errors) / math.sqrt(count):.2f}"
            )


if __name__ == "__main__":
    main()
