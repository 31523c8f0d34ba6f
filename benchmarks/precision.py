"""How each narrow precision's raw outputs differ from float32's, on positions from real games.

python -m benchmarks.precision NETWORK GAMES.sgfs.xz... [--positions 250] [--precision int8]
"""

import random
from pathlib import Path
from statistics import fmean

import click

from benchmarks.raw_agreement import positions
from goengine import Engine


def opinions(network: str, precision: str, games: list) -> list[tuple[str, float]]:
    """Return the first move and the lead in each position."""
    engine = Engine(network, threads=1, precision=precision)
    raws = (engine.evaluate(game, symmetry=index % 8) for index, game in enumerate(games))
    return [(max(raw.policy, key=raw.policy.get), raw.score_lead) for raw in raws]


@click.command(help=__doc__)
@click.argument("network")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--positions", "count", default=250, help="From each file.")
@click.option("--precision", "precisions", multiple=True, default=["bfloat16", "int16", "int8"])
def main(network: str, files: list[Path], count: int, precisions: list[str]) -> None:
    rng = random.Random(0)
    games = [game for path in files for game in positions(path, count, rng)]
    exact = opinions(network, "float32", games)
    for precision in precisions:
        pairs = list(zip(exact, opinions(network, precision, games), strict=True))
        same = fmean(wide[0] == narrow[0] for wide, narrow in pairs)
        lead = fmean(abs(wide[1] - narrow[1]) for wide, narrow in pairs)
        click.echo(f"{precision}: the same first move in {same:.1%} of {len(pairs)}; the lead differs by {lead:.3f}")


if __name__ == "__main__":
    main()
