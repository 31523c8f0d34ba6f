"""What the search asks of an evaluator."""

from collections.abc import Callable
from typing import Protocol

from goengine.board.position import Position
from goengine.jit.kernel import Array, Record
from goengine.search.tree import Tree


class Evaluator(Protocol):
    edges_per_node: int  # roughly, for dividing up the tree's memory

    def prepare(self, position: Position) -> float:
        """Get ready for a size of board, which may be slow. Return about how many seconds one evaluation takes."""

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        """Return what one thread runs: select, evaluate and back up, outside the GIL, until `select` says stop."""

    def rescale(self, tree: Tree) -> None:
        """Bring a tree up to date after its root, or the centre of the score terms, has changed."""

    def ownership(self, position: Position) -> Array:
        """Return who will own each point, from 1 for Black to -1 for White. The same position gives the same answer."""

    def clear(self) -> None:
        """Forget what was learned from earlier searches."""
