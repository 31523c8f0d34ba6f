"""Reviewing a game: a quick search of every position, then a deeper one around the moves that look costly."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from goengine.board.game import Game
from goengine.errors import GoError
from goengine.records.record import Record
from goengine.review.reasons import find_reason
from goengine.review.request import Request as Request
from goengine.review.request import find_player
from goengine.review.review import MISTAKE, Review, ReviewedMove, Snapshot, Try, key_moves
from goengine.review.tries import add_tries
from goengine.review.wording import assumptions, coverage

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

MAX_MOVES = 2000  # Each keeps two boards and a search result.
GAME_SECONDS = 45.0
SECONDS_A_MOVE = 0.25  # for games too short to need GAME_SECONDS
LEAST_SECONDS = 4.0
QUICK_SHARE = 0.45  # of the time
DEEPER = 4  # times the visits or seconds that the user asked for
LEAST_SUSPECTS, MOST_SUSPECTS, MOVES_A_SUSPECT = 6, 18, 10
SECONDS_A_TRY = 4.0  # on top of the game's time; all the tries together take at most GAME_SECONDS
POINTS_A_GAME = 15  # what the whole win rate counts for, when suspects are ranked

Progress = Callable[[str, float], None]  # the stage, and the share of the work that is done


def prepare(record: Record, request: Request, source: str = "") -> Review:
    """Replay a record into a review that nothing has searched yet. Raise GoError if there is nothing to review."""
    length = len(record.moves)
    numbers = request.numbers(length)
    # The number after the last move stands for the final position, which is reviewed alone or for a tried line.
    has_final_position = not numbers or any(line.number == length + 1 for line in request.tries)
    if max(first for first, _ in request.spans) > length + has_final_position:
        raise GoError(f"the game has only {length} moves")
    player = None if request.player is None else find_player(record, request.player)
    notes, fault = list(record.notes), None
    if len(numbers) > MAX_MOVES:
        notes.append(f"A review takes at most {MAX_MOVES:,} moves; use --moves for the rest.")
    chosen = set(numbers[:MAX_MOVES]) or {length + 1}
    last = max(chosen)
    start: Snapshot | None = None
    moves: list[ReviewedMove] = []
    handicap_moves = record.handicap_moves
    try:
        for number, game in enumerate(record.replay(request.rules), 1):
            if number > last:
                break
            if number not in chosen:
                continue
            if number > length:
                start = Snapshot(game.copy(), game.to_move)
                break
            colour, vertex = record.moves[number - 1]
            is_next = moves and (moves[-1].number + 1, moves[-1].after.colour) == (number, colour)
            follows = is_next and number - 1 not in record.setups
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
    review = Review(source, record, "", start, moves, notes, fault, player=player)
    review.in_depth = {first for first, last in request.spans if first == last}
    if player and moves and not review.covered():
        raise GoError(f"none of these moves is {player.name.title()}'s")
    add_tries(review, request)
    return review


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
        if len(review.moves) > max(1, len(review.singles())):
            passes.quick()
            passes.deeper()
        else:
            passes.single()
        passes.tries()
    except KeyboardInterrupt:
        review.interrupted = True
        review.moves = [move for move in review.moves if move.before.analysis and move.after.analysis]
        review.tries = [each for each in review.tries if _is_judged(each)]
        review.notes.append("The review was interrupted, so it is incomplete and its mistakes are not all confirmed.")
    for move in review.mistakes():
        move.reason = find_reason(move)
    if len(review.covered()) < len(review.record.moves):
        review.notes.append(coverage(review.record, review.numbers()))


def _is_judged(tried: Try) -> bool:
    return all(snapshot.deep for snapshot in _ends(tried)) and all(step.after.analysis for step in tried.steps)


def _ends(tried: Try) -> list[Snapshot]:
    """Return the positions that a tried line is judged by."""
    return [tried.before, *([tried.played.after] if tried.played else []), tried.after]


class _Passes:
    def __init__(self, review: Review, engine: "Engine", request: Request, progress: Progress) -> None:
        self._moves, self._engine, self._request, self._progress = review.covered(), engine, request, progress
        self._tries = review.tries
        self._singles = review.singles()
        pairs = [snapshot for move in review.moves for snapshot in (move.before, move.after)]
        self._snapshots = list(dict.fromkeys([review.start, *pairs]))
        suspects = max(LEAST_SUSPECTS, min(MOST_SUSPECTS, len(review.moves) // MOVES_A_SUSPECT))
        self._deep_searches = min(2 * (suspects + len(self._singles)), len(self._snapshots))
        self._timed = request.visits is None and request.seconds is None
        seconds = SECONDS_A_MOVE * (len(review.moves) - len(self._singles)) + LEAST_SECONDS * len(self._singles)
        self._budget = max(LEAST_SECONDS, min(GAME_SECONDS, seconds))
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

    def tries(self) -> None:
        """Search the tried lines in a time of their own: the moves inside them quickly, then their ends deeply."""
        ends = dict.fromkeys(snapshot for each in self._tries for snapshot in _ends(each) if not snapshot.deep)
        inside = [step.after for each in self._tries for step in each.steps if not step.after.analysis]
        inside = [snapshot for snapshot in inside if snapshot not in ends]
        self._budget = min(GAME_SECONDS, SECONDS_A_TRY * len(self._tries))
        self._started = time.monotonic()
        for stage, snapshots, deep in (("Inside your lines", inside, False), ("Your lines", list(ends), True)):
            for index, snapshot in enumerate(snapshots):
                self._progress(stage, index / len(snapshots))
                self._search(snapshot, len(snapshots) - index, deep)

    def _next_suspect(self) -> ReviewedMove | None:
        """Return the worst move that would be reported unconfirmed, or else the largest fall not yet looked into."""
        if asked := [move for move in self._singles if not move.confirmed]:
            return asked[0]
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
