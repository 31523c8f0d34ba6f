"""Reviewing a game: replaying it, having it searched, and working out what the searches show."""

from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from goengine.board.game import Game
from goengine.errors import GoError
from goengine.records.record import Record
from goengine.review.doubts import contradictions, is_unsure
from goengine.review.moves import ReviewedMove, Snapshot, Try
from goengine.review.passes import Passes, Progress
from goengine.review.ranks import add_ranks
from goengine.review.reasons import find_reason
from goengine.review.request import Line, find_player
from goengine.review.request import Request as Request
from goengine.review.review import Review
from goengine.review.tries import add_tries, play_try
from goengine.review.wording import assumptions, coverage

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

MAX_MOVES = 2000  # Each keeps two boards and a search result.
GAME_SECONDS = 45.0
SECONDS_PER_MOVE = 0.25  # for games too short to need GAME_SECONDS
LEAST_SECONDS = 4.0
SECONDS_PER_SINGLE = 8.0  # for a move that is looked at in depth, with its alternatives
SECONDS_PER_TRY = 4.0  # on top of the game's time; all the tries together take at most GAME_SECONDS


def prepare(record: Record, request: Request, source: str = "") -> Review:
    """Replay a record into a review that nothing has searched yet. Raise GoError if there is nothing to review."""
    length = len(record.moves)
    numbers = request.numbers(length)
    # The number after the last move stands for the final position, which is reviewed alone or for a tried line.
    has_final_position = not numbers or any(line.number == length + 1 for line in request.tries)
    if max(first for first, _ in request.spans) > length + has_final_position:
        raise GoError(f"the game has only {length} moves")
    player = None if request.player is None else find_player(record, request.player)
    notes = list(record.notes)
    fault = None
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
            start = start or before
            after = game.copy()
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
    move = record.moves[number - 1]
    rules = game.rules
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
    passes = Passes(review, engine, request, progress)
    try:
        passes.game(game_seconds(review))
        passes.tries(review.tries, min(GAME_SECONDS, SECONDS_PER_TRY * len(review.tries)))
        progress("Ranks", 1)
        add_ranks(review)
    except KeyboardInterrupt:
        review.interrupted = True
        review.moves = [move for move in review.moves if move.before.analysis and move.after.analysis]
        review.tries = [each for each in review.tries if _is_judged(each)]
        review.notes.append("The review was interrupted, so it is incomplete and its mistakes are not all confirmed.")
    conclude(review)


def judge_line(review: Review, engine: "Engine", request: Request, line: Line) -> Try:
    """Search one more tried line. A finished review keeps its own figures. Raise GoError for an illegal move."""
    moves = [replace(move, before=copy(move.before), after=copy(move.after), reply=None) for move in review.moves]
    tried = play_try(replace(review, moves=moves), line, request)
    Passes(review, engine, request, lambda stage, done: None).tries([tried], SECONDS_PER_TRY)
    return tried


def game_seconds(review: Review) -> float:
    """Return the time that a review takes by default, without its tried lines."""
    singles = len(review.singles())
    seconds = SECONDS_PER_MOVE * (len(review.moves) - singles) + SECONDS_PER_SINGLE * (singles if review.moves else 1)
    return max(LEAST_SECONDS, min(GAME_SECONDS, seconds))


def conclude(review: Review) -> None:
    """Work out what follows from a review's searches."""
    review.is_searched = True
    doubts = contradictions(review.moves)
    for move in review.mistakes():
        move.cause = find_reason(move)
        move.is_unsure = is_unsure(move, doubts)
    if len(review.covered()) < len(review.record.moves):
        review.coverage = coverage(review.record, review.numbers())


def _is_judged(tried: Try) -> bool:
    return all(snapshot.deep for snapshot in tried.ends) and all(step.after.analysis for step in tried.steps)
