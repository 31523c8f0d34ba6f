"""How closely our forward pass in float32 and our inputs match those of the `katago` on PATH,
by `kata-raw-nn` on positions from real games.

python benchmarks/raw_agreement.py NETWORK GAMES.sgfs.xz... [--positions 40] [--rules chinese]
"""

import lzma
import random
import shlex
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from goengine.arena.client import GtpClient
from goengine.board.game import Game
from goengine.records.reading import parse_records

TOLERANCE = 0.002
CONFIG = Path(__file__).with_name("katago.cfg")


def positions(path: Path, count: int, rng: random.Random) -> Iterator[Game]:
    """Yield one position, at a random move, from each of the first games that start from an empty board."""
    with lzma.open(path) as file:
        records = (parse_records(line)[0] for line in file if b"AB[" not in line)
        for record in islice(records, count):
            yield record.game(before_move=rng.randint(1, len(record.moves)))


def raw_output(client: GtpClient, game: Game, rules: str, symmetry: int) -> list[float]:
    """Return White's win rate, then the policy with -1 for an illegal move."""
    for command in (f"boardsize {game.width}", "clear_board", f"kata-set-rules {rules}", f"komi {game.komi}"):
        client.send(command)
    for move in game.moves:
        client.send(f"play {move.colour.letter} {move.vertex}")
    words = client.send(f"kata-raw-nn {symmetry}").replace("NAN", "-1").split()
    policy = words[words.index("policy") + 1 :][: game.width * game.height]
    return [float(word) for word in (words[words.index("whiteWin") + 1], *policy, words[words.index("policyPass") + 1])]


def differences(network: Path, games: list[Game], rules: str) -> list[float]:
    """Return, for each position, the largest difference in the win rate or in any move's probability."""
    ours = shlex.join([sys.executable, "-m", "goengine", "gtp", "--network", str(network), "--precision", "float32"])
    theirs = shlex.join(["katago", "gtp", "-model", str(network), "-config", str(CONFIG)])
    largest = []
    with GtpClient(ours, timeout=600) as first, GtpClient(theirs, timeout=600) as second:
        for index, game in enumerate(games):
            outputs = (raw_output(client, game, rules, index % 8) for client in (first, second))
            largest.append(max(abs(a - b) for a, b in zip(*outputs, strict=True)))
    return largest


@click.command(help=__doc__)
@click.argument("network", type=click.Path(exists=True, path_type=Path))
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--positions", "count", default=40, help="From each file.")
@click.option("--rules", default="chinese")
def main(network: Path, files: list[Path], count: int, rules: str) -> None:
    rng = random.Random(0)
    found = sorted(differences(network, [game for path in files for game in positions(path, count, rng)], rules))
    close = sum(difference <= TOLERANCE for difference in found)
    click.echo(
        f"{close} of {len(found)} within {TOLERANCE}; median {found[len(found) // 2]:.6f}, worst {found[-1]:.6f}"
    )


if __name__ == "__main__":
    main()
