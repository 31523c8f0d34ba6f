"""Trees of an ensemble that grow on a cluster's workers.

A worker searches in short slices and keeps its tree between them. So its figures are always fresh, it never has to be
interrupted, and the clocks of the two machines need not agree.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.jobs.shared import share
from goengine.search.analysis import Analysis, Avoid
from goengine.search.search import Limits, Search
from goengine.search.settings import Settings

if TYPE_CHECKING:
    from goengine.jobs.cluster import Cluster, Slot

_SHORTEST_SECONDS = 0.05  # of a slice; they grow as the search goes on
_LONGEST_SECONDS = 0.5
_RETURN_SECONDS = 0.04  # allowed for a slice's way out and back
_POLL_SECONDS = 0.002

NewSearch = Callable[[int | None], Search]  # from a seed


class Slice(NamedTuple):
    """A short search on a worker."""

    game: Game
    colour: Colour
    avoid: Sequence[Avoid]
    visits: int | None
    seconds: float
    details: bool = False


class _WorkerTree:
    """The search that a worker keeps between slices."""

    def __init__(self, seed: int | None) -> None:
        self._seed = seed
        self._clears = 0
        self._search: Search | None = None

    def grow(self, new_search: NewSearch, settings: Settings, clears: int, job: Slice) -> Analysis:
        until = time.monotonic() + job.seconds
        self._search = search = self._search or new_search(self._seed)
        search.settings = settings
        if clears != self._clears:
            self._clears = clears
            search.clear()
        return search.run(job.game, job.colour, Limits(job.visits, until, details=job.details), job.avoid)


class RemoteSearch:
    """A tree in a cluster's slot number `index`, while there is one. The worker starts to compile and load at once."""

    def __init__(
        self, cluster: "Cluster", index: int, new_search: NewSearch, seed: int | None, settings: Settings
    ) -> None:
        """`new_search` holds the weights, so it should come from `share`."""
        self.settings = settings
        self._cluster = cluster
        self._index = index
        self._new_search = new_search
        self._seed = seed
        self._clears = 0
        self._slot: Slot | None = None
        self._future: Future[Analysis] | None = None
        self._submit(Slice(Game(3), Colour.BLACK, (), 200, _LONGEST_SECONDS))

    def clear(self) -> None:
        self._clears += 1

    def follow(
        self, game: Game, colour: Colour, limits: Limits, avoid: Sequence[Avoid], keep: Callable[[Analysis], None]
    ) -> None:
        """Call `keep` with each slice's result. Return at the limits, whatever the worker is doing."""
        self._wait(limits)  # for the last slice of an earlier search
        began = time.monotonic()
        while not _must_stop(limits):
            now = time.monotonic()
            wanted = min(max((now - began) / 2, _SHORTEST_SECONDS), _LONGEST_SECONDS)
            seconds = min(wanted, limits.until - now - _RETURN_SECONDS)
            if seconds <= 0 or not self._submit(Slice(game, colour, avoid, limits.visits, seconds, limits.details)):
                return
            if future := self._wait(limits):
                with self._cluster.explaining_failures():
                    analysis = future.result()
                keep(analysis)
                if limits.visits and analysis.visits >= limits.visits:
                    return

    def _submit(self, job: Slice) -> bool:
        """Start a slice. Return False if there is no worker for it."""
        with suppress(IndexError, GoError):
            if (slot := self._cluster.slots[self._index]) != self._slot:
                self._slot = slot
                self._tree = share(_WorkerTree(self._seed))  # The last slot's tree is dropped with its stand-in.
            arguments = self._tree, self._new_search, self.settings, self._clears, job
            self._future = self._cluster.submit_to(slot, _WorkerTree.grow, *arguments)
            return True
        return False

    def _wait(self, limits: Limits) -> Future[Analysis] | None:
        """Return the latest slice once it is done, or None if a limit comes first or its worker is lost."""
        while self._future and self._slot in self._cluster.slots and not _must_stop(limits):
            if wait([self._future], _POLL_SECONDS).done:
                return None if self._future.cancelled() else self._future
        return None


def _must_stop(limits: Limits) -> bool:
    return time.monotonic() >= limits.until or bool(limits.should_stop and limits.should_stop())
