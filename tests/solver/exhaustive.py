"""The slow, obvious twin of the proof search: list every state, then work back from those where the goal is reached.

It has no table of results, no zones, no order of moves and no rule for a dead shape. A board is a dict from
(column, row) to ".", "X" or "O", in which X attacks and O defends. In a region's marks, the target is "o".
"""

import random
import sys
from collections import Counter, defaultdict
from functools import cache

from goengine.board.game import Game
from goengine.board.points import Colour, point_at
from goengine.solver.allowance import Allowance
from goengine.solver.graph import ATTACKER, DEFENDER, bits_of, nodes_of
from goengine.solver.prover import GAMES, Enclosure, Prover, Situation
from goengine.solver.solution import Fate
from tests import slow

MARKS = {ATTACKER: "X", DEFENDER: "O"}
SIDE = 7


class Region:
    """Some points of a board. Every other point has a stone that cannot be captured."""

    def __init__(self, board, points, target):
        self.points = sorted(points, key=lambda point: point_at(*point))
        self.outside = {point: mark for point, mark in board.items() if point not in points}
        self.target = target
        self.start = "".join("o" if point in target else board[point] for point in self.points)
        self.board = board
        self.near = [slow.around(board, [point]) for point in self.points]
        self.index = {point: index for index, point in enumerate(self.points)}
        self.played = cache(self._played)
        self.is_pass_alive = cache(self._is_pass_alive)

    def breathless(self, marks, start):
        """Return the chain at an index if it has no liberty and touches no outside friend, or else nothing."""
        chain = [start]
        marks = "".join(marks).upper()
        for stone in chain:
            for point in self.near[stone]:
                mark = self.outside.get(point) or marks[self.index[point]]
                if mark == "." or (mark == marks[start] and point in self.outside):
                    return []
                if mark == marks[start] and self.index[point] not in chain:
                    chain.append(self.index[point])
        return chain

    def _played(self, marks, at, side):
        """Return the marks after a move, or None if it is not allowed."""
        if marks[at] != ".":
            return None
        after = [*marks[:at], MARKS[side], *marks[at + 1 :]]
        for near in (self.index[point] for point in self.near[at] if point in self.index):
            if after[near].upper() == MARKS[1 - side]:
                for stone in self.breathless(after, near):
                    after[stone] = "."
        return None if self.breathless(after, at) else "".join(after)

    def _is_pass_alive(self, marks):
        """Return whether the attacker cannot capture the target with any number of moves in a row."""
        found = [marks]
        seen = {marks}
        for each in found:
            if "o" not in each:
                return False
            new = {self.played(each, at, ATTACKER) for at in range(len(marks))} - seen - {None}
            seen |= new
            found += new
        return True

    def successors(self, state, forcer):
        marks, ko, mover, own_threats, enemy_threats, is_ending = state
        yield marks, None, 1 - mover, enemy_threats, 0 if is_ending else own_threats, mover == forcer
        for at in range(len(marks)):
            after = self.played(marks, at, mover)
            if after and (at != ko or own_threats):
                taken = [index for index, mark in enumerate(after) if mark == "." and marks[index] != "."]
                is_ko = len(taken) == 1 and (self.played(after, taken[0], 1 - mover) or "").upper() == marks.upper()
                yield after, taken[0] if is_ko else None, 1 - mover, enemy_threats, own_threats - (at == ko), False

    def defender_wins(self, fate):
        """Return whether the defender wins a fate's game, for every state that either first mover can lead to."""
        forcer, spare = GAMES[fate]
        threats = {ATTACKER: max(-spare, 0), DEFENDER: max(spare, 0)}
        states = [(self.start, None, side, threats[side], threats[1 - side], False) for side in MARKS]
        parents = defaultdict(list, {state: [] for state in states})
        needed = {}
        won = []
        for state in states:
            is_captured = "o" not in state[0]
            if is_captured if forcer == ATTACKER else self.is_pass_alive(state[0]):
                won.append(state)
            elif not is_captured:
                children = set(self.successors(state, forcer))
                needed[state] = 1 if state[2] == forcer else len(children)
                for child in children:
                    if child not in parents:
                        states.append(child)
                    parents[child].append(state)
        for state in won:
            for parent in parents[state]:
                needed[parent] -= 1
                if needed[parent] == 0:
                    won.append(parent)
        forced = set(won)
        return {
            state[:3]: (state in forced) == (forcer == DEFENDER)
            for state in states
            if state[3:] == (threats[state[2]], threats[1 - state[2]], False)
        }

    def fates(self):
        """Return the fate of each position, by its marks, its ko and its mover."""
        wins = {fate: self.defender_wins(fate) for fate in GAMES}
        return {
            position: next((Fate(fate - 1) for fate in GAMES if not wins[fate][position]), Fate.ALIVE)
            for position in wins[Fate.ALIVE]
            if "o" in position[0] and all(position in each for each in wins.values())
        }

    def situation(self, marks, ko, mover):
        """Return a position as the prover takes it."""
        points = [point_at(*point) for point in self.points]
        nodes = nodes_of(points, [point_at(*point) for point in self.target])

        def bits(wanted):
            return bits_of(nodes, [point for point, mark in zip(points, marks, strict=True) if mark in wanted])

        own, enemy = (bits("Oo" if side == DEFENDER else "X") for side in (mover, 1 - mover))
        return Situation(own, enemy, bits("o"), bits_of(nodes, [] if ko is None else [points[ko]]), mover)

    def prover(self, size=1 << 20, threads=1):
        board = Game(SIDE).position().board
        for point, mark in self.board.items():
            board.colour[point_at(*point)] = ".XO".index(mark)
        outside = ([point for point in self.outside if self.outside[point] == mark] for mark in "XO")
        sets = (frozenset(point_at(*point) for point in each) for each in (self.target, self.points, *outside))
        return Prover(board, Enclosure(Colour.WHITE, *sets), size, threads)


