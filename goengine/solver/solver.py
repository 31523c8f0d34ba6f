"""Solving a problem: by proof where a group is enclosed, and else by the network's opinion."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.network.layers import Network
from goengine.solver.allowance import NODES_PER_VISIT, Allowance
from goengine.solver.opinion import Adviser
from goengine.solver.problem import Opinion, Problem
from goengine.solver.proved import proved_solution
from goengine.solver.prover import Enclosure, Prover, Unproved
from goengine.solver.reading import hopeless_moves, read_fate
from goengine.solver.solution import Fate, Solution, Variation

_PROOF_SHARE = 0.6
_USUAL_EMPTY = 20  # With more empty points than this, a proof is quick or out of reach.
_MOST_IF_SETTLED = 4000 * NODES_PER_VISIT
_GLANCE = 500 * NODES_PER_VISIT  # the most for the network's first look with each player to move


class Solver:
    def __init__(self, network: Network, threads: int, size: int, seed: int | None, precision: str = "auto") -> None:
        """The proof search's table and the network's tree take `size` bytes each."""
        self._adviser = Adviser(network, threads, size, seed, precision)
        self._threads = threads
        self._size = size

    def prepare(self) -> None:
        """Compile the kernels, or load them, so that no problem's time goes on that."""
        game = Game(3)
        game.set_up(white=["A1"], black=["B2"])
        self.solve(Problem.posed(game, Colour.BLACK, "A1", None), Allowance(nodes=1000))

    def solve(self, problem: Problem, allowance: Allowance, with_variations: bool = False) -> Solution:
        mover = problem.mover
        first = self._adviser.opinion(problem, mover, allowance.part(0.08, _GLANCE))
        second = self._adviser.opinion(problem, mover.opponent, allowance.part(0.04, _GLANCE))

        # Step 1: look for a large group whose fate is proved to depend on the move.
        proofs = allowance.part(_PROOF_SHARE)
        settled: list[Solution] = []
        refuted: list[int] = []
        for target in problem.likely_targets():
            if narrow := problem.enclosure(target, (first.ownership, second.ownership), is_wide=False):
                prover = self._prover(problem, narrow)
                if len(narrow.points & problem.survey.empty) > _USUAL_EMPTY:
                    proofs = proofs.part(0.3)
                try:
                    read_fate(prover, prover.start(mover), first.moves, proofs.part(0.85))
                    solution = self._prove(problem, prover, first, second, allowance.part(0.9), with_variations)
                except Unproved:
                    refuted = hopeless_moves(prover, prover.start(mover), first.moves, proofs)
                    break
                if not solution.is_settled or (problem.target and solution.proven):
                    return solution
                settled.append(solution)

        # Step 2: ask the network, and then try to prove what it has found.
        part = allowance.part(0.85, _MOST_IF_SETTLED if settled else math.inf)
        first = self._adviser.opinion(problem, mover, part, refuted, is_thorough=True)
        target = problem.stake(first, second)
        best = problem.believed(mover, target, first)
        believed = problem.solution(target, best, first.moves[:1], problem.believed(mover.opponent, target, second))
        for solution in settled:
            if solution.proven and solution.target == believed.target:
                # A problem that has no answer is more likely to have one beyond the enclosure's open border.
                if best.fate == solution.best.fate or problem.is_closed(solution.enclosure):
                    return replace(solution, moves=believed.moves)
                if best.fate is None:
                    return replace(solution.as_opinion(), moves=believed.moves)
        if target not in problem.likely_targets() and (
            narrow := problem.enclosure(target, (first.ownership, second.ownership), False)
        ):
            with suppress(Unproved):
                solution = self._prove(
                    problem, self._prover(problem, narrow), first, second, allowance, with_variations
                )
                if solution.move == believed.move and solution.proven and not solution.is_settled:
                    return solution
        return believed

    def _prove(
        self,
        problem: Problem,
        narrow: Prover,
        first: Opinion,
        second: Opinion,
        allowance: Allowance,
        with_variations: bool,
    ) -> Solution:
        """Solve a narrow enclosure, then the wide one, and then that lengthened. Raise Unproved if not even the first.

        Each helps the attacker less than the last. So life needs no lengthening, and any other fate is proved by that.
        """
        survey = problem.survey

        def solved(prover: Prover, draft: Solution | None, share: float) -> Solution:
            known = map(problem.game.point, draft.moves if draft and not draft.is_settled else ())
            order = list(dict.fromkeys([*known, *first.moves]))
            fate = read_fate(prover, prover.start(problem.mover), order, allowance.part(0.7))
            return proved_solution(problem, prover, fate, order, second, allowance.part(share), with_variations)

        wide = problem.enclosure(set(narrow.enclosure.target), (first.ownership, second.ownership), is_wide=True)
        solution = solved(narrow, None, 0.3 if wide and wide != narrow.enclosure else 1)
        if not wide:
            return solution.as_opinion()
        longer = survey.lengthened(wide)
        try:
            if wide != narrow.enclosure:
                solution = solved(self._prover(problem, wide), solution, 1)
            if not survey.supports(wide, solution.best.fate) or not longer.fits:
                return solution.as_opinion()
            if solution.best.fate != Fate.ALIVE and longer != wide:
                solution = solved(self._prover(problem, longer), solution, 1)
                wide = longer
        except Unproved:
            return solution.as_opinion()
        if not survey.supports(wide, solution.best.fate):
            return solution.as_opinion()
        is_proved = solution.otherwise.proven and survey.supports(wide, solution.otherwise.fate)
        if is_proved and solution.otherwise.fate != Fate.ALIVE and longer != wide:
            is_proved = self._holds(problem, longer, solution.otherwise, allowance)
        return replace(solution, otherwise=replace(solution.otherwise, proven=is_proved))

    def _holds(self, problem: Problem, enclosure: Enclosure, variation: Variation, allowance: Allowance) -> bool:
        """Return whether a variation's fate is proved in another enclosure too."""
        prover = self._prover(problem, enclosure)
        order = [*map(problem.game.point, variation.line[:1])]
        try:
            return read_fate(prover, prover.start(variation.first), order, allowance) == variation.fate
        except Unproved:
            return False

    def _prover(self, problem: Problem, enclosure: Enclosure) -> Prover:
        return Prover(problem.game.position().board, enclosure, self._size, self._threads)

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
