"""The proof search as Python sees it: a group's fate, found by asking the kernel questions of yes or no."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from goengine.board.board import Board
from goengine.board.points import PASS, Colour
from goengine.jit.kernel import Array, Record
from goengine.solver.allowance import Allowance
from goengine.solver.graph import ATTACKER, DEFENDER, MAX_POINTS, PASS_BIT, bits_of, new_graph, nodes_of
from goengine.solver.proof import FRAME, MAX_DEPTH, VISITOR_SLOTS, VISITORS, prove
from goengine.solver.solution import KO_THREATS, Fate
from goengine.solver.state import STATE, try_move
from goengine.solver.table import new_table

_SLICE = 20_000  # nodes between looks at the clock
_FEW_THREATS = (1, 2)  # by which kos are told apart

# The game that the defender must win to reach at least a fate: its forcer, and the defender's ko threats, which are
# negative if they are the attacker's.
GAMES = {
    Fate.KO_FOR_ATTACKER: (ATTACKER, KO_THREATS),
    Fate.KO_FOR_DEFENDER: (ATTACKER, 0),
    Fate.SEKI: (ATTACKER, -KO_THREATS),
    Fate.ALIVE: (DEFENDER, -KO_THREATS),
}


@dataclass(frozen=True)
class Enclosure:
    """What a proof is about. The sets hold points."""

    defender: Colour
    target: frozenset[int]
    points: frozenset[int]  # where stones may be played and captured
    wall: frozenset[int]  # the points around those that count as living stones of the attacker's
    friends: frozenset[int]  # and of the defender's

    @property
    def fits(self) -> bool:
        return len(nodes_of(self.points, self.target)) <= MAX_POINTS


class Situation(NamedTuple):
    """A position in an enclosure, in its graph's bits."""

    own: int
    enemy: int
    target: int
    ko: int
    mover: int  # ATTACKER or DEFENDER


class Unproved(Exception):
    """The allowance ran out first."""


