"""How much searching is left, in time and in nodes, and how it is shared out."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

DEFAULT_SECONDS = 10.0  # for a problem
NODES_PER_VISIT = 300  # The proof search makes about this many in the time of one visit with a very small network.


@dataclass
class Allowance:
    nodes: float = math.inf
    until: float = math.inf  # by time.monotonic()
    should_stop: Callable[[], bool] | None = None
    whole: "Allowance | None" = None  # which this is a part of

    @classmethod
    def of(cls, visits: int | None, seconds: float | None, should_stop: Callable[[], bool] | None) -> "Allowance":
        """Return a problem's whole allowance, from now."""
        if seconds is None:
            seconds = math.inf if visits else DEFAULT_SECONDS
        return cls(visits * NODES_PER_VISIT if visits else math.inf, time.monotonic() + seconds, should_stop)

    def nodes_left(self) -> float:
        """Return 0 once any limit is reached."""
        is_late = time.monotonic() >= self.until or (self.should_stop and self.should_stop())
        return 0 if is_late else max(min(self.nodes, self.whole.nodes_left() if self.whole else math.inf), 0)

    def spend(self, nodes: int) -> None:
        self.nodes -= nodes
        if self.whole:
            self.whole.spend(nodes)

    def part(self, share: float = 1, nodes: float = math.inf) -> "Allowance":
        """Return a share of what is left, of at most so many nodes. What it does not spend is left to this one."""
        now = time.monotonic()
        return Allowance(min(share * self.nodes, nodes), now + share * (self.until - now), self.should_stop, self)
