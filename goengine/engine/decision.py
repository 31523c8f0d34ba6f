"""What the engine answers when it is asked for a move."""

from dataclasses import dataclass

from goengine.search.analysis import Analysis, Candidate


@dataclass(frozen=True)
class Decision:
    vertex: str  # a vertex, "pass" or "resign"
    analysis: Analysis | None  # None if time ran out before the search could start

    @property
    def candidate(self) -> Candidate | None:
        """What the search thought of the move; of its best move, for a resignation or a pass that it did not try."""
        if self.analysis is None:
            return None
        return next((move for move in self.analysis.candidates if move.vertex == self.vertex), self.analysis.best)
