"""How well the default review finds mistakes and explains them, by the searches of a stronger network.

    python -m benchmarks.review_quality ranked-19.sgfs.xz --store DIR --referee b28c512nbt --network b10c384 --rate 19

The review gets the visits that its default time gives at --rate visits a second, so the load of the machine does not
matter. Every search is kept in DIR: a run can be resumed, and a change to the reasons needs no new search.
"""

import random
from collections import Counter
from pathlib import Path
from typing import cast

import click

from benchmarks.review_claims import holds
from benchmarks.review_searches import StoredEngine, sample
from goengine.arena.statistics import score_interval
from goengine.board.points import Colour
from goengine.engine.engine import Engine
from goengine.records.record import Record
from goengine.review import passes, reviewer
from goengine.review.moves import ReviewedMove, Snapshot, worst_first
from goengine.review.review import Review

REAL_LOSS = 2.0  # points
WORST_EACH = 3
SUSPECTS_EACH = 5  # by the referee's first sight, which it then searches


@click.command(help=__doc__)
@click.argument("collection", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--store", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--network", help="The review's network.  [default: built in]")
@click.option("--rate", required=True, type=click.FloatRange(1), help="Its visits a second, on all cores.")
@click.option("--referee", "referee_network", required=True, help="The stronger network.")
@click.option("--referee-visits", default=24, show_default=True)
@click.option("--skip", default=0, show_default=True, help="How many games are passed over first.")
@click.option("--games", default=20, show_default=True, help="How many games are reviewed.")
@click.option("--refereed", default=8, show_default=True, help="In how many of them the referee looks for mistakes.")
@click.option("--reasons", default=40, show_default=True, help="How many reasons the referee checks.")
def main(
    collection: Path,
    store: Path,
    network: str | None,
    rate: float,
    referee_network: str,
    referee_visits: int,
    skip: int,
    games: int,
    refereed: int,
    reasons: int,
) -> None:
    engine = StoredEngine(network, store)
    referee = Referee(StoredEngine(referee_network, store), referee_visits)
    reviews = [default_review(record, engine, rate) for record in sample(collection, skip + games)[skip:]]
    click.echo(f"{engine.network_name}: {engine.cpu_seconds / len(reviews):.0f} s of one core a game")
    key_moves = [move for review in reviews for move in review.key_moves()]
    report("key mistakes with a concrete reason", [move.has_concrete_reason for move in key_moves])
    click.echo(str(Counter(str(move.cause.kind) for move in key_moves if move.cause).most_common()))
    report_mistakes(reviews[:refereed], referee)
    explained = [move for move in key_moves if move.has_concrete_reason]
    drawn = sorted(explained, key=lambda move: random.Random(str(move.after.game.moves)).random())[:reasons]
    verdicts = [holds(move, referee.compared(move)) for move in drawn]
    for move, verdict in zip(drawn, verdicts, strict=True):
        click.echo(f"{'holds' if verdict else 'FAILS'}: move {move.number}, {move.vertex}, {move.reason}")
    report("reasons that hold", verdicts)


def default_review(record: Record, engine: StoredEngine, rate: float) -> Review:
    review = reviewer.prepare(record, reviewer.Request())
    seconds = reviewer.game_seconds(review)
    visits = rate * seconds
    quick = max(1, int(passes.QUICK_SHARE * visits / len(review.snapshots())))
    deep = max(1, int((1 - passes.QUICK_SHARE) * visits / passes.planned_searches(review)))
    request = reviewer.Request(visits=quick, deep_visits=deep)
    passes.Passes(review, cast(Engine, engine), request, lambda stage, done: None).game(seconds)
    reviewer.conclude(review)
    return review


class Referee:
    def __init__(self, engine: StoredEngine, visits: int) -> None:
        self._engine = engine
        self._visits = visits

    def searched(self, snapshot: Snapshot, visits: int | None = None) -> Snapshot:
        analysis = self._engine.analyze(snapshot.game, snapshot.colour, visits=visits or self._visits)
        return Snapshot(snapshot.game, snapshot.colour, analysis)

    def judged(self, move: ReviewedMove, visits: int | None = None) -> ReviewedMove:
        before, after = (self.searched(snapshot, visits) for snapshot in (move.before, move.after))
        return ReviewedMove(move.number, move.colour, move.vertex, before, after, move.is_handicap)

    def compared(self, move: ReviewedMove) -> ReviewedMove:
        """Return a move with the referee's lines after it, and after the move that the review calls better."""
        twin = ReviewedMove(move.number, move.colour, move.vertex, move.before, self.searched(move.after))
        twin.better = self.searched(move.before.after(move.best))
        if "Against a pass" in move.reason:
            twin.passed = self.searched(move.before.after("pass"))
        return twin

    def worst(self, review: Review, colour: Colour) -> list[ReviewedMove]:
        """Return a player's worst moves, whatever the review says of them."""
        own = [move for move in review.moves if move.colour == colour]
        suspects = sorted(own, key=lambda move: -self.judged(move, 1).score_drop)[:SUSPECTS_EACH]
        return worst_first([self.judged(move) for move in suspects])[:WORST_EACH]


def report_mistakes(reviews: list[Review], referee: Referee) -> None:
    losses = [referee.judged(move).points_lost for review in reviews for move in review.key_moves()]
    report(f"key mistakes that lose {REAL_LOSS:g} points or more", [loss >= REAL_LOSS for loss in losses])
    in_lessons = []
    listed = []
    for review in reviews:
        taught = {miss.number for lesson in review.key_lessons() for miss in lesson.misses}
        mistakes = {move.number for move in review.mistakes()}
        worst = [move.number for colour in Colour for move in referee.worst(review, colour)]
        in_lessons += [number in taught for number in worst]
        listed += [number in taught | mistakes for number in worst]
    report("the referee's worst moves that are key mistakes or their repeats", in_lessons)
    report("the referee's worst moves that are those, or are marked as mistakes", listed)


def report(what: str, results: list[bool]) -> None:
    if results:
        low, high = score_interval(sum(results), len(results))
        click.echo(
            f"{what}: {sum(results)} of {len(results)}, {sum(results) / len(results):.0%} ({low:.0%} to {high:.0%})"
        )


if __name__ == "__main__":
    main()
