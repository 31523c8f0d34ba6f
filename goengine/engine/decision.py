"""What the engine answers when it is asked for a move."""

from dataclasses import dataclass

from goengine.search.analysis import Analysis


@dataclass(frozen=True)
class Decision:
    vertex: str  # a vertex, "pass" or "resign"
    analysis: Analysis | None  # None if time ran out before the search could start
