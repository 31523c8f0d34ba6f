"""Reviewing a game: a quick search of every position, then a deeper one around the moves that look costly."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from goengine.board.game import Game
from goengine.board.rules import Rules
from goengine.errors import GoError
from goengine.records.record import Record
from goengine.review.reasons import find_reason
from goengine.review.review import MISTAKE, Review, ReviewedMove, Snapshot, key_moves
from goengine.review.wording import assumptions

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

MAX_MOVES = 2000  # Each keeps two boards and a search result.
GAME_SECONDS = 45.0
SECONDS_A_MOVE = 0.25  # for games too short to need GAME_SECONDS
LEAST_SECONDS = 4.0
QUICK_SHARE = 0.45  # of the time
DEEPER = 4  # times the visits or seconds that the user asked for
LEAST_SUSPECTS, MOST_SUSPECTS, MOVES_A_SUSPECT = 6, 18, 10
POINTS_A_GAME = 15  # what the whole win rate counts for, when suspects are ranked

Progress = Callable[[str, float], None]  # the stage, and the share of the work that is done


@dataclass(frozen=True)
class Request:
    """What to review, and how hard. Without `visits` or `seconds`, the whole review fits a time budget."""

    first: int = 1
    last: int | None = None
    visits: int | None = None  # for each position of the quick pass
    seconds: float | None = None
    rules: Rules | None = None


def prepare(record: Record, request: Request, source: str = "") -> Review:
    """Replay a record into a review that nothing has searched yet. Raise GoError if there is nothing to review."""
    if request.first > len(record.moves) + 1:
        raise GoError(f"the game has only {len(record.moves)} moves")
    last = min(request.last or len(record.moves), len(record.moves), request.first + MAX_MOVES - 1)
    notes, fault = list(record.notes), None
    if last < min(request.last or len(record.moves), len(record.moves)):
        notes.append(f"A review takes at most {MAX_MOVES:,} moves; use --moves for the rest.")
    start: Snapshot | None = None
    moves: list[ReviewedMove] = []
    handicap_moves = record.handicap_moves
    try:
        for number, game in enumerate(record.replay(request.rules), 1):
            if number > max(last, request.first):
                break
            if number < request.first:
                continue
            if number > last:
                start = Snapshot(game.copy(), game.to_move)
                break
            colour, vertex = record.moves[number - 1]
            follows = moves and moves[-1].after.colour == colour and number - 1 not in record.setups
            before = moves[-1].after if follows else Snapshot(game.copy(), colour)
            start, after = start or before, game.copy()
            if _play_leniently(after, record, number, notes):
                is_handicap = number <= handicap_moves
                moves.append(ReviewedMove(number, colour, vertex, before, Snapshot(after, after.to_move), is_handicap))
    except GoError as error:
        if start is None:
            raise
        fault = str(error)
    assert start
    for move, reply in pairwise(moves):
        move.reply = reply if reply.before is move.after else None
    notes += assumptions(record, start.game, request.rules)
    return Review(source, record, "", start, moves, notes, fault)


def _play_leniently(game: Game, record: Record, number: int, notes: list[str]) -> bool:
    """Play a move if any rules allow it, with a note if the game's own do not."""
    move, rules = record.moves[number - 1], game.rules
    if move.vertex.startswith("["):
        return False
    game.rules = replace(rules, lenient=False)
    try:
        game.play(*move)
    except GoError as error:
        game.rules = replace(rules, lenient=True)
        if not game.is_legal(*move):
            return False
        game.play(*move)
        notes.append(f"Move {number}: {error}. Other rules allow it, so it was played.")
    game.rules = rules
    return True


def run(review: Review, engine: "Engine", request: Request, progress: Progress = lambda stage, done: None) -> None:
    """Fill in a prepared review. On Ctrl-C, keep the moves that are done and set `interrupted`."""
    review.evaluator = engine.network_name or f"preset {engine.preset}"
    passes = _Passes(review, engine, request, progress)
    try:
        if len(review.moves) > 1:
            passes.quick()
            passes.deeper()
        else:
            passes.single()
    except KeyboardInterrupt:
        review.interrupted = True
        review.moves = [move for move in review.moves if move.before.analysis and move.after.analysis]
        review.notes.append("The review was interrupted, so it is incomplete and its mistakes are not all confirmed.")
    for move in review.mistakes():
        move.reason = find_reason(move)


class _Passes:
    def __init__(self, review: Review, engine: "Engine", request: Request, progress: Progress) -> None:
        self._moves, self._engine, self._request, self._progress = review.moves, engine, request, progress
        pairs = [snapshot for move in review.moves for snapshot in (move.before, move.after)]
        self._snapshots = list(dict.fromkeys([review.start, *pairs]))
        suspects = max(LEAST_SUSPECTS, min(MOST_SUSPECTS, len(review.moves) // MOVES_A_SUSPECT))
        self._deep_searches = min(2 * suspects, len(self._snapshots))
        self._timed = request.visits is None and request.seconds is None
        self._budget = max(LEAST_SECONDS, min(GAME_SECONDS, SECONDS_A_MOVE * len(review.moves)))
        self._started = time.monotonic()
        count = len(self._snapshots)
        self._quick_share = QUICK_SHARE if self._timed else count / (count + DEEPER * self._deep_searches)

    def single(self) -> None:
        for index, snapshot in enumerate(self._snapshots):
            self._progress("Searching", index / len(self._snapshots))
            self._search(snapshot, len(self._snapshots) - index, deep=True)

    def quick(self) -> None:
        for index, snapshot in enumerate(self._snapshots):
            self._progress("Every move", self._quick_share * index / len(self._snapshots))
            self._search(snapshot, len(self._snapshots) - index, deep=False)

    def deeper(self) -> None:
        # A deeper search changes the loss of the moves on both sides of it, so the suspects are ranked anew each time.
        left = self._deep_searches
        while left > 0 and (move := self._next_suspect()):
            pair = [snapshot for snapshot in (move.before, move.after) if not snapshot.deep]
            left = max(left, len(pair))
            for snapshot in pair:
                self._progress("Key moves", 1 - (1 - self._quick_share) * left / self._deep_searches)
                self._search(snapshot, left, deep=True)
                left -= 1

    def _next_suspect(self) -> ReviewedMove | None:
        """Return the worst move that would be reported unconfirmed, or else the largest fall not yet looked into."""
        reported = [move for move in key_moves([move for move in self._moves if move.is_costly]) if not move.confirmed]
        others = [move for move in self._moves if not move.confirmed and (move.score_drop > MISTAKE or move.is_costly)]
        return max(
            reported or others, key=lambda move: move.score_drop + POINTS_A_GAME * move.winrate_lost, default=None
        )

    def _search(self, snapshot: Snapshot, searches_left: int, deep: bool) -> None:
        visits, seconds, factor = self._request.visits, self._request.seconds, DEEPER if deep else 1
        if self._timed:
            deadline = self._started + self._budget * (1 if deep else QUICK_SHARE)
            seconds, factor = max(0.001, (deadline - time.monotonic()) / searches_left), 1
        analysis = self._engine.analyze(
            snapshot.game, snapshot.colour, visits=visits and visits * factor, seconds=seconds and seconds * factor
        )
        # When an evaluator is so slow that the time is already spent, the second search may be the shorter one.
        if snapshot.analysis is None or analysis.visits >= snapshot.analysis.visits:
            snapshot.analysis = replace(analysis, candidates=analysis.candidates[:10])
        snapshot.deep = deep
