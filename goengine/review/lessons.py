"""Which mistakes to teach. A point that is missed for several moves is one lesson."""

from collections.abc import Collection, Iterable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goengine.board.points import Colour
from goengine.review.moves import TURNING_POINT, ReviewedMove, worst_first
from goengine.review.places import distance

KEY_MOVES_EACH = 4
MAIN_LESSONS = 3
MOST_INTERVAL = 16  # moves between two misses of one point
SAME_STAKE = 1 / 3  # of a run's largest loss, from which another counts as large
SAME_PLACE = 0.8  # the cosine between the ownership that two moves lose
DISCOUNT = 0.5  # on the worth of a lesson that is unsure, and on one without a concrete reason
EASY = 0.2  # the chance that a stronger player finds the better move, from which a lesson has its full worth
LEAST_EASE = 0.25  # the share of its worth that a lesson keeps, however hard its better move is to find


class Lesson(NamedTuple):
    move: ReviewedMove  # the miss that is shown
    misses: list[ReviewedMove]  # all the moves that miss this point, by either player, in the order of play

    @property
    def span(self) -> tuple[int, int]:
        return self.misses[0].number, self.misses[-1].number


def repeated_misses(moves: Iterable[ReviewedMove]) -> list[list[ReviewedMove]]:
    """Return the costly moves, in runs that miss the same point.

    A run reaches from its first large loss to its last. The smaller ones before and after it make runs of their own.
    """
    runs = []
    for related in _related([move for move in moves if move.is_costly]):
        least = SAME_STAKE * max(move.points_lost for move in related)
        large = [index for index, move in enumerate(related) if move.points_lost >= least]
        runs += [*repeated_misses(related[: large[0]]), related[large[0] : large[-1] + 1]]
        runs += repeated_misses(related[large[-1] + 1 :])
    return runs


def _related(moves: list[ReviewedMove]) -> list[list[ReviewedMove]]:
    """Return the moves in sets that have one best point, or lose one part of the board, at short intervals."""
    losses = {move: _lost_ownership(move) for move in moves}

    def is_alike(one: ReviewedMove, other: ReviewedMove) -> bool:
        return distance(one.best, other.best) <= 1 or float(losses[one] @ losses[other]) >= SAME_PLACE

    sets: list[list[ReviewedMove]] = []
    for move in moves:
        recent = [each for each in sets if move.number - each[-1].number <= MOST_INTERVAL]
        alike = [each for each in recent if is_alike(move, worst_first(each)[0])]
        joined = sorted((miss for each in alike for miss in each), key=lambda miss: miss.number)
        sets = [*(each for each in sets if each not in alike), [*joined, move]]
    return sets


def _lost_ownership(move: ReviewedMove) -> NDArray[np.float64]:
    """Return where on the board a move loses, as a vector of length 1, or shorter if it loses next to nothing."""
    # Each search gives the ownership of the player to move.
    lost = np.maximum(np.add(move.before.search.ownership, move.after.search.ownership), 0)
    return lost / max(float(np.linalg.norm(lost)), 1.0)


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
    repeats = [lesson for index, lesson in enumerate(ranked) if any(_overlap(lesson, each) for each in ranked[:index])]
    ranked.sort(key=lambda lesson: (lesson.move not in firsts, lesson in repeats))
    return sorted(ranked[:MAIN_LESSONS], key=lambda lesson: lesson.move.number)


def _overlap(one: Lesson, other: Lesson) -> bool:
    """Return whether the reasons of two lessons name some of the same stones."""
    return bool(set(one.move.named) & set(other.move.named))


def _worth(move: ReviewedMove) -> float:
    ease = 1.0 if move.chance_to_find is None else min(1.0, max(LEAST_EASE, sqrt(move.chance_to_find / EASY)))
    return move.cost * ease * DISCOUNT ** (move.is_unsure + (not move.has_concrete_reason))
