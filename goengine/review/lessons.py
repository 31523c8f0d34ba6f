"""Which mistakes to teach. A point that is missed for several moves is one lesson."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from goengine.board.points import Colour
from goengine.review.moves import TURNING_POINT, ReviewedMove
from goengine.review.places import distance

KEY_MOVES_EACH = 4
MAIN_LESSONS = 3
MOST_INTERVAL = 10  # moves between two misses of one point
SAME_STAKE = 2.5  # the largest ratio between the losses of two misses of one point
DISCOUNT = 0.5  # on the worth of a lesson that is unsure, and on one without a concrete reason


class Lesson(NamedTuple):
    move: ReviewedMove  # the miss that is shown
    misses: list[ReviewedMove]  # all the moves that miss this point, by either player, in the order of play

    @property
    def span(self) -> tuple[int, int]:
        return self.misses[0].number, self.misses[-1].number


def repeated_misses(moves: Iterable[ReviewedMove]) -> list[list[ReviewedMove]]:
    """Return the costly moves, in runs that miss the same point."""
    runs: list[list[ReviewedMove]] = []
    for move in moves:
        if not move.is_costly:
            continue
        if run := next((run for run in reversed(runs) if _continues(run, move)), None):
            run.append(move)
        else:
            runs.append([move])
    return runs


def _continues(run: list[ReviewedMove], move: ReviewedMove) -> bool:
    last = run[-1]
    smaller, larger = sorted((last.points_lost, move.points_lost))
    is_same_point = any(distance(miss.best, move.best) <= 1 for miss in run[:2])
    return is_same_point and move.number - last.number <= MOST_INTERVAL and larger <= SAME_STAKE * smaller


def key_lessons(
    moves: Sequence[ReviewedMove],
    mistakes: Collection[ReviewedMove],
    colours: Iterable[Colour],
    turning_point: ReviewedMove | None = None,
) -> list[Lesson]:
    """Return each player's largest losses of points and of win rate, in order. Each shows one of `mistakes`."""
    lessons = [
        Lesson(max(shown, key=lambda move: (move is turning_point, move.confirmed, move.points_lost)), run)
        for run in repeated_misses(moves)
        if (shown := [move for move in run if move in mistakes])
    ]
    chosen = {turning_point}
    for colour in colours:
        own = [(miss, lesson.move) for lesson in lessons for miss in lesson.misses if miss.colour == colour]
        own = [(miss, shown) for miss, shown in own if miss in mistakes]
        by_points = dict.fromkeys(shown for miss, shown in sorted(own, key=lambda pair: -pair[0].points_lost))
        chosen.update(list(by_points)[:KEY_MOVES_EACH])
        swings = [(miss, shown) for miss, shown in own if miss.winrate_lost >= TURNING_POINT]
        if swings:
            chosen.add(max(swings, key=lambda pair: pair[0].winrate_lost)[1])
    return sorted((lesson for lesson in lessons if lesson.move in chosen), key=lambda lesson: lesson.move.number)


def main_lessons(lessons: Sequence[Lesson], turning_point: ReviewedMove | None) -> list[Lesson]:
    """Return the turning point and the lessons that are worth most, with one for each player who has any."""
    ranked = sorted(lessons, key=lambda lesson: (lesson.move is not turning_point, -_worth(lesson.move)))
    firsts = {lesson.move.colour: lesson.move for lesson in reversed(ranked)}.values()
    ranked.sort(key=lambda lesson: lesson.move not in firsts)
    return sorted(ranked[:MAIN_LESSONS], key=lambda lesson: lesson.move.number)


def _worth(move: ReviewedMove) -> float:
    return move.cost * DISCOUNT ** (move.is_unsure + (not move.has_concrete_reason))