def random_region(seed, size):
    """Return a group with a random eye space and a flawed wall, in which `size` points are not the target's."""
    rng = random.Random(seed)
    while True:
        board = {(x, y): "X" for x in range(SIDE) for y in range(SIDE)}
        space = {(rng.choice([0, 0, 0, 2]), 0)}
        for _ in range(rng.randint(2, size - 1)):
            space.add(min(rng.choices(sorted(slow.around(board, space) - space), k=2), key=sum))
        wall = {(x + i, y + j) for x, y in space for i in (-1, 0, 1) for j in (-1, 0, 1)} & board.keys() - space
        outside = sorted(slow.around(board, wall) - wall - space)
        liberties = rng.sample(outside, min(rng.randint(0, 2), len(outside)))
        board |= {point: rng.choice("....XXO") for point in sorted(space)}
        board |= {point: rng.choice("OOOOOOOOOOOO..X") for point in sorted(wall)}
        board |= {point: rng.choice("......O") for point in liberties}
        points = {*space, *wall, *(point for point in liberties if board[point] == "." or rng.random() < 0.5)}
        points -= {point for point in wall if board[point] == "X" and rng.random() < 0.5}
        defenders = {point for point in points if board[point] == "O"}
        if not defenders & wall:
            continue
        chain = slow.chain(board, rng.choice(sorted(defenders & wall))) & points
        region = Region(board, points, defenders & wall if rng.random() < 0.3 else chain)
        is_legal = not any(mark != "." and region.breathless(region.start, at) for at, mark in enumerate(region.start))
        if is_legal and len(points - chain) == size and (region.target == chain or len(points) <= size + 1):
            return region


def differences(region, seed, most, **settings):
    """Compare up to `most` positions of each fate. Return their true fates, and those that the prover gets wrong."""
    fates = region.fates()
    shuffled = random.Random(seed).sample(sorted(fates, key=str), len(fates))
    positions = [each for fate in Fate for each in [one for one in shuffled if fates[one] == fate][:most]]
    prover = region.prover(**settings)
    wrong = [each for each in positions if prover.fate(region.situation(*each), Allowance(nodes=10**6)) != fates[each]]
    return [fates[position] for position in positions], wrong


if __name__ == "__main__":  # python -m tests.solver.exhaustive REGIONS
    compared = Counter()
    for seed in range(int(sys.argv[1])):
        true_fates, mistakes = differences(random_region(seed, 5 + seed % 3), seed, 20)
        compared.update([fate.name for fate in true_fates] + ["wrong"] * len(mistakes))
    print(compared)
