"""The evaluator of preset `uct`: a leaf is worth the result of one light playout."""

from goengine.board.board import is_eye, is_suicide
from goengine.board.points import PASS
from goengine.board.position import LEGAL, Position, area_komi
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.random import random_below
from goengine.playout.light import play_out
from goengine.search.backup import average
from goengine.search.evaluators.evaluator import Evaluator
from goengine.search.leaves import count_leaf, find_moves, is_counted, is_expandable
from goengine.search.loop import Steps
from goengine.search.selection import choose_ucb1
from goengine.search.tree import Tree, TreeShape


@kernel
def _list_moves(leaf: Record, random: Record) -> None:
    """List the sensible moves in random order, and then the pass."""
    moves = leaf.evaluation.moves
    board = leaf.position.board
    colour = leaf.position.to_move
    count = 0
    for index in range(board.empty_count):
        point = board.empty[index]
        if leaf.legality[point] == LEGAL and not is_eye(board, point, colour) and not is_suicide(board, point, colour):
            place = random_below(random, count + 1)
            moves[count] = moves[place]
            moves[place] = point
            count += 1
    if leaf.legality[PASS] == LEGAL or count == 0:
        moves[count] = PASS
        count += 1
    leaf.evaluation.move_count = count
    for index in range(count):
        leaf.evaluation.priors[index] = 1 / count


@inline
def _evaluate(tree: Tree, leaves: Array, random: Record, state: None) -> None:
    for leaf in leaves:
        leaf.evaluation.move_count = 0
        if is_expandable(tree, leaf):
            find_moves(tree.header, leaf)
            _list_moves(leaf, random)
        komi = area_komi(leaf.position)
        if not is_counted(leaf):
            play_out(leaf.position.board, leaf.position.to_move, random)
        count_leaf(leaf, komi)


class PlayoutEvaluator(Evaluator):
    steps = Steps(choose_ucb1, _evaluate, average)
    shape = TreeShape(32)

    def state(self, root: Position, thread: int) -> None:
        """Light playouts need nothing."""
