"""Which stones are dead and which are in seki, by reading: the proof search corrects what rollouts have guessed.

Only groups without two eyes are read, together with all the others of that kind that they touch.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from goengine.board.game import Game
from goengine.board.points import EMPTY, PASS, Colour, reading_order, to_vertex
from goengine.board.scoring import around, connected
from goengine.engine.dead_stones import is_false_eye
from goengine.solver.allowance import Allowance
from goengine.solver.prover import Enclosure, Prover, Unproved
from goengine.solver.solution import Fate

_NODES = 400_000  # for a whole board
_NODES_PER_GROUP = 100_000
_TABLE_SIZE = 1 << 21
_NODES_PER_DEAD_GROUP = 10_000
_MOST_EMPTY = 22
_LEAST_LIVING_EYE = 4
_LIVING_EYE = 7  # One eye of so many points counts as two.


class Verdicts(NamedTuple):
    """The sets hold vertices."""

    dead: set[str]
    seki: set[str]


class _Group(NamedTuple):
    """Living stones without two eyes. The sets hold points."""

    colour: Colour
    stones: frozenset[int]
    eyes: frozenset[int]  # with any dead stones in them
    fight: frozenset[int]  # all that is joined to it through neutral points and other such groups

    def touches(self, other: "_Group") -> bool:
        return self.colour != other.colour and self.fight == other.fight


def read_verdicts(game: Game, dead: Collection[str], until: float) -> Verdicts:
    """Correct a guess at the `dead` stones. What cannot be read by `until`, on time.monotonic(), is left as it was."""
    reader = _Reader(game, {*map(game.point, dead)}, Allowance(_NODES, until))
    reader.revive()
    while reader.kill_one():
        pass
    seki = reader.find_sekis()
    return Verdicts({*map(to_vertex, reader.dead)}, {*map(to_vertex, seki)})


def compile_reading() -> None:
    game = Game(2)
    game.set_up(black=["A1"], white=["B2"])
    read_verdicts(game, (), math.inf)


class _Reader:
    def __init__(self, game: Game, dead: set[int], allowance: Allowance) -> None:
        self.dead = dead
        self._killed: set[int] = set()
        self._game = game
        self._allowance = allowance
        self._points = {*reading_order(game.width, game.height)}
        self._stones = {colour: {*map(game.point, game.stones(colour))} for colour in Colour}
        self._empty = self._points.difference(*self._stones.values())
        self._fates: dict[tuple[_Group, Colour, frozenset[int]], Fate | None] = {}

    def revive(self) -> None:
        """Bring back the stones that cannot be captured, even if the other side moves first."""
        for colour in Colour:
            dead = self.dead & self._stones[colour]
            liberties = around(dead) & self._empty
            enemies = connected(self._stones[colour.opponent])
            inside = {point for chain in enemies if around(chain) & self._empty <= liberties for point in chain}
            for area in connected(dead | liberties | inside):
                cluster = area - inside
                if not self._allowance.nodes_left() or len(cluster & self._empty) > _MOST_EMPTY:
                    continue
                groups = [group for group in self._groups(self.dead - cluster, cluster) if group.stones <= cluster]
                # Where they stand open to a large space, all but their liberties counts as the other side's.
                walled_in = _Group(colour, frozenset(cluster & dead), frozenset(), frozenset(area))
                for group in groups or [walled_in]:
                    with suppress(Unproved):
                        prover = self._prover(group)
                        allowance = self._allowance.part(nodes=_NODES_PER_DEAD_GROUP)
                        if prover.reaches(prover.start(colour.opponent), Fate.SEKI, allowance):
                            self.dead -= group.stones
                            self.dead |= self._prisoners(group)

    def _prisoners(self, group: _Group) -> set[int]:
        """Return the enemy stones that a group with two eyes has to itself."""
        pockets = connected(self._points - self._stones[group.colour])
        inside = {point for pocket in pockets if pocket <= group.fight for point in pocket} - self._empty
        return inside if inside and self._fate(group, group.colour.opponent) == Fate.ALIVE else set()

    def kill_one(self) -> bool:
        """Take off the largest group that dies even if it moves first, and return whether there was one.

        Stones stay if those that could capture them would not live by it, as in a seki. No stone is taken off twice,
        or two groups that each die by capturing the other would take turns for ever.
        """
        groups = sorted(self._groups(self.dead), key=lambda group: (-len(group.stones), min(group.stones)))
        dying = [group for group in groups if self._fate(group) == Fate.DEAD]
        for group in (group for group in dying if not group.stones & self._killed):
            doomed = {point for each in dying if each.colour == group.colour for point in each.stones}
            pockets = connected(self._points - doomed)
            inside = {p for pocket in pockets if pocket <= group.fight - self._stones[group.colour] for p in pocket}
            if all(each.stones <= inside or self._fate(each) == Fate.ALIVE for each in groups if each.touches(group)):
                self.dead = self.dead - group.eyes | group.stones
                self._killed |= group.stones
                return True
        return False

    def find_sekis(self) -> set[int]:
        """Return the stones that live without two eyes, and revive those that a group would die by capturing."""
        groups = list(self._groups(self.dead))
        seki: set[int] = set()
        for group in groups:
            if self._fate(group) != Fate.SEKI:
                continue
            seki |= group.stones
            seki.update(*(each.stones for each in groups if each.touches(group) and self._fate(each) == Fate.DEAD))
            inside = group.eyes & self.dead
            if inside and self._fate(group, group.colour.opponent, inside) == Fate.DEAD:
                self.dead -= inside
                seki |= inside
        return seki

    def _groups(self, dead: set[int], doubted: Collection[int] = ()) -> Iterator[_Group]:
        """Yield the groups that are `doubted` or have no two eyes, where the fight is small enough to read."""
        living = {colour: self._stones[colour] - dead for colour in Colour}
        spaces = [(space, around(space)) for space in connected(self._points.difference(*living.values()))]
        unsettled = set(self._points)
        found = []
        for colour in Colour:
            enemy = living[colour.opponent]
            own = {point for space, border in spaces if not border & enemy for point in space}
            for group in connected(living[colour] | own):
                eyes = [eye for eye in connected(group & own) if not is_false_eye(eye, enemy, self._points)]
                alone = _Group(colour, frozenset(group - own), frozenset(group & own), frozenset(group))
                if not alone.stones or (alone.stones.isdisjoint(doubted) and self._is_secure(alone, eyes)):
                    unsettled -= group
                else:
                    found.append(alone)
        for fight in connected(unsettled):
            if len(fight & self._empty) <= _MOST_EMPTY:
                yield from (group._replace(fight=frozenset(fight)) for group in found if group.stones <= fight)

    def _is_secure(self, alone: _Group, eyes: list[set[int]]) -> bool:
        """Return whether a group has two eyes, or room to make them with no help from outside."""
        size = sum(map(len, eyes))
        if len(eyes) >= 2 or size >= _LIVING_EYE:
            return True
        return size >= _LEAST_LIVING_EYE and self._fate(alone, alone.colour.opponent) == Fate.ALIVE

    def _fate(self, group: _Group, mover: Colour | None = None, without: frozenset[int] = frozenset()) -> Fate | None:
        """Return a group's fate, by default if it moves first, on the board `without` some stones. None if unproved."""
        mover = mover or group.colour
        if (group, mover, without) not in self._fates:
            try:
                prover = self._prover(group, without)
                fate = prover.fate(prover.start(mover), self._allowance.part(nodes=_NODES_PER_GROUP))
            except Unproved:
                fate = None
            self._fates[group, mover, without] = fate
        return self._fates[group, mover, without]

    def _prover(self, group: _Group, without: Collection[int] = ()) -> Prover:
        """Raise Unproved if the fight has too many points."""
        board = self._game.position().board
        board.colour[list(without)] = EMPTY
        board.ko = PASS  # The answer must not depend on the last move.
        border = around(group.fight) & self._points - group.fight
        friends = frozenset(border & self._stones[group.colour])
        enclosure = Enclosure(group.colour, group.stones, group.fight, frozenset(border - friends), friends)
        if not enclosure.fits:
            raise Unproved
        return Prover(board, enclosure, _TABLE_SIZE)
