"""How often a review's three worst moves are among the ten worst by KataGo.

    python benchmarks/review_agreement.py GAMES --katago katago --katago-network b10c128.bin.gz --store DIR

GAMES is a collection, perhaps packed with xz and a game to a line. Both programs' answers are kept in DIR, so a run can
be stopped and resumed, and KataGo's are shared by all of our networks. Delete DIR/ours-* after changing our code.
"""

import hashlib
import json
import lzma
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from goengine.board.points import Colour
from goengine.cli.options import SearchOptions, search_options
from goengine.engine.engine import Engine
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.records.reading import Record, parse_records, read_records
from goengine.review import reviewer
from goengine.review.moves import worst_first

OUR_WORST = 3
THEIR_WORST = 10
LEAST_MOVES = 30
KATAGO_CONFIG = """
reportAnalysisWinratesAs = BLACK
numAnalysisThreads = 2
numSearchThreadsPerAnalysisThread = 1
numEigenThreadsPerModel = 2
nnMaxBatchSize = 2
nnCacheSizePowerOfTwo = 17
nnMutexPoolSizePowerOfTwo = 12
logToStderr = false
"""

_file = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("games", type=_file)
@click.option("--katago", default="katago", show_default=True, help="The command that starts KataGo.")
@click.option("--katago-network", required=True, type=_file)
@click.option("--katago-visits", default=50, show_default=True, type=click.IntRange(1))
@click.option(
    "--store", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where answers are kept."
)
@click.option("--count", default=10, show_default=True, type=click.IntRange(1), help="How many games.")
@click.option("--katago-only", is_flag=True, help="Only fill the store with KataGo's answers.")
@search_options
def main(
    games: Path,
    katago: str,
    katago_network: Path,
    katago_visits: int,
    store: Path,
    count: int,
    katago_only: bool,
    options: SearchOptions,
) -> None:
    store.mkdir(parents=True, exist_ok=True)
    engine = cache(lambda: options.new_engine(visits=None, seconds=None))
    hits = total = 0
    try:
        for number, record in enumerate(
            islice((game for game in read(games) if len(game.moves) >= LEAST_MOVES), count), 1
        ):
            query = katago_query(record, options, katago_visits)
            path = store / f"katago-{digest(query, katago_network.name)}.json"
            leads = stored(path, partial(ask_katago, query, katago, katago_network))
            losses = [move.colour.sign * (leads[index] - leads[index + 1]) for index, move in enumerate(record.moves)]
            theirs = sorted(range(1, len(losses) + 1), key=lambda move: -losses[move - 1])[:THEIR_WORST]
            if katago_only:
                click.echo(f"game {number}: KataGo's worst {theirs}")
                continue
            path = store / f"ours-{digest(query, options, engine().network_name, network_digest(options))}.json"
            ours = stored(path, partial(review, record, engine(), options))
            found = len({*ours["worst"]} & {*theirs})
            hits = hits + found
            total = total + OUR_WORST
            click.echo(
                f"game {number}: {found}/{OUR_WORST} in {ours['seconds']} s, ours {ours['worst']}, KataGo's {theirs}"
            )
    except (GoError, OSError, lzma.LZMAError) as error:
        raise click.ClickException(str(error)) from error
    if total:
        click.echo(f"agreement: {hits}/{total} = {hits / total:.0%}")


def read(path: Path) -> Iterator[Record]:
    if path.suffix not in (".xz", ".sgfs"):
        yield from read_records(path)
        return
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as lines:
        for line in filter(bytes.strip, lines):
            yield from parse_records(line)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def network_digest(options: SearchOptions) -> str:
    """Tell apart the networks that have had one name, such as a training run's best.npz or the built-in one."""
    built_in = sorted(Path(reviewer.__file__).parents[1].glob("data/*.npz"))
    paths = [Path(options.network)] if options.network else built_in
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.is_file())).hexdigest()


def stored(path: Path, compute: Callable[[], Any]) -> Any:
    if not path.exists():
        write_atomically(path, json.dumps(compute()).encode())
    return json.loads(path.read_bytes())


def katago_query(record: Record, options: SearchOptions, visits: int) -> dict[str, Any]:
    game = record.game(1, options.rules)
    if record.setups.keys() - {0}:
        raise GoError("KataGo cannot be given a game with set-up after the first move")
    return {
        "id": "game",
        "boardXSize": game.width,
        "boardYSize": game.height,
        "komi": game.komi,
        "rules": game.rules.to_json(),
        "initialStones": [[colour.letter, stone] for colour in Colour for stone in game.stones(colour)],
        "initialPlayer": game.to_move.letter,
        "moves": [[move.colour.letter, move.vertex] for move in record.moves],
        "analyzeTurns": list(range(len(record.moves) + 1)),
        "maxVisits": visits,
    }


def ask_katago(query: dict[str, Any], command: str, network: Path) -> list[float]:
    """Return Black's lead before each move and after the last."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "analysis.cfg")
        config.write_text(KATAGO_CONFIG)
        arguments = [*shlex.split(command), "analysis", "-config", str(config), "-model", str(network)]
        done = subprocess.run(arguments, input=json.dumps(query) + "\n", capture_output=True, text=True)
    replies = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    leads = {reply["turnNumber"]: reply["rootInfo"]["scoreLead"] for reply in replies if "rootInfo" in reply}
    if len(leads) < len(query["analyzeTurns"]):
        complaint = [reply["error"] for reply in replies if "error" in reply] or done.stderr.strip().splitlines()[-1:]
        raise GoError(f"KataGo did not answer: {' '.join(complaint)}")
    return [leads[turn] for turn in query["analyzeTurns"]]


def review(record: Record, engine: Engine, options: SearchOptions) -> dict[str, Any]:
    """Review a game as `goengine analyze` does. Fewer than three mistakes count as misses."""
    engine.warm_up()
    request = reviewer.Request(1, None, options.visits, options.seconds, options.rules)
    started = time.monotonic()
    result = reviewer.prepare(record, request)
    reviewer.run(result, engine, request)
    if result.interrupted:
        raise KeyboardInterrupt
    return {
        "worst": [move.number for move in worst_first(result.mistakes())[:OUR_WORST]],
        "seconds": round(time.monotonic() - started),
        "points_lost": [round(move.points_lost, 2) for move in result.moves],
    }


if __name__ == "__main__":
    main()
