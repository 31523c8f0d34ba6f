"""How far networks' answers, without search, are from a stronger network's, in 19x19 games that no run learns from.

python benchmarks/against_referee.py GAMES NETWORK... --referee b28c512nbt --store DIR [--positions 1000]

The policy's distance is the KL divergence, and the lead's is in points. Each network after the first is compared with
that one, position by position, with a 95% interval. DIR keeps the referee's answers.
"""

from pathlib import Path

import click
import numpy as np

from goengine.archives import save_arrays
from goengine.jit.fingerprint import digest
from goengine.jit.kernel import Array
from goengine.network.catalogue import find_network
from goengine.network.layers import OUTPUTS
from goengine.network.loading import load_network
from goengine.training.examples import Example
from goengine.training.games import FULL_SIZE, Games
from goengine.training.positions import plain_examples
from goengine.training.samples import Samples, load_arrays
from goengine.training.teacher import encode_examples, label, on_cpu


def answers(name: str, examples: list[Example]) -> Samples:
    network = load_network(find_network(name))
    return label(encode_examples(examples, network, network), network, on_cpu(network, FULL_SIZE, [*OUTPUTS]))


def chances(samples: Samples) -> Array:
    board = samples["policy"].reshape(len(samples["pass"]), -1)
    return np.column_stack([board, samples["pass"]]).astype(float).clip(1e-7)


def distances(ours: Samples, theirs: Samples) -> dict[str, Array]:
    return {
        "policy": (chances(theirs) * np.log(chances(theirs) / chances(ours))).sum(1),
        "lead": np.abs(ours["score"][:, 2] - theirs["score"][:, 2]),
    }


@click.command(help=__doc__)
@click.argument("games", type=click.Path(exists=True, path_type=Path))
@click.argument("networks", nargs=-1, required=True)
@click.option("--referee", required=True)
@click.option("--store", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--positions", default=1000)
def main(games: Path, networks: tuple[str, ...], referee: str, store: Path, positions: int) -> None:
    texts = Games([games], 10**6, [FULL_SIZE], 0).held_out[:positions]
    examples = plain_examples(texts, FULL_SIZE, positions, np.random.default_rng(0))
    stored = store / f"{digest(referee, texts, positions)}.npz"
    if not stored.exists():
        store.mkdir(parents=True, exist_ok=True)
        save_arrays(stored, answers(referee, examples))
    theirs = load_arrays(stored)
    found = [distances(answers(network, examples), theirs) for network in networks]
    for network, each in zip(networks, found, strict=True):
        click.echo(f"{network}, in {len(examples)} positions:")
        for name, values in each.items():
            change = values - found[0][name]
            margin = 1.96 * change.std() / np.sqrt(len(change))
            click.echo(f"  {name} {values.mean():.3f}, {change.mean():+.3f} ± {margin:.3f}")


if __name__ == "__main__":
    main()
