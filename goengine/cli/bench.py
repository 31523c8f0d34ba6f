"""`goengine bench`."""

import json
from contextlib import nullcontext
from typing import Any

import click

from goengine.cli.options import SearchOptions, search_options
from goengine.errors import GoError

_SECONDS = 2.0


def _rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 100 else f"{per_second:.3g}"


@click.command()
@click.option("--size", "sizes", multiple=True, type=click.Choice([9, 13, 19]), help="Repeatable.  [default: 9 and 19]")
@click.option("--against", metavar='"GTP COMMAND"', help="Measure this engine too, on the same positions.")
@click.option("--review", is_flag=True, help="Also time the review of a 250-move game.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@search_options
def bench(sizes: tuple[int, ...], against: str | None, review: bool, as_json: bool, options: SearchOptions) -> None:
    """Measure visits and playouts a second.

    Four positions of each size are searched for --seconds each, 2 by default.
    """
    from goengine.arena import bench as measure
    from goengine.arena.client import GtpClient, excerpt

    if options.visits:
        raise GoError("bench searches for a fixed time: give --seconds, not --visits")

    def say(line: str) -> None:
        if not as_json:
            click.echo(line)

    seconds = options.seconds or _SECONDS
    options = options.with_network(seconds)
    engine = options.new_engine()
    figures: dict[str, Any] = {"preset": engine.preset, "network": engine.network_name, "threads": engine.threads}
    figures["precision"] = engine.precision
    say(", ".join(f"{key} {excerpt(str(value))}" for key, value in figures.items() if value))
    figures["sizes"] = []
    with GtpClient(against) if against else nullcontext() as client:
        peer = measure.Peer(client) if client else None
        for size in sizes or (9, 19):
            ours, theirs = measure.visit_rates(engine, peer, size, seconds)
            row = {"size": size, "visits_per_second": ours.per_second}
            line = f"{size}x{size}: {_rate(ours.per_second)} visits/s"
            if peer:
                row |= {"peer_visits_per_second": theirs.per_second, "ratio": ours.per_second / theirs.per_second}
                line += f", {row['ratio']:.2f} times the {_rate(theirs.per_second)} of {excerpt(peer.name)}"
            row["playouts_per_second"] = measure.playout_rate(size, seconds / 2)
            line += f"; {row['playouts_per_second']:,.0f} light playouts/s on one thread"
            if engine.policies:
                row["rollout_microseconds"] = measure.rollout_microseconds(engine.policies, size, seconds / 2)
                line += f"; {row['rollout_microseconds']:.2f} microseconds a rollout move"
            say(line)
            figures["sizes"].append(row)
    if review:
        moves, taken = measure.review_seconds(options.new_engine())
        growth = measure.reading_growth()
        figures |= {"review_seconds": taken, "reading_growth": growth}
        say(f"review of {moves} moves: {taken:.1f} s; ten times the file takes {growth:.1f} times as long to read")
    figures["signature"] = measure.signature(options.new_engine(threads=1, seed=0))
    say(f"signature {figures['signature']}")
    if as_json:
        click.echo(json.dumps(figures))
