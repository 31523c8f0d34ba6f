"""The evaluator of preset `uct`: a leaf is worth the result of one light playout."""

from collections.abc import Callable
from functools import partial

import numpy as np

from goengine.board.board import is_eye, is_suicide
from goengine.board.points import PASS, POINTS
from goengine.board.position import LEGAL, Position, area_komi
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import copy, new_record
from goengine.jit.random import new_random, random_below
from goengine.playout.light import play_out
from goengine.search.backup import average
from goengine.search.selection import UCB1, count_leaf, find_moves, is_counted, is_over, select
from goengine.search.tree import WORKER, Tree

_OWNERSHIP_PLAYOUTS = 2000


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
        position, leaf = worker.position, tree.nodes[worker.path[worker.depth]]
        worker.evaluation.move_count = 0
        if worker.depth == 0 or (leaf.visits >= tree.header.settings.expand_after and not is_over(worker)):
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
    edges_per_node = 32

    def prepare(self, position: Position) -> float:
        return 0.0

    def loop(self, tree: Tree, worker: Record, thread: int) -> Callable[[], None]:
        return partial(_loop, tree, worker)

    def rescale(self, tree: Tree) -> None:
        """Plain averages cannot be rebuilt, and without score terms they need not be."""

    def ownership(self, position: Position) -> Array:
        worker, total = new_record(WORKER), np.zeros(POINTS, np.float32)
        worker.random = new_random(0)
        sum_playouts(position, worker, _OWNERSHIP_PLAYOUTS, total)
        return total / _OWNERSHIP_PLAYOUTS

    def clear(self) -> None:
        """Playouts remember nothing."""
