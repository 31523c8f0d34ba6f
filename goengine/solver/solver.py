"""Solving a problem: by proof where a group is enclosed, and else by the network's opinion."""

import math
from collections.abc import Sequence
from dataclasses import replace

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.network.layers import Network
from goengine.solver.allowance import NODES_PER_VISIT, Allowance
from goengine.solver.group_reader import GroupReader
from goengine.solver.opinion import Adviser
from goengine.solver.problem import Opinion, Problem
from goengine.solver.solution import Fate, Solution, Variation
from goengine.solver.whole_board import WholeBoardSearch

_MOST_AFTER_READING = 4000 * NODES_PER_VISIT
_DOUBTFULLY_DEAD = -0.2  # vitality
_GLANCE = 500 * NODES_PER_VISIT  # the most for the network's first look with each player to move
_MOST_ON_WHOLE_BOARD = 2000 * NODES_PER_VISIT
_BONUS = 0.25  # in utility, about a stone's life: for a move that was read to work, or has all the whole board's visits


class Solver:
    def __init__(self, network: Network, threads: int, size: int, seed: int | None, precision: str = "auto") -> None:
        """The proof search's table and the network's trees take `size` bytes each."""
        self._whole_board = WholeBoardSearch(network, threads, size // 4, seed, precision)
        self._adviser = Adviser(network, threads, size - size // 4, seed, precision)
        self._threads = threads
        self._size = size

    def prepare(self) -> None:
        """Compile the kernels, or load them, so that no problem's time goes on that."""
        game = Game(3)
        game.set_up(white=["A1"], black=["B2"])
        self.solve(Problem.posed(game, Colour.BLACK, "A1", None), Allowance(nodes=1000))
        self._whole_board.shares(Problem.posed(game, Colour.BLACK, None, None), Allowance(nodes=1000))

    def solve(self, problem: Problem, allowance: Allowance, with_variations: bool = False) -> Solution:
        first = self._adviser.opinion(problem, problem.mover, allowance.part(0.08, _GLANCE))
        second = self._adviser.opinion(problem, problem.mover.opponent, allowance.part(0.04, _GLANCE))
        reader = GroupReader(problem, first, second, self._size, self._threads, with_variations)
        reading, settled, refuted = reader.read_likely_targets(allowance)
        if reading and reading.proven:
            return reading

        is_read = reading or any(each.proven and problem.is_closed(each.enclosure) for each in settled)
        part = allowance.part(0.85, _MOST_AFTER_READING if is_read else math.inf)
        bonuses = dict.fromkeys(map(problem.game.point, reading.moves if reading else ()), _BONUS)
        if not is_read and not problem.target:
            shares = self._whole_board.shares(problem, part.part(0.2, _MOST_ON_WHOLE_BOARD), refuted)
            bonuses = {point: _BONUS * share for point, share in shares.items()}
        first = self._adviser.opinion(problem, problem.mover, part, refuted, bonuses)
        target = problem.stake(first, second)
        best = problem.believed(problem.mover, target, first)
        otherwise = problem.believed(problem.mover.opponent, target, second)
        believed = problem.solution(target, best, first.moves[:1], otherwise)
        if reading:
            return _checked(problem, reading, believed, first)
        if solution := _still_settled(problem, settled, believed):
            return solution
        if target not in problem.likely_targets():
            solution = replace(reader, first=first).read_target(target, allowance)
            if solution and solution.move == believed.move and solution.proven and not solution.is_settled:
                return solution
        return believed

    def with_attempt(self, solution: Solution, games: Sequence[Game], allowance: Allowance) -> Solution:
        """Add how play goes on after a user's moves, given the game after each."""
        last = games[-1]
        moves = tuple(game.moves[-1].vertex for game in games)
        left = [stone for stone in solution.target if all(game.stone_at(stone) for game in games)]
        if not left:
            return replace(solution, tried=Variation(solution.best.first, moves, Fate.DEAD, True))
        later = Problem.posed(last, last.to_move, left[0], ":".join(solution.region))
        best = self.solve(replace(later, target={*map(last.point, left)}), allowance).best
        return replace(solution, tried=replace(best, first=solution.best.first, line=(*moves, *best.line)))


def _checked(problem: Problem, reading: Solution, believed: Solution, opinion: Opinion) -> Solution:
    """Weigh reading that is no proof against the network's search. It may have the wrong group, or too little room."""
    target = {*map(problem.game.point, reading.target)}
    is_doubted = reading.best.fate == Fate.DEAD and problem.vitality(target, opinion.ownership) > _DOUBTFULLY_DEAD
    if is_doubted or believed.move not in reading.moves:
        return believed
    if believed.move == reading.move:
        return reading
    moves = tuple(dict.fromkeys([believed.move, *reading.moves]))
    return replace(reading, best=replace(reading.best, line=believed.line), moves=moves)


def _still_settled(problem: Problem, settled: Sequence[Solution], believed: Solution) -> Solution | None:
    """Return the solution in which the network's target needs no move, unless the network has found otherwise."""
    for solution in settled:
        if solution.target != believed.target:
            continue
        # A problem that has no answer is more likely to have one beyond the enclosure's open border.
        if solution.proven and (believed.best.fate == solution.best.fate or problem.is_closed(solution.enclosure)):
            return replace(solution, moves=believed.moves)
        is_unclear = believed.best.fate is None
        is_ko = believed.best.fate is not None and believed.best.fate.is_ko
        # An enclosure's border helps the attacker, so life that was read counts for more than a death.
        if (solution.proven and is_unclear) or (solution.best.fate == Fate.ALIVE and (is_unclear or is_ko)):
            return replace(solution.as_opinion(), moves=believed.moves)
    return None
