"""`goengine analyze`."""

import os
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from goengine.cli.offer import mention_network, offer_network
from goengine.cli.options import SearchOptions, search_options
from goengine.cli.record_files import STANDARD_INPUT, all_games, komi_option
from goengine.errors import GoError
from goengine.jobs.executor import MAX_PLACES, open_executor

if TYPE_CHECKING:
    from goengine.review.review import Review
    from goengine.review.reviewer import Request

WEAK = "This review is weak: its preset uses no network."


def _move_range(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int | None]:
    match = re.fullmatch(r"(\d{1,6})(-(\d{1,6})?)?", "1-" if text is None else text.strip())
    if match:
        first, last = int(match[1]), int(match[3]) if match[3] else None if match[2] else int(match[1])
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise click.BadParameter(f"{text!r} is not a move number or a range such as 50-120")


@click.command(short_help="Review games: the mistakes, better moves, and why.")
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option(
    "--moves", metavar="A-B", callback=_move_range, help="Review only these moves; one number looks in depth."
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each game.")
@click.option("--sgf", metavar="OUT", help="Write the games with the review added; - is standard output.")
@click.option("--html", metavar="OUT", help="Write a page to step through.")
@click.option("--force", is_flag=True, help="Let OUT replace a file that is not a review.")
@komi_option
@click.option("--parallel", metavar="N", type=click.IntRange(1, MAX_PLACES), help="Review this many games at once.")
@search_options
def analyze(
    files: tuple[str, ...],
    moves: tuple[int, int | None],
    as_json: bool,
    sgf: str | None,
    html: str | None,
    force: bool,
    komi: float | None,
    parallel: int | None,
    options: SearchOptions,
) -> None:
    """Review games from SGF, GIB, NGF or UGF files, from folders of them, or from standard input (-).

    A game takes up to 45 seconds. With --visits or --seconds, each position gets that much instead, and those around
    the key moves four times as much. Ctrl-C keeps what has been analysed.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("name a game record, such as game.sgf")
    from goengine.cli.console import new_console
    from goengine.cli.outputs import check_output, is_standard_output, write_output
    from goengine.review import html_form, json_form, reviewer, sgf_form, terminal

    files = files or (STANDARD_INPUT,)
    outputs = [name for name in (sgf, html) if name is not None]
    printed = sum(map(is_standard_output, outputs))
    if printed + as_json > 1:
        raise GoError("only one of --json, --sgf and --html can go to standard output")
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise GoError("--sgf and --html name the same file")
    for name in outputs:
        check_output(name, files, force)
    request = reviewer.Request(*moves, options.visits, options.seconds, options.rules)
    console, status, shown = new_console(sys.stdout), 0, 0
    reviews: list[Review] = []

    def prepared() -> "Iterator[Review]":
        nonlocal status
        for source, record in all_games(files, leave_out=outputs):
            try:
                if isinstance(record, GoError):
                    raise record
                yield reviewer.prepare(record.with_komi(komi), request, source)
            except GoError as error:
                click.echo(f"Error: {source}: {error}", err=True)
                status = 1

    # With --ensemble, a cluster's workers help with each search instead.
    is_batch = parallel or (options.cluster and not options.ensemble)
    finished = _as_jobs(prepared(), request, options, parallel) if is_batch else _in_turn(prepared(), request, options)
    try:
        for review in finished:
            if review.start.analysis:
                reviews += [review] if outputs else []
                if as_json:
                    click.echo(json_form.to_json(review))
                elif not printed:
                    console.line(min(shown, 1))
                    terminal.show_review(console, review)
                shown += 1
            if review.fault and not review.interrupted:
                click.echo(f"Error: {review.source}: {review.fault}; the review stops there", err=True)
                status = 1
    finally:
        with ExitStack() as steps:  # They run last to first, each even if another fails.
            steps.callback(finished.close)
            if html and reviews:
                steps.callback(lambda: write_output(html, html_form.to_html(reviews)))
            if sgf and reviews:
                steps.callback(lambda: write_output(sgf, b"".join(map(sgf_form.to_sgf, reviews))))
    sys.exit(status)


def _in_turn(reviews: "Iterator[Review]", request: "Request", options: SearchOptions) -> "Generator[Review]":
    from goengine.cli.console import progress_bar
    from goengine.engine.warmup import compile_on_two_cores
    from goengine.review import reviewer

    engine = chosen = board = None
    for review in reviews:
        is_first = board is None
        board = review.record.width, review.record.height
        if is_first and options.chooses_network:
            offer_network(*board)
        wanted = options.with_network(reviewer.SECONDS_A_MOVE, *board)
        if engine is None or wanted != chosen:
            chosen = wanted
            with progress_bar("Starting (the first run compiles)"):
                engine = chosen.new_engine(visits=None, seconds=None)
                if chosen.network and chosen.device in (None, "cpu") and engine.threads > 1:
                    compile_on_two_cores(engine.preset, chosen.network, chosen.precision or "auto")
                engine.warm_up(game=review.start.game)
            if not engine.network_name:
                click.echo(WEAK, err=True)
        with progress_bar("Every move") as progress:
            reviewer.run(review, engine, request, progress)
        yield review
        if review.interrupted:
            raise KeyboardInterrupt
    if board and options.chooses_network:
        mention_network(*board)


def _as_jobs(
    reviews: "Iterator[Review]", request: "Request", options: SearchOptions, parallel: int | None
) -> "Generator[Review]":
    from goengine.review.batch import review_all
    from goengine.review.reviewer import SECONDS_A_MOVE

    if options.chooses_network:
        offer_network(19, 19)
    chosen = replace(options, threads=options.threads or 1).with_network(SECONDS_A_MOVE)
    new_engine = chosen.portable_engine(visits=None, seconds=None, cluster=None)
    if not options.uses_network:
        click.echo(WEAK, err=True)
    with closing(open_executor(parallel, options.cluster)) as executor:
        yield from review_all(reviews, new_engine, request, executor)
    if options.chooses_network:
        mention_network(19, 19)
