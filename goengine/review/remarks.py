"""The sentences about more than one move: repeated misses, slow leaks, and where the review is unsure."""

from collections import defaultdict
from typing import NamedTuple

from goengine.review import wording
from goengine.review.doubts import NAMED_STRETCHES, unsure_stretches
from goengine.review.good_moves import good_moves
from goengine.review.leaks import Leak
from goengine.review.lessons import Lesson
from goengine.review.review import Review

_WORST_OF_LEAK = 3


class Finding(NamedTuple):
    number: int  # of the move at which it starts
    text: str


def lesson_title(lesson: Lesson, review: Review) -> str:
    moves = f", moves {lesson.span[0]}-{lesson.span[1]}" * (len(lesson.misses) > 1)
    return wording.move_name(lesson.move) + moves + ", the turning point" * (lesson.move is review.turning_point())


def lesson_text(lesson: Lesson) -> str:
    return f"{wording.verdict(lesson.move)} {repeats(lesson)}".strip()


def repeats(lesson: Lesson) -> str:
    """Say how often a lesson's point was missed, if more than once."""
    if len(lesson.misses) < 2:
        return ""
    who = "Both players miss" if len({move.colour for move in lesson.misses}) > 1 else ""
    who = who or f"{lesson.move.colour.name.title()} misses"
    first, last = lesson.span
    if len(lesson.misses) == 2:
        return f"{who} this point, at moves {first} and {last}."
    return f"{who} this point, {len(lesson.misses)} times from move {first} to {last}."


def findings(review: Review) -> list[Finding]:
    """Return what there is to tell beside the mistakes."""
    praise = [
        Finding(move.number, f"{wording.move_name(move)}: {wording.verdict(move)}")
        for move in good_moves(review.covered())
    ]
    return [*map(_leak, review.leaks()), *praise, *_doubts(review)]


def by_move(review: Review) -> dict[int, str]:
    """Return, by move number, what to add to a move's verdict."""
    sentences = defaultdict(list)
    for lesson in review.key_lessons():
        for miss in lesson.misses:
            is_shown = miss is lesson.move
            sentences[miss.number].append(
                repeats(lesson) if is_shown else f"The same point as at move {lesson.move.number}."
            )
    for number, text in (*map(_leak, review.leaks()), *_doubts(review)):
        sentences[number].append(text)
    return {number: "".join(f" {text}" for text in texts if text) for number, texts in sentences.items()}


def _leak(leak: Leak) -> Finding:
    first = leak.losses[0]
    last = leak.losses[-1]
    worst = sorted(leak.losses, key=lambda move: -move.points_lost)[:_WORST_OF_LEAK]
    text = (
        f"A slow leak: from move {first.number} to {last.number}, {leak.colour.name.title()} loses"
        f" {leak.points:.0f} points in {len(leak.losses)} small steps, and {wording.lead(first.before.score_lead)}"
        f" becomes {wording.lead(last.after.score_lead)}. The largest are moves"
        f" {', '.join(str(move.number) for move in worst)}."
    )
    return Finding(first.number, text)


def _doubts(review: Review) -> list[Finding]:
    stretches = unsure_stretches(review.moves)
    if not stretches:
        return []
    named = sorted(sorted(stretches, key=lambda stretch: -stretch.points)[:NAMED_STRETCHES])
    moves = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last, _ in named)
    is_one = len(named) == 1 and named[0].first == named[0].last
    others = f" and {len(stretches) - len(named)} more places" * (len(stretches) > len(named))
    text = (
        f"The review is unsure around move{'s' * (not is_one)} {moves}{others}: its own evaluations contradict each"
        f" other by up to {max(stretch.points for stretch in named):.0f} points. A longer search or a stronger network"
        " may settle it."
    )
    return [Finding(named[0].first, text.replace(" 1 more places", " 1 more place"))]
