"""Reviewing many games at once: each game is a job, and each worker keeps one engine."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from goengine.jobs.pool import Pool
from goengine.jobs.shared import share
from goengine.review import reviewer
from goengine.review.review import Review

if TYPE_CHECKING:
    from goengine.engine.engine import Engine


class _Reviewer:
    def __init__(self, new_engine: "Callable[[], Engine]", request: reviewer.Request) -> None:
        self._new_engine = new_engine
        self._request = request
        self._engine: Engine | None = None

    def __call__(self, job: tuple[int, Review]) -> tuple[int, Review]:
        if job[1].is_searched:
            return job
        self._engine = self._engine or self._new_engine()
        self._engine.warm_up(game=job[1].start.game)
        reviewer.run(job[1], self._engine, self._request)
        return job[0], job[1]


def review_all(
    reviews: Iterable[Review], new_engine: "Callable[[], Engine]", request: reviewer.Request, executor: Pool
) -> Generator[Review, None, None]:
    """Yield the reviews, finished and in order. On Ctrl-C, yield what has been done of the others, and then raise."""
    waiting: dict[int, Review] = {}
    due = 0
    interrupted = False
    jobs = takewhile(lambda _: not interrupted, enumerate(reviews))
    worker = share(_Reviewer(new_engine, request))
    calls = (partial(_Reviewer.__call__, worker, job) for job in jobs)
    try:
        for number, review in executor.run(calls, keep_interrupted=True):
            interrupted |= review.interrupted  # A job in this very process takes the Ctrl-C for itself.
            waiting[number] = review
            while due in waiting:
                yield waiting.pop(due)
                due += 1
    except KeyboardInterrupt:
        interrupted = True
    yield from (review for _, review in sorted(waiting.items()))
    if interrupted:
        raise KeyboardInterrupt
