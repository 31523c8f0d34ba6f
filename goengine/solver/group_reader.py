"""Reading a problem's groups with the proof search, in enclosures that widen until the result is a proof."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from goengine.board.points import PASS
from goengine.solver.allowance import Allowance
from goengine.solver.problem import Opinion, Problem
from goengine.solver.proved import proved_solution
from goengine.solver.prover import Enclosure, Prover, Unproved
from goengine.solver.reading import hopeless_moves, read_fate
from goengine.solver.solution import Fate, Solution, Variation

_PROOF_SHARE = 0.6
_SURELY_DEAD = -0.5  # vitality
_USUAL_EMPTY = 20  # With more empty points than this, a proof is quick or out of reach.


class Findings(NamedTuple):
    answer: Solution | None  # for a group whose fate depends on the move, or for a named one that is proved
    settled: list[Solution]  # for groups that need no move
    refuted: list[int]  # first moves that fail, for a group that was too hard to read


@dataclass(frozen=True)
class GroupReader:
    problem: Problem
    first: Opinion  # the network's, with the mover to play
    second: Opinion  # and with the other player
    table_size: int
    threads: int
    with_variations: bool

    def read_likely_targets(self, allowance: Allowance) -> Findings:
        """Read the large groups in turn, until one's fate depends on the move or one is too hard."""
        mover = self.problem.mover
        proofs = allowance.part(_PROOF_SHARE)
        settled: list[Solution] = []
        for target in self.problem.likely_targets():
            narrow = self._enclosure(target, is_wide=False)
            if not narrow:
                continue
            prover = self._prover(narrow)
            if len(narrow.points & self.problem.survey.empty) > _USUAL_EMPTY:
                proofs = proofs.part(0.3)
            try:
                read_fate(prover, prover.start(mover), self.first.moves, proofs.part(0.85))
                solution = self._prove(prover, allowance.part(0.9))
            except Unproved:
                return Findings(None, settled, hopeless_moves(prover, prover.start(mover), self.first.moves, proofs))
            if not solution.is_settled or (self.problem.target and solution.proven):
                return Findings(solution, settled, [])
            settled.append(solution)
        return Findings(None, settled, [])

    def read_target(self, target: set[int], allowance: Allowance) -> Solution | None:
        narrow = self._enclosure(target, is_wide=False)
        try:
            return self._prove(self._prover(narrow), allowance) if narrow else None
        except Unproved:
            return None

    def _prove(self, narrow: Prover, allowance: Allowance) -> Solution:
        """Solve a narrow enclosure, then the wide one, and then that lengthened. Raise Unproved if not even the first.

        Each helps the attacker less than the last. So life needs no lengthening, and any other fate is proved by that.
        """
        survey = self.problem.survey
        wide = self._enclosure(set(narrow.enclosure.target), is_wide=True)
        solution = self._solve(narrow, None, allowance, 0.3 if wide and wide != narrow.enclosure else 1)
        if not wide:
            return solution.as_opinion()
        longer = survey.lengthened(wide)
        if self._is_disputed(solution) and longer.fits and survey.supports(longer, Fate.SEKI):
            wide = longer  # The border is the likely cause, so no time goes on the step between.
        try:
            if wide != narrow.enclosure:
                prover = self._prover(wide)
                solution = self._solve(prover, solution, allowance)
            if not survey.supports(wide, solution.best.fate) or not longer.fits:
                return solution.as_opinion()
            if solution.best.fate != Fate.ALIVE and longer != wide:
                prover = self._prover(longer)
                solution = self._solve(prover, solution, allowance)
                wide = longer
        except Unproved:
            return self._unfinished(prover, solution)
        if not survey.supports(wide, solution.best.fate):
            return solution.as_opinion()
        is_proved = solution.otherwise.proven and survey.supports(wide, solution.otherwise.fate)
        if is_proved and solution.otherwise.fate != Fate.ALIVE and longer != wide:
            is_proved = self._holds(longer, solution.otherwise, allowance)
        return replace(solution, otherwise=replace(solution.otherwise, proven=is_proved))

    def _is_disputed(self, solution: Solution) -> bool:
        """Return whether a kill was read that the network does not expect."""
        target = {*map(self.problem.game.point, solution.target)}
        is_kill = solution.best.fate == Fate.DEAD and solution.defender != self.problem.mover
        return is_kill and self.problem.vitality(target, self.first.ownership) > _SURELY_DEAD

    def _unfinished(self, prover: Prover, draft: Solution) -> Solution:
        """Return a smaller enclosure's solution as an opinion, unless this one has shown that its attack fails."""
        problem = self.problem
        is_attack = draft.defender != problem.mover and draft.status in ("dead", "ko")
        with suppress(Unproved):
            if is_attack and prover.reaches(prover.start(problem.mover), Fate.SEKI, Allowance(0)):
                best = Variation(problem.mover, (), Fate.ALIVE, False)  # There was no time to rule out a seki.
                otherwise = replace(best, first=draft.defender)
                return replace(problem.solution({*prover.enclosure.target}, best, [PASS], otherwise), is_settled=True)
        return draft.as_opinion()

    def _solve(self, prover: Prover, draft: Solution | None, allowance: Allowance, share: float = 1) -> Solution:
        """`draft` is the solution in a smaller enclosure. `share` of the allowance may go on more than the fate."""
        problem = self.problem
        known = map(problem.game.point, draft.moves if draft and not draft.is_settled else ())
        order = list(dict.fromkeys([*known, *self.first.moves]))
        may_live = bool(draft and self._is_disputed(draft))
        fate = read_fate(prover, prover.start(problem.mover), order, allowance.part(0.85), may_live)
        return proved_solution(problem, prover, fate, order, self.second, allowance.part(share), self.with_variations)

    def _holds(self, enclosure: Enclosure, variation: Variation, allowance: Allowance) -> bool:
        """Return whether a variation's fate is proved in another enclosure too."""
        prover = self._prover(enclosure)
        order = [*map(self.problem.game.point, variation.line[:1])]
        try:
            return read_fate(prover, prover.start(variation.first), order, allowance) == variation.fate
        except Unproved:
            return False

    def _enclosure(self, target: set[int], is_wide: bool) -> Enclosure | None:
        return self.problem.enclosure(target, (self.first.ownership, self.second.ownership), is_wide)

    def _prover(self, enclosure: Enclosure) -> Prover:
        return Prover(self.problem.game.position().board, enclosure, self.table_size, self.threads)
