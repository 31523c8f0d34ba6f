"""What the search asks of an evaluator."""

from abc import ABC, abstractmethod

from goengine.board.position import Position
from goengine.search.loop import Steps
from goengine.search.tree import TreeShape


class Evaluator(ABC):
    steps: Steps
    shape: TreeShape
    batch = 1  # leaves that a thread gathers at once, unless the settings say otherwise
    visits_per_leaf = 0  # see the tree's header
    advantage = 0.0  # Black's, in doublings of the search. Only a network with inputs for it takes notice.
    error: BaseException | None = None  # what went wrong in a search, which a kernel cannot raise

    @abstractmethod
    def state(self, root: Position, thread: int) -> object:
        """Return what one thread's `steps` work with, in a search from a position."""

    def prepare(self, position: Position) -> float:
        """Get ready for a size of board, which may be slow. Return about how many seconds one evaluation takes."""
        self.state(position, 0)
        return 0.0

    def clear(self) -> None:  # noqa: B027
        """Forget what was learned from earlier searches."""
