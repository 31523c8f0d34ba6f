"""Several independent searches of one position, with their roots averaged."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.position import Position
from goengine.search.analysis import Analysis, Avoid, Candidate
from goengine.search.remote import RemoteSearch
from goengine.search.search import Limits, Search
from goengine.search.settings import Settings

_FRESH_SHARE = 0.5  # The others report this much more often than the first, so that it finds their figures fresh.


class Ensemble:
    """It is used as a `Search` is. The first member watches the clock for all, and they share a limit on visits."""

    def __init__(self, members: Sequence[Search], remote: Sequence[RemoteSearch] = ()) -> None:
        self._members = members
        self._remote = remote
        self.evaluator = members[0].evaluator

    @property
    def evaluation_seconds(self) -> float:
        return sum(member.evaluation_seconds for member in self._members)

    @property
    def settings(self) -> Settings:
        return self._members[0].settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        for member in self._everyone():
            member.settings = settings

    def _everyone(self) -> list[Search | RemoteSearch]:
        return [*self._members, *self._remote]

    def clear(self) -> None:
        for member in self._everyone():
            member.clear()

    def prepare(self, position: Position) -> None:
        for member in self._members:
            member.prepare(position)

    def run(
        self,
        game: Game,
        colour: Colour,
        limits: Limits,
        avoid: Sequence[Avoid] = (),
        report: Callable[[Analysis], None] | None = None,
        interval: float = math.inf,
    ) -> Analysis:
        first = self._members[0]
        (_, *others) = self._everyone()
        ended = threading.Event()
        count = 1 + len(others)
        shares = [limits.visits and max(len(range(index, limits.visits, count)), 1) for index in range(count)]
        latest: dict[int, Analysis] = {}

        def should_stop() -> bool:
            return ended.is_set() or bool(limits.should_stop and limits.should_stop())

        def follow(index: int) -> None:
            member = others[index]
            own = Limits(shares[index + 1], limits.until, should_stop, details=limits.details)
            keep = partial(latest.__setitem__, index)
            if isinstance(member, RemoteSearch):
                member.follow(game, colour, own, avoid, keep)
            else:
                keep(member.run(game, colour, own, avoid, keep if report else None, interval * _FRESH_SHARE))

        def with_others(analysis: Analysis) -> Analysis:
            return combine([analysis, *(each for _, each in sorted(latest.copy().items()))])

        with ThreadPoolExecutor(len(others)) as pool:
            running = [pool.submit(follow, index) for index in range(len(others))]
            try:
                report_all = (lambda analysis: report(with_others(analysis))) if report else None
                leading = first.run(game, colour, replace(limits, visits=shares[0]), avoid, report_all, interval)
                if shares[0] is None or leading.visits < shares[0]:
                    ended.set()
                for each in running:
                    each.result()
                return with_others(leading)
            finally:
                ended.set()


def _mean(parts: Sequence[Analysis | Candidate], name: str) -> float:
    return float(np.average([getattr(part, name) for part in parts], weights=[part.visits or 1e-9 for part in parts]))


def combine(analyses: Sequence[Analysis]) -> Analysis:
    """Add up the visits, and average the values by them. The most visited move is the best.

    Details are those of the tree that gave a move most visits.
    """
    by_vertex = defaultdict(list)
    for analysis in analyses:
        for candidate in analysis.candidates:
            by_vertex[candidate.vertex].append(candidate)
    values = "winrate", "score_lead", "score_stdev", "score_mean", "utility"
    candidates = []
    for same in by_vertex.values():
        longest = max(same, key=lambda each: each.visits)
        visits = sum(each.visits for each in same)
        means: dict[str, Any] = {name: _mean(same, name) for name in (*values, "prior", "lcb", "utility_lcb")}
        candidates.append(replace(longest, visits=visits, pv_visits=(visits, *longest.pv_visits[1:]), **means))
    candidates.sort(key=lambda move: (-move.visits, -move.winrate))
    weights = [analysis.visits for analysis in analyses]
    ownership = np.average([analysis.ownership for analysis in analyses], 0, weights)
    means = {name: _mean(analyses, name) for name in values}
    return replace(
        analyses[0], visits=sum(weights), candidates=tuple(candidates), ownership=tuple(ownership.tolist()), **means
    )
