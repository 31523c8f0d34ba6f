"""The evaluator of preset `uct`: a leaf is worth the result of one light playout."""

from collections.abc import Callable
from functools import partial

from goengine.board.board import is_eye, is_suicide
from goengine.board.points import PASS, POINTS
from goengine.board.position import LEGAL, Position, area_komi
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import copy
from goengine.jit.random import random_below
from goengine.playout.light import play_out
from goengine.search.backup import average
from goengine.search.selection import UCB1, count_leaf, find_moves, is_counted, is_ripe, select
from goengine.search.tree import Shape, Tree


@kernel
def _list_moves(worker: Record) -> None:
    """List the sensible moves in random order, and then the pass."""
    evaluation, board, colour = worker.evaluation, worker.position.board, worker.position.to_move
    count = 0
    for index in range(board.empty_count):
        point = board.empty[index]
        if (
            worker.verdicts[point] == LEGAL
            and not is_eye(board, point, colour)
            and not is_suicide(board, point, colour)
        ):
            place = random_below(worker.random, count + 1)
            evaluation.moves[count], evaluation.moves[place] = evaluation.moves[place], point
            count += 1
    if worker.verdicts[PASS] == LEGAL or count == 0:
        evaluation.moves[count], count = PASS, count + 1
    evaluation.move_count = count
    for index in range(count):
        evaluation.priors[index] = 1 / count


@kernel
def _loop(tree: Tree, worker: Record) -> None:
    while select(tree, worker, UCB1):
        position = worker.position
        worker.evaluation.move_count = 0
        if is_ripe(tree, worker):
            find_moves(tree, worker)
            _list_moves(worker)
        komi = area_komi(position)
        if not is_counted(worker):
            play_out(position.board, position.to_move, worker.random)
        count_leaf(worker, komi)
        average(tree, worker)


@kernel
def sum_playouts(position: Position, worker: Record, count: int, total: Array) -> None:
    """Add up the ownership at the end of `count` playouts."""
    for _ in range(count):
        copy(worker.position.board, position.board)
        play_out(worker.position.board, position.to_move, worker.random)
        count_leaf(worker, 0.0)
        for point in range(POINTS):
            total[point] += worker.evaluation.ownership[point]


class PlayoutEvaluator:
    shape = Shape(32)
    advantage = 0.0

    def prepare(self, position: Position) -> float:
        return 0.0

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        return partial(_loop, tree, worker)

    def rescale(self, tree: Tree) -> None:
        """Plain averages cannot be rebuilt, and without score terms they need not be."""

    def clear(self) -> None:
        """Playouts remember nothing."""
