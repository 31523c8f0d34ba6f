"""Finding the groups that may be at stake, and the points on which each one's fate is decided."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from goengine.board.board import Board
from goengine.board.points import EMPTY, STRIDE, Colour, reading_order
from goengine.board.scoring import around, connected
from goengine.solver.graph import MAX_POINTS
from goengine.solver.prover import Enclosure
from goengine.solver.rectangle import Rectangle
from goengine.solver.solution import Fate

_ROOMY = 24  # Stones that are nearest to this many empty points are not at stake.
_POCKET = 3  # So few empty points beside an enclosure are added to it.
_LARGEST_NAKADE = 6
_FAR = 99
_SHORT = 2  # liberties
_FIRM = 4
_RUN = 3  # steps


class Survey:
    """A board's stones, and which of them are taken to be safe."""

    def __init__(self, board: Board, secure: Collection[int] = ()) -> None:
        """`secure` are stones that are known to be safe. So are those that face the open board."""
        points = reading_order(board.width, board.height)
        colours = board.colour.tolist()
        self.empty = {point for point in points if colours[point] == EMPTY}
        self.points = set(points)
        self.stones = {colour: {point for point in points if colours[point] == colour} for colour in Colour}
        self.chains = [chain for colour in Colour for chain in connected(self.stones[colour])]
        self._low = self.points - Rectangle(2, 2, board.width - 3, board.height - 3).points
        self.safe = set(secure)
        steps = {colour: self._steps_from(self.stones[colour]) for colour in Colour}
        for colour in Colour:
            nearer = {p for p in self.empty if steps[colour].get(p, _FAR) < steps[colour.opponent].get(p, _FAR)}
            for sphere in connected(self.stones[colour] | nearer):
                if len(sphere & nearer) >= _ROOMY:
                    self.safe |= sphere - nearer

    def colour_of(self, stones: Collection[int]) -> Colour:
        return Colour.BLACK if min(stones) in self.stones[Colour.BLACK] else Colour.WHITE

    def chain_at(self, point: int) -> set[int]:
        return next(chain for chain in self.chains if point in chain)

    def sphere(self, colour: Colour) -> set[int]:
        """Return the empty points that are nearer to a player's safe stones than to the other's."""
        own, other = (self._steps_from(self.stones[each] & self.safe) for each in (colour, colour.opponent))
        return {point for point in self.empty if own.get(point, _FAR) < other.get(point, _FAR)}

    def has_room_to_live(self, chain: set[int], spaces: set[int]) -> bool:
        """Return whether a chain and its friends reach two parts of `spaces`, or one too large for a nakade."""
        own = self.stones[self.colour_of(chain)]
        room = next(each for each in connected(own | spaces) if each >= chain) - own
        return len(room) > _LARGEST_NAKADE or len([*connected(room)]) > 1

    def weak_groups(self) -> Iterator[set[int]]:
        """Yield the stones that are not safe, in groups of chains that share a liberty or touch at a corner."""
        for colour in Colour:
            weak = self.stones[colour] - self.safe
            links = weak | around(weak) & self.empty
            unseen = set(weak)
            while unseen:
                group = frontier = {min(unseen)}
                while frontier:
                    unseen -= frontier
                    corners = {
                        stone + row + side for stone in frontier for row in (-STRIDE, STRIDE) for side in (-1, 1)
                    }
                    frontier = (around(frontier | around(frontier) & links) | corners) & unseen
                    group |= frontier
                yield group

    def enclose(self, target: set[int], allowed: Collection[int], is_wide: bool = True) -> Enclosure | None:
        """Return the enclosure of some stones, or None if it would be too large or would need more than `allowed`.

        A narrow one is quicker to read, but ends so near that its border may help the attacker.
        """
        defender = self.colour_of(target)
        safe = self.safe - target
        while True:
            points = self._contested(target, safe, allowed, is_wide)
            # A chain of the wall that is short of liberties may be captured.
            touched = (chain for chain in self.chains if chain <= safe and around(chain) & points)
            short = [chain for chain in touched if self._is_short(chain, points)]
            if not short or len(points - target) > MAX_POINTS:
                break
            safe = safe.difference(*short)
        if around(points & self.stones[defender]) & self.empty - points:
            return None
        wall, friends = (self._steps_from(safe & self.stones[colour]) for colour in (defender.opponent, defender))
        border = around(points) & self.points - points
        friendly = {p for p in border if p in self.stones[defender] or friends.get(p, _FAR) < wall.get(p, _FAR)}
        enclosure = Enclosure(defender, *map(frozenset, (target, points, border - friendly, friendly)))
        return enclosure if enclosure.fits else None

    def lengthened(self, enclosure: Enclosure) -> Enclosure:
        """Return an enclosure with one more step along the two lowest lines, where a group may crawl for an eye."""
        extra = around(enclosure.points & self._low) & self._low & enclosure.wall & self.empty
        border = around(extra) & self.points - enclosure.points - extra
        friends = enclosure.friends | border & self.stones[enclosure.defender]
        wall = (enclosure.wall | border) - extra - friends
        return replace(enclosure, points=enclosure.points | extra, wall=wall, friends=friends)

    def supports(self, enclosure: Enclosure, fate: Fate | None) -> bool:
        """Return whether a fate that was read in an enclosure is a proof.

        It is not if it may rest on an outside chain that is short of liberties, or on the defender's reaching an empty
        point that is only taken to be safe.
        """
        short = {point for chain in self.chains if len(around(chain) & self.empty) < _FIRM for point in chain}
        is_wall_weak = bool(enclosure.wall & short)
        are_friends_weak = bool(enclosure.friends & (short | self.empty))
        return not ((is_wall_weak and fate != Fate.ALIVE) or (are_friends_weak and fate != Fate.DEAD))

    def _is_short(self, chain: set[int], points: set[int]) -> bool:
        liberties = around(chain) & self.empty
        outside = len(liberties - points)
        return outside == 0 or len(liberties) <= _SHORT or (outside == 1 and len(liberties) == _SHORT + 1)

    def _contested(self, target: set[int], safe: set[int], allowed: Collection[int], is_wide: bool) -> set[int]:
        """Return the weak stones that a target is joined to, the empty points nearest to them, and a margin."""
        defender = self.colour_of(target)
        weak = set.union(*self.stones.values()) - safe
        outer = self._steps_from(safe)
        inner = self._steps_from(self.stones[defender] - self.safe | target, weak)
        near = {point for point in self.empty if inner.get(point, _FAR) <= outer.get(point, _FAR)}
        core = next(each for each in connected(weak | near | around(weak) & self.empty) if each & target)
        points = core | around(core & near) & self.empty
        if is_wide:
            points |= self._margin(core & near, core & around(core & weak & around(core & self.stones[defender])), safe)
        for pocket in connected(self.empty - points):
            if len(pocket) <= _POCKET and around(pocket) & points and not around(pocket) & safe:
                points |= pocket
        points -= self.empty.difference(allowed)
        while extra := around(points) & weak - points:
            points |= extra
        return points

    def _margin(self, near: set[int], cuts: set[int], safe: set[int]) -> set[int]:
        """Return the points that the defender might run to: some way on from `near`, but one step past any gap."""
        passable = self.points - safe

        def is_gap(point: int) -> bool:
            return any(not {point - step, point + step} & passable for step in (1, STRIDE))

        margin = around(cuts & self.empty) & self.empty
        frontier = near
        for _ in range(_RUN):
            margin |= around(frontier) & self.empty
            frontier = around(point for point in frontier if not is_gap(point)) & self.empty
        return margin

    def _steps_from(self, stones: set[int], through: Collection[int] = ()) -> dict[int, int]:
        """Return the distance to each point that can be reached over empty points and those of `through`."""
        passable = self.empty.union(through)
        steps: dict[int, int] = {}
        frontier = set(stones)
        count = 0
        while frontier:
            steps |= dict.fromkeys(frontier, count)
            frontier = around(frontier) & passable - steps.keys()
            count += 1
        return steps
