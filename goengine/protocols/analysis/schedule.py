"""Which position has the engine."""

import heapq
import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass

from goengine.errors import GoError
from goengine.protocols.analysis.messages import Message
from goengine.protocols.analysis.query import Query

MAX_POSITIONS = 100_000
MAX_QUERY_BYTES = 64 << 20
FIRST_SLICE = 1.0  # seconds


@dataclass(eq=False)
class Task:
    """One turn of a query."""

    query: Query
    turn: int
    size: int  # its share of the query's bytes
    place: int  # in the line of its priority
    terminated: bool = False
    result: Message | None = None  # the one with most visits so far
    spent: float = 0.0  # seconds of search
    slices: int = 0  # how often it has given way to an equal

    @property
    def priority(self) -> int:
        return self.query.priorities[self.turn]

    def __lt__(self, other: "Task") -> bool:
        return (-self.priority, self.slices > 0, self.place) < (-other.priority, other.slices > 0, other.place)

    def keep(self, result: Message) -> None:
        """A search that lost its tree starts again, and clients should not see its visits fall."""
        if self.result is None or result["rootInfo"]["visits"] >= self.result["rootInfo"]["visits"]:
            self.result = result

    def reply(self, during_search: bool) -> Message:
        head = {"id": self.query.id, "turnNumber": self.turn, "isDuringSearch": during_search}
        return head | (self.result or {"noResults": True})


class Schedule:
    """Higher priorities go first, then earlier arrivals. An endless task takes turns with its equals.

    Whoever removes a task, by `terminate` or after a `suspend` that fails, owes its last reply.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[Task] = []  # a heap
        self._running: Task | None = None
        self._places = itertools.count()
        self._bytes = 0  # of the waiting tasks
        self._closed = False

    def add(self, query: Query, size: int) -> None:
        """Queue all the turns of a query of `size` bytes, or none."""
        with self._changed:
            if len(self._waiting) + len(query.priorities) > MAX_POSITIONS or self._bytes + size > MAX_QUERY_BYTES:
                raise GoError(f"the queue is full: it holds {MAX_POSITIONS} positions or {MAX_QUERY_BYTES >> 20} MB")
            for turn in query.priorities:
                self._push(Task(query, turn, size // len(query.priorities), next(self._places)))
            self._changed.notify_all()

    def terminate(self, matches: Callable[[Task], bool]) -> list[Task]:
        """Mark the tasks that match, and remove and return those that are waiting."""
        with self._changed:
            if self._running and matches(self._running):
                self._running.terminated = True
            for task in self._waiting:
                task.terminated = matches(task)
            removed = sorted(task for task in self._waiting if task.terminated)
            self._waiting = [task for task in self._waiting if not task.terminated]
            heapq.heapify(self._waiting)
            self._bytes -= sum(task.size for task in removed)
            return removed

    def take(self) -> Task | None:
        """Be done with the running task, and wait for the next. Return None once the schedule is closed."""
        with self._changed:
            self._running = None
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if not self._closed:
                self._running = heapq.heappop(self._waiting)
                self._bytes -= self._running.size
            return self._running

    def must_give_way(self, task: Task, seconds: float) -> bool:
        """Return whether the running task, which has had the engine for `seconds`, should stop."""
        with self._changed:
            if task.terminated or self._closed:
                return True
            if not self._waiting:
                return False
            rival = self._waiting[0]
            if rival.priority != task.priority:
                return rival.priority > task.priority
            # Each change of position costs the tree, so only slices that grow let the searches get anywhere.
            return task.query.is_endless and seconds >= FIRST_SLICE * 2 ** min(task.slices, rival.slices)

    def suspend(self, task: Task) -> bool:
        """Put the running task back, unless it has been terminated."""
        with self._changed:
            if task.terminated:
                return False
            if task.query.is_endless and self._waiting and self._waiting[0].priority == task.priority:
                task.slices = task.slices + 1
                task.place = next(self._places)
            self._running = None
            self._push(task)
            return True

    def is_idle(self) -> bool:
        with self._changed:
            return not (self._waiting or self._running)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _push(self, task: Task) -> None:
        heapq.heappush(self._waiting, task)
        self._bytes += task.size
