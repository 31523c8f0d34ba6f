"""The searches of a review, and how they share its time.

A quick pass searches every position. Deeper searches then confirm the suspect moves and the good ones, and give each
key move the lines that explain it.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from goengine.review.good_moves import promising
from goengine.review.lessons import KEY_MOVES_EACH, key_lessons
from goengine.review.moves import MISTAKE, POINTS_PER_GAME, ReviewedMove, Snapshot, Try
from goengine.review.request import Request
from goengine.review.review import Review
from goengine.search.analysis import Avoid

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

QUICK_SHARE = 0.35  # of the time
DEEPER = 4  # times the visits or seconds that the user asked for
LEAST_SUSPECTS = 6
MOST_SUSPECTS = 18
MOVES_PER_SUSPECT = 10
GOOD_MOVES_TRIED = 2
ALTERNATIVES = 5  # for a move that is looked at in depth
KEPT_CANDIDATES = 10

Progress = Callable[[str, float], None]  # the stage, and the share of the work that is done


def planned_searches(review: Review) -> int:
    """Return how many deeper searches a review may make, without those of its tried lines."""
    in_depth = len(review.singles()) if review.moves else 1
    lessons = KEY_MOVES_EACH * len(review.colours) + GOOD_MOVES_TRIED if _is_ranked(review) else 0
    return _suspect_searches(review) + 2 * lessons + (ALTERNATIVES + 1) * in_depth


def _suspect_searches(review: Review) -> int:
    suspects = max(LEAST_SUSPECTS, min(MOST_SUSPECTS, len(review.moves) // MOVES_PER_SUSPECT))
    return min(2 * (suspects + len(review.singles())), len(review.snapshots()))


def _is_ranked(review: Review) -> bool:
    """Return whether there are moves that were not asked for one by one."""
    return len(review.moves) > len(review.singles())


class Passes:
    def __init__(self, review: Review, engine: "Engine", request: Request, progress: Progress) -> None:
        self._review = review
        self._engine = engine
        self._request = request
        self._progress = progress
        self._is_timed = request.visits is None and request.seconds is None
        self._deadline = 0.0
        self._searches = self._left = 1  # before the deadline
        self._shares = (0.0, 1.0)  # of the whole work, at the start of these searches and at their end

    def game(self, seconds: float) -> None:
        review = self._review
        started = time.monotonic()
        snapshots = review.snapshots()
        planned = planned_searches(review)
        share = 0.0
        if _is_ranked(review):
            share = QUICK_SHARE if self._is_timed else len(snapshots) / (len(snapshots) + DEEPER * planned)
            self._plan(len(snapshots), started + share * seconds, (0, share))
            for snapshot in snapshots:
                self._search("Every move", snapshot, deep=False)
        self._plan(planned, started + seconds, (share, 1))
        if _is_ranked(review):
            self._confirm_suspects()
            self._confirm_good_moves()
        else:
            for snapshot in snapshots:
                self._search("Searching", snapshot)
        self._explain()

    def tries(self, tries: Sequence[Try], seconds: float) -> None:
        """Search the tried lines: the moves inside them quickly, then their ends deeply."""
        started = time.monotonic()
        ends = dict.fromkeys(snapshot for each in tries for snapshot in each.ends if not snapshot.deep)
        inside = [step.after for each in tries for step in each.steps if not step.after.analysis]
        inside = [snapshot for snapshot in inside if snapshot not in ends]
        self._plan(len(inside), started + QUICK_SHARE * seconds, (0, QUICK_SHARE))
        for snapshot in inside:
            self._search("Inside your lines", snapshot, deep=False)
        self._plan(len(ends), started + seconds, (QUICK_SHARE, 1))
        for snapshot in ends:
            self._search("Your lines", snapshot)

    def _confirm_suspects(self) -> None:
        # A deeper search changes the loss of the moves on both sides of it, so the suspects are ranked anew each time.
        reserved = self._left - _suspect_searches(self._review)
        while self._left > reserved and (move := self._next_suspect()):
            self._search("Key moves", move.before)
            self._search("Key moves", move.after)
        self._left = reserved

    def _next_suspect(self) -> ReviewedMove | None:
        """Return the worst move that would be reported unconfirmed, or else the largest fall not yet looked into."""
        review = self._review
        if asked := [move for move in review.singles() if not move.confirmed]:
            return asked[0]
        moves = review.covered()
        lessons = key_lessons(review.moves, {move for move in moves if move.is_costly}, review.colours)
        reported = [lesson.move for lesson in lessons if not lesson.move.confirmed]
        others = [move for move in moves if not move.confirmed and (move.score_drop > MISTAKE or move.is_costly)]
        return max(
            reported or others, key=lambda move: move.score_drop + POINTS_PER_GAME * move.winrate_lost, default=None
        )

    def _confirm_good_moves(self) -> None:
        for move in promising(self._review.covered())[:GOOD_MOVES_TRIED]:
            self._search("Good moves", move.after)
            without = Snapshot(move.before.game, move.colour)
            self._search("Good moves", without, avoid=[Avoid(move.colour, frozenset([move.vertex]))])
            move.without = without

    def _explain(self) -> None:
        """Search the better move and a pass in place of each key move, and the alternatives to the single ones."""
        review = self._review
        singles = [move for move in review.singles() if not move.is_handicap]
        mistakes = dict.fromkeys([*review.key_moves(), *(move for move in singles if move.is_costly)])
        tried = {each.before for each in review.tries}
        in_depth = [move.before for move in singles] if review.moves else [review.start]
        in_depth = [before for before in in_depth if before not in tried]
        wanted = [(move.before, vertex) for move in mistakes for vertex in _compared(move)]
        wanted += [(before, vertex) for before in in_depth for vertex in _choices(before)]
        results = {(move.before, move.vertex): move.after for move in review.moves}
        missing = [key for key in dict.fromkeys(wanted) if key not in results]
        self._left = len(missing)
        for before, vertex in missing:
            results[before, vertex] = before.after(vertex)
            self._search("Better lines", results[before, vertex])
        for before in reversed(in_depth):  # A later position may be an alternative in the one before it.
            before.rank({vertex: results[before, vertex] for vertex in _choices(before)})
        for move in (*mistakes, *singles):
            move.better = results.get((move.before, move.best))
            move.passed = results.get((move.before, "pass"))

    def _plan(self, searches: int, deadline: float, shares: tuple[float, float]) -> None:
        self._searches = self._left = searches
        self._deadline = deadline
        self._shares = shares

    def _search(self, stage: str, snapshot: Snapshot, deep: bool = True, avoid: Sequence[Avoid] = ()) -> None:
        if snapshot.deep:
            return
        start, end = self._shares
        self._progress(stage, end - (end - start) * min(1, self._left / self._searches))
        visits, seconds = self._limits(deep)
        analysis = self._engine.analyze(snapshot.game, snapshot.colour, visits=visits, seconds=seconds, avoid=avoid)
        self._left = max(1, self._left - 1)
        # When an evaluator is so slow that the time is already spent, the second search may be the shorter one.
        if snapshot.analysis is None or analysis.visits >= snapshot.analysis.visits:
            snapshot.analysis = replace(analysis, candidates=analysis.candidates[:KEPT_CANDIDATES])
        snapshot.deep = deep

    def _limits(self, deep: bool) -> tuple[int | None, float | None]:
        """Return the visits and the seconds of the next search."""
        request = self._request
        if self._is_timed:
            return None, max(0.001, (self._deadline - time.monotonic()) / self._left)
        if not deep:
            return request.visits, request.seconds
        visits = request.deep_visits or (request.visits and DEEPER * request.visits)
        return visits, request.seconds and DEEPER * request.seconds


def _compared(move: ReviewedMove) -> list[str]:
    """Return the moves that a mistake is measured against. A second pass would end the game, and measure nothing."""
    return _legal(move.before, [move.best] if move.before.game.passes else [move.best, "pass"])


def _choices(snapshot: Snapshot) -> list[str]:
    return _legal(snapshot, [candidate.vertex for candidate in snapshot.search.candidates[:ALTERNATIVES]])


def _legal(snapshot: Snapshot, vertices: list[str]) -> list[str]:
    return [vertex for vertex in vertices if snapshot.game.is_legal(snapshot.colour, vertex)]
