"""Trees of an ensemble that grow on a cluster's workers.

A worker searches in short slices and keeps its tree between them. So its figures are always fresh, it never has to be
interrupted, and the clocks of the two machines need not agree.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.jit.background import in_background
from goengine.jobs.parcels import Parcel
from goengine.search.analysis import Analysis, Avoid
from goengine.search.search import Limits, Search
from goengine.search.settings import Settings

if TYPE_CHECKING:
    from goengine.jobs.cluster import Cluster

_SHORTEST, _LONGEST = 0.05, 0.5  # seconds in a slice; they grow as the search goes on
_RETURN_SECONDS = 0.04  # allowed for a slice's way out and back
_POLL_SECONDS = 0.002


class Slice(NamedTuple):
    game: Game
    colour: Colour
    avoid: Sequence[Avoid]
    visits: int | None
    seconds: float
    settings: Settings
    era: int  # It changes when the tree is to be forgotten.
    details: bool = False


class _Slicer:
    """The worker."""

    def __init__(self, new_search: Callable[[], Search]) -> None:
        self._new_search, self._era = new_search, 0
        self._search: Search | None = None

    def __call__(self, job: Slice) -> Analysis:
        until = time.monotonic() + job.seconds
        self._search = search = self._search or self._new_search()
        search.settings = job.settings
        if job.era != self._era:
            self._era = job.era
            search.clear()
        return search.run(job.game, job.colour, Limits(job.visits, until, details=job.details), job.avoid)

    def close(self) -> None:
        self._search = None


def _must_stop(limits: Limits) -> bool:
    return time.monotonic() >= limits.until or bool(limits.should_stop and limits.should_stop())


class RemoteSearch:
    """A tree in a cluster's place number `index`, while there is one."""

    def __init__(self, cluster: "Cluster", index: int, new_search: Callable[[], Search], settings: Settings) -> None:
        """`new_search` is sent to the worker, with the weights that it holds."""
        self._cluster, self._index, self._worker = cluster, index, Parcel(_Slicer(new_search))
        self.settings, self._era = settings, 0
        self._following: Future[None] | None = None

    def clear(self) -> None:
        self._era += 1

    def warm_up(self) -> None:
        """Have the worker compile and load, without waiting for it."""
        for seat in self._cluster.seats[self._index :][:1]:
            seat.give(self._worker, Slice(Game(3), Colour.BLACK, (), 200, _LONGEST, self.settings, self._era))

    def follow(
        self, game: Game, colour: Colour, limits: Limits, avoid: Sequence[Avoid], keep: Callable[[Analysis], None]
    ) -> None:
        """Call `keep` with each slice's result. Return at the limits, whatever the worker is doing."""
        while self._following and not wait([self._following], _POLL_SECONDS).done:
            if _must_stop(limits):
                return
        self._following = in_background(partial(self._follow, game.copy(), colour, limits, avoid, keep))
        while not wait([self._following], _POLL_SECONDS).done:
            if _must_stop(limits):
                return
        self._following.result()

    def _follow(
        self, game: Game, colour: Colour, limits: Limits, avoid: Sequence[Avoid], keep: Callable[[Analysis], None]
    ) -> None:
        """This has a thread of its own, because fetching a result from a worker that has frozen takes long."""
        from goengine.jobs.seats import Lost

        began, asked = time.monotonic(), None
        while not _must_stop(limits) and (seats := [asked] if asked else self._cluster.seats[self._index :]):
            if not seats[0].is_idle:
                time.sleep(_POLL_SECONDS)
            elif asked:
                asked = None
                with suppress(Lost):
                    keep(analysis := seats[0].take())
                    if limits.visits and analysis.visits >= limits.visits:
                        return
            else:
                now = time.monotonic()
                seconds = min(max((now - began) / 2, _SHORTEST), _LONGEST, limits.until - now - _RETURN_SECONDS)
                if seconds <= 0 or seats[0].is_lost:
                    return
                asked = seats[0]
                job = Slice(game, colour, avoid, limits.visits, seconds, self.settings, self._era, limits.details)
                asked.give(self._worker, job)
