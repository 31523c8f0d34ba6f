"""Reviewing games one after another, with the engine that suits each board, and keeping their searches."""

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace

import click

from goengine import __version__
from goengine.cli.console import progress_bar
from goengine.cli.offer import mention_network, offer_network
from goengine.cli.options import SearchOptions
from goengine.engine.engine import Engine
from goengine.files import data_folder
from goengine.network.catalogue import BUILTIN
from goengine.review import reviewer
from goengine.review.request import Request
from goengine.review.review import Review
from goengine.review.store import Store

WEAK = "This review is weak: its preset uses no network."


class Engines:
    """Keeps one engine, until a game's board calls for another network."""

    def __init__(self, options: SearchOptions) -> None:
        self.options = options
        self._chosen: SearchOptions | None = None
        self._engine: Engine | None = None

    def options_for(self, review: Review) -> SearchOptions:
        return self.options.with_network(reviewer.SECONDS_PER_MOVE, review.record.width, review.record.height)

    def engine_for(self, review: Review) -> Engine:
        chosen = self.options_for(review)
        if self._engine is None or chosen != self._chosen:
            self._chosen = chosen
            with progress_bar("Starting (the first run compiles)"):
                self._engine = engine = chosen.new_engine(visits=None, seconds=None)
                engine.warm_up(game=review.start.game)
            if not engine.network_name:
                click.echo(WEAK, err=True)
        return self._engine


def in_turn(reviews: Iterator[Review], request: Request, engines: Engines, reuse: bool) -> Generator[Review]:
    board = None
    for review in reviews:
        is_first = board is None
        board = review.record.width, review.record.height
        if is_first and engines.options.chooses_network:
            offer_network(*board)
        if reuse:
            restore(review, request, engines.options_for(review))
        if not review.is_searched:
            engine = engines.engine_for(review)
            with progress_bar("Every move") as progress:
                reviewer.run(review, engine, request, progress)
            save(review, request, engines.options_for(review))
        yield review
        if review.interrupted:
            raise KeyboardInterrupt
    if board and engines.options.chooses_network:
        mention_network(*board)


def restore(review: Review, request: Request, options: SearchOptions) -> Review:
    """Fill in a review, if its game was searched before with these options."""
    if request.is_plain:
        _store(options).restore(review)
    return review


def save(review: Review, request: Request, options: SearchOptions) -> None:
    """Keep the searches of a whole game. If they cannot be kept, they are only made again."""
    if request.is_plain and review.moves and not review.interrupted:
        with suppress(OSError):
            _store(options).save(review)


def _store(options: SearchOptions) -> Store:
    paths = [name for name in (BUILTIN, options.network, options.value_network, options.rollouts) if name]
    files = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, filter(os.path.isfile, paths))]
    search = replace(options, threads=None, memory=None, cluster=None, device=None, rules=None)
    return Store(data_folder() / "reviews", repr((__version__, search, files)))