class Prover:
    """It remembers what it has proved, so a question costs little after a related one."""

    def __init__(self, board: Board, enclosure: Enclosure, size: int, threads: int = 1) -> None:
        """The table takes at most `size` bytes."""
        assert enclosure.fits
        self.enclosure = enclosure
        self._board = board
        self._nodes = nodes_of(enclosure.points, enclosure.target)
        self._graph = new_graph(self._nodes, (enclosure.wall, enclosure.friends))
        self._table = new_table(size)
        self._visitors = np.zeros(VISITOR_SLOTS, VISITORS)
        self._stacks = [np.zeros(MAX_DEPTH, FRAME) for _ in range(threads)]

    def start(self, mover: Colour) -> Situation:
        """Return the board's situation with a player to move."""
        board = self._board
        own = bits_of(self._nodes, {point for point in self.enclosure.points if board.colour[point] == mover})
        enemy = bits_of(
            self._nodes, {point for point in self.enclosure.points if board.colour[point] == mover.opponent}
        )
        target = bits_of(self._nodes, self.enclosure.target)
        ko = bits_of(self._nodes, [board.ko] if board.ko_colour == mover else [])
        return Situation(own, enemy, target, ko, DEFENDER if mover == self.enclosure.defender else ATTACKER)

    def moves(self, situation: Situation) -> dict[int, Situation]:
        """Return the situation after each legal move, by its point, and after PASS."""
        states = np.zeros(2, STATE)
        states[0] = (*situation, ATTACKER, 0, 0, 0)
        bits = {min(node): 1 << index for index, node in enumerate(self._nodes)} | {PASS: PASS_BIT}
        return {
            point: Situation(*states[1].item()[: len(situation)])
            for point, bit in bits.items()
            if not bit & (situation.own | situation.enemy) and try_move(self._graph, states[0], bit, states[1])
        }

    def reaches(self, situation: Situation, fate: Fate, allowance: Allowance) -> bool:
        """Return whether the defender gets a fate or a better one. This and the next four raise Unproved."""
        if fate == Fate.DEAD:
            return True
        if fate == Fate.ALIVE and not self.reaches(situation, Fate.SEKI, allowance):
            return False
        return self._defender_wins(situation, *GAMES[fate], allowance)

    def achieves(self, situation: Situation, side: int, fate: Fate, allowance: Allowance) -> bool:
        """Return whether ATTACKER or DEFENDER gets a fate or one that it likes better."""
        if side == DEFENDER:
            return self.reaches(situation, fate, allowance)
        return fate == Fate.ALIVE or not self.reaches(situation, Fate(fate + 1), allowance)

    def fate(self, situation: Situation, allowance: Allowance) -> Fate:
        """Return the fate after best play. The clean result that the mover wants is tried first, as the likeliest."""
        if situation.mover == ATTACKER and not self.reaches(situation, Fate.KO_FOR_ATTACKER, allowance):
            return Fate.DEAD
        if self.reaches(situation, Fate.SEKI, allowance):
            return self.life_or_seki(situation, allowance)
        if not self.reaches(situation, Fate.KO_FOR_ATTACKER, allowance):
            return Fate.DEAD
        is_defenders = self.reaches(situation, Fate.KO_FOR_DEFENDER, allowance)
        return Fate.KO_FOR_DEFENDER if is_defenders else Fate.KO_FOR_ATTACKER

    def life_or_seki(self, situation: Situation, allowance: Allowance) -> Fate:
        """Return the fate of a group that is known to reach a seki at least."""
        return Fate.ALIVE if self.reaches(situation, Fate.ALIVE, allowance) else Fate.SEKI

    def ko_strength(self, situation: Situation, fate: Fate, allowance: Allowance) -> int:
        """Return a number that is higher the fewer ko threats the defender needs, or the more the attacker does."""
        sign = 1 if fate == Fate.KO_FOR_ATTACKER else -1
        games = [(ATTACKER, sign * threats) for threats in _FEW_THREATS]
        return sum(self._defender_wins(situation, *game, allowance) for game in games)

    def work(self, situation: Situation, fate: Fate, allowance: Allowance) -> int:
        """Return how many nodes it took to learn whether the defender reaches a fate, which is not DEAD."""
        return int(self._solve(situation, *GAMES[fate], allowance)["work"])

    def _defender_wins(self, situation: Situation, forcer: int, threats: int, allowance: Allowance) -> bool:
        return bool(self._solve(situation, forcer, threats, allowance)["proof"] == 0) == (situation.mover == DEFENDER)

    def _solve(self, situation: Situation, forcer: int, threats: int, allowance: Allowance) -> Record:
        own = threats if situation.mover == DEFENDER else -threats
        state = (*situation, forcer, max(own, 0), max(-own, 0), 0)
        for stack in self._stacks:
            stack[0]["state"] = state
        is_over = Event()

        def search(stack: Array, allowance: Allowance) -> bool:
            numbers = stack[0]["numbers"]
            while not is_over.is_set():
                budget = int(min(_SLICE, allowance.nodes_left()))
                allowance.spend(prove(self._graph, self._table, self._visitors, stack, budget))
                if numbers["proof"] == 0 or numbers["disproof"] == 0:
                    is_over.set()
                    return True
                if not allowance.nodes_left():
                    break
            return False

        # Most questions are not worth starting a thread.
        threads = len(self._stacks)
        solved = [search(self._stacks[0], allowance.part(nodes=_SLICE) if threads > 1 else allowance)]
        if not any(solved) and allowance.nodes_left():
            with ThreadPoolExecutor(threads) as pool:
                try:
                    solved = list(pool.map(search, self._stacks, [allowance] * threads))
                finally:
                    is_over.set()
        if not any(solved):
            raise Unproved
        return self._stacks[solved.index(True)][0]["numbers"]
