"""What the search asks of an evaluator."""

from collections.abc import Callable
from typing import Protocol

from goengine.board.position import Position
from goengine.jit.kernel import Record
from goengine.search.tree import Shape, Tree


class Evaluator(Protocol):
    shape: Shape
    advantage: float  # Black's, in doublings of the search. Only a network with inputs for it takes notice.

    def prepare(self, position: Position) -> float:
        """Get ready for a size of board, which may be slow. Return about how many seconds one evaluation takes."""

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        """Return what one thread runs: select, evaluate and back up, outside the GIL, until `select` says stop."""

    def rescale(self, tree: Tree) -> None:
        """Bring a tree up to date after its root, or the centre of the score terms, has changed."""

    def clear(self) -> None:
        """Forget what was learned from earlier searches."""
