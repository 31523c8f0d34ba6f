"""How often a first choice is the move that was played, in games that no training run learns from.

python benchmarks/prediction.py GAMES [--games 200] [--network NAME|PATH] [--rollouts PATH]
"""

from pathlib import Path

import click

from goengine import Engine
from goengine.playout.policies import BUILTIN_POLICIES, load_policies
from goengine.records.corpus import is_held_out, read_corpus
from goengine.records.reading import parse_records
from goengine.training.playout import measure


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--games", default=200, help="The last so many of the held-out games; a run measures itself on others.")
@click.option("--network", default="builtin")
@click.option("--rollouts", default=BUILTIN_POLICIES, type=click.Path(exists=True, path_type=Path))
def main(source: Path, games: int, network: str, rollouts: Path) -> None:
    texts = [text for text in read_corpus(source) if is_held_out(text)][-games:]
    line = (
        "of {moves:,} moves, the rollout policy predicts {rollout_matches:.1%} and the tree policy {tree_matches:.1%}"
    )
    click.echo(line.format_map(measure(load_policies(rollouts), texts)))
    engine = Engine(network, threads=1)
    hits = []
    for text in texts:
        record = parse_records(text)[0]
        for game, move in zip(record.replay(), record.moves, strict=False):
            if move.vertex != "pass":
                policy = engine.evaluate(game, move.colour).policy
                hits.append(max(policy, key=policy.__getitem__) == move.vertex)
    click.echo(f"of {len(hits):,} moves, {engine.network_name} predicts {sum(hits) / len(hits):.1%}")


if __name__ == "__main__":
    main()
