"""`goengine analyze`."""

import json
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import click

from goengine.cli.offer import mention_network, offer_network
from goengine.cli.options import SearchOptions, search_options
from goengine.cli.record_files import STANDARD_INPUT, all_games, komi_option
from goengine.errors import GoError
from goengine.jobs.executor import MAX_WORKERS, open_executor
from goengine.records.tree import printable
from goengine.review.request import Line, Request, Span, parse_line, parse_moves

if TYPE_CHECKING:
    from goengine.cli.reviewing import Engines
    from goengine.review.review import Review

_PROBLEM_MOVES = 20  # A diagram with fewer moves after it is taken for a problem and its answer.


def _parsed(parse: Callable[[str], object]) -> Callable[[str], object]:
    """Make an option's type of a function that raises GoError."""

    def convert(text: str) -> object:
        try:
            return parse(text)
        except GoError as error:
            raise click.BadParameter(str(error)) from error

    return convert


@click.command(short_help="Review games: the mistakes, better moves, and why. Also `review`.")
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option(
    "--moves",
    metavar="LIST",
    type=_parsed(parse_moves),
    help="Review only these moves, such as 60,70,100-110; a single number looks in depth.",
)
@click.option("--player", metavar="NAME|black|white", help="Review only this player's moves.")
@click.option(
    "--try",
    "tries",
    metavar="N:LINE",
    type=_parsed(parse_line),
    multiple=True,
    help="Judge a line of yours in place of move N, such as 31:D4,E5. May be repeated.",
)
@click.option("--variations", is_flag=True, help="Also judge the variations in the record.")
@click.option("--interactive", is_flag=True, help="Then step through the game, try moves, and take a quiz.")
@click.option("--habits", "only_habits", is_flag=True, help="Print only the habits of --player over all the games.")
@click.option("--again", is_flag=True, help="Search games again that an earlier review has searched.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each game.")
@click.option("--sgf", metavar="OUT", help="Write the games with the review added; - is standard output.")
@click.option("--html", metavar="OUT", help="Write a page to step through.")
@click.option("--force", is_flag=True, help="Let OUT replace a file that is not a review, or a fuller page.")
@komi_option
@click.option("--parallel", metavar="N", type=click.IntRange(1, MAX_WORKERS), help="Review this many games at once.")
@search_options
def analyze(
    files: tuple[str, ...],
    moves: tuple[Span, ...] | None,
    player: str | None,
    tries: tuple[Line, ...],
    variations: bool,
    interactive: bool,
    only_habits: bool,
    again: bool,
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
    the key moves four times as much. Ctrl-C keeps what has been analysed. With --player, a review of several games ends
    with that player's habits, and does not search a game that was searched before.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("name a game record, such as game.sgf")
    from goengine.cli.console import new_console
    from goengine.cli.outputs import (
        check_mergeable,
        check_output,
        check_page,
        is_standard_output,
        write_page,
        write_sgf,
    )
    from goengine.cli.reviewing import Engines, in_turn
    from goengine.review import json_form, reviewer, terminal
    from goengine.review.habits import Habits, show_habits

    files = files or (STANDARD_INPUT,)
    outputs = [name for name in (sgf, html) if name is not None]
    printed = sum(map(is_standard_output, outputs))
    if printed + as_json > 1:
        raise GoError("only one of --json, --sgf and --html can go to standard output")
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise GoError("--sgf and --html name the same file")
    for name in outputs:
        check_output(name, files, force)
    if interactive and (printed or as_json or only_habits or STANDARD_INPUT in files):
        raise GoError("--interactive needs standard input and output for itself")
    if only_habits and (printed or player is None):
        raise GoError("--habits needs --player, and standard output")
    request = Request(
        visits=options.visits,
        seconds=options.seconds,
        rules=options.rules,
        moves=moves or (),
        player=player,
        tries=tries,
        variations=variations,
    ).focused()
    console = new_console(sys.stdout)
    status = 0
    shown = 0
    habits = Habits(printable(player or ""))
    reviews: list[Review] = []

    def prepared() -> "Iterator[Review]":
        nonlocal status
        for source, record in all_games(files, leave_out=outputs):
            try:
                if isinstance(record, GoError):
                    raise record
                if record.is_diagram and len(record.moves) < _PROBLEM_MOVES:
                    click.echo(f"{source} looks like a problem. For life and death, use `goengine solve`.", err=True)
                yield reviewer.prepare(record.with_komi(komi), request, source)
            except GoError as error:
                click.echo(f"Error: {source}: {error}", err=True)
                status = 1

    waiting = iter(_only_game(prepared())) if interactive else prepared()
    if request.is_partial and not force:
        if sgf:
            check_mergeable(sgf)
        if html and (everything := list(waiting)):
            check_page(html, everything)
            waiting = iter(everything)
    # With --ensemble, a cluster's workers help with each search instead.
    is_batch = parallel or (options.cluster and not options.ensemble)
    is_many = len(files) > 1 or os.path.isdir(files[0])
    reuse = not again and (interactive or only_habits or (player is not None and is_many))
    engines = Engines(options)
    if is_batch:
        finished = _as_jobs(waiting, request, options, parallel, reuse)
    else:
        finished = in_turn(waiting, request, engines, reuse)
    is_partial = True  # until the last game is done
    try:
        for review in finished:
            if review.start.analysis:
                reviews += [review] if outputs or interactive else []
                habits.add(review)
                if as_json and not only_habits:
                    click.echo(json_form.to_json(review))
                elif not (printed or only_habits):
                    console.line(min(shown, 1))
                    terminal.show_review(console, review)
                shown += 1
            if review.fault and not review.interrupted:
                click.echo(f"Error: {review.source}: {review.fault}; the review stops there", err=True)
                status = 1
        is_partial = request.is_partial
    finally:
        with ExitStack() as steps:  # They run last to first, each even if another fails.
            steps.callback(finished.close)
            if html and reviews:
                steps.callback(write_page, html, reviews, keep_fuller=is_partial and not force)
            if sgf and reviews:
                steps.callback(write_sgf, sgf, reviews, merge=is_partial)
    if only_habits and as_json:
        click.echo(json.dumps(habits.to_dict()))
    elif (only_habits and shown) or (player is not None and shown > 1 and not (as_json or printed)):
        show_habits(console, habits)
    if interactive and reviews:
        _explore(reviews[0], request, engines)
    sys.exit(status)


def _only_game(reviews: "Iterator[Review]") -> "list[Review]":
    found = list(islice(reviews, 2))
    if len(found) > 1:
        raise GoError("--interactive takes one game")
    if found and not found[0].moves:
        raise GoError("--interactive needs a game with a move to review")
    return found


def _explore(review: "Review", request: Request, engines: "Engines") -> None:
    from goengine.review.reviewer import judge_line
    from goengine.terminal.review import KEYS, explore
    from goengine.terminal.screen import open_screen

    judge = partial(judge_line, review, engines.engine_for(review), request)
    with open_screen(review.start.game, KEYS) as screen:
        explore(review, judge, screen)


def _as_jobs(
    reviews: "Iterator[Review]", request: Request, options: SearchOptions, parallel: int | None, reuse: bool
) -> "Generator[Review]":
    from goengine.cli.reviewing import WEAK, restore, save
    from goengine.review.batch import review_all
    from goengine.review.reviewer import SECONDS_PER_MOVE

    if options.chooses_network:
        offer_network(19, 19)
    chosen = replace(options, threads=options.threads or 1).with_network(SECONDS_PER_MOVE)
    new_engine = chosen.portable_engine(visits=None, seconds=None, cluster=None)
    if not options.uses_network:
        click.echo(WEAK, err=True)
    if reuse:
        reviews = (restore(review, request, chosen) for review in reviews)
    with (
        closing(open_executor(parallel, options.cluster)) as executor,
        closing(review_all(reviews, new_engine, request, executor)) as finished,
    ):
        for review in finished:
            save(review, request, chosen)
            yield review
    if options.chooses_network:
        mention_network(19, 19)
