"""A problem: a position, who moves, where, and which stones may be at stake."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from goengine.board.game import Game
from goengine.board.points import Colour, to_vertex
from goengine.board.scoring import around
from goengine.errors import GoError, IllegalMove, check_type
from goengine.solver.enclosures import Survey
from goengine.solver.prover import Enclosure
from goengine.solver.rectangle import Rectangle, vertices_of
from goengine.solver.solution import Fate, Solution, Variation

_MOST_EMPTY = 28  # A proof on more empty points than this is not worth trying.
_FEWEST_STONES = 3  # of a group that is taken to be the target before the network has been asked
_MOST_TARGETS = 3
_USUAL_STAKE = 8  # stones
_SAFE_WEIGHT = 0.4  # Stones that look safe are sometimes the ones at stake.
_NEIGHBOURHOOD = 3  # lines around a target's group
_SURE = 0.5  # ownership
_SECURE = 0.8
_CROWDED = 0.4  # With this share of the board covered, few safe stones face an open space.

Ownership = Mapping[int, float]  # Black's, by point


class Opinion(NamedTuple):
    """What the network's search makes of a problem. Moves are points."""

    moves: list[int]  # those that were searched, best first
    line: list[int]
    ownership: Ownership  # after the best move
    retaker: Colour | None  # who then needs ko threats


@dataclass(frozen=True)
class Problem:
    game: Game
    mover: Colour
    region: Rectangle
    survey: Survey
    target: set[int] | None  # if the user named one

    @classmethod
    def posed(cls, game: Game, mover: Colour, target: str | None, region: str | None) -> "Problem":
        """Work out the region if there is none. Raise GoError if the parts do not fit together."""
        check_type("target", target, str | None, 'a vertex such as "D4"')
        check_type("region", region, str | None, 'two corners such as "A1:H7"')
        survey = Survey(game.position().board)
        stones = set.union(*survey.stones.values())
        rectangle = None if region is None else Rectangle.parse(region, game)
        if target is None:
            if not (stones & rectangle.points if rectangle else stones):
                raise GoError(f"there are no stones {'in the region' if rectangle else 'on the board'}")
            return cls(game, mover, rectangle or Rectangle.around(stones).widened(game, 1, 2), survey, None)
        if game.point(target) not in stones:
            raise GoError(f"there is no stone at {target.upper()}")
        if rectangle and game.point(target) not in rectangle.points:
            raise GoError(f"the target {target.upper()} is outside the region {':'.join(rectangle.corners)}")
        chain = survey.chain_at(game.point(target))
        if not rectangle:
            enclosure = survey.enclose(chain, survey.empty)
            group = next((group for group in survey.weak_groups() if group >= chain), chain)
            rectangle = Rectangle.around(group).widened(game, _NEIGHBOURHOOD, 1)
            if enclosure and len(enclosure.points & survey.empty) <= _MOST_EMPTY:
                rectangle = Rectangle.around(enclosure.points).widened(game, 1, 1)
        return cls(game, mover, rectangle, survey, chain)

    def after(self, moves: Sequence[str]) -> list[Game]:
        """Return the game after each of some moves, which the players make in turn. Raise GoError for a bad one."""
        check_type("tried", moves, list | tuple, "a list of vertices")
        games = [self.game]
        for turn, vertex in enumerate(moves):
            games.append(games[-1].copy())
            games[-1].play(self.mover.opponent if turn % 2 else self.mover, vertex)
        return games[1:]

    def illegal(self, mover: Colour) -> set[int]:
        """Return the region's points where a player may not move first. A board without the history cannot tell."""
        return {point for point in self.region.points if not self.game.is_legal(mover, to_vertex(point))}

    @property
    def weights(self) -> dict[int, float]:
        """What owning each stone's point is worth to the network's search."""
        if self.target:
            return dict.fromkeys(self.target, 1 / len(self.target))
        stones = self.region.points - self.survey.empty
        return {point: (_SAFE_WEIGHT if point in self.survey.safe else 1) / _USUAL_STAKE for point in stones}

    def likely_targets(self) -> list[set[int]]:
        """Return the groups that the problem may be about, largest first."""
        if self.target:
            return [self.target]
        groups = self._weak_groups()[:_MOST_TARGETS]
        return [group for group in groups if len(group) >= max(_FEWEST_STONES, len(groups[0]) / 2)]

    def _weak_groups(self) -> list[set[int]]:
        groups = (group for group in self.survey.weak_groups() if group & self.region.points)
        return sorted(groups, key=len, reverse=True)

    def stake(self, first: Opinion, second: Opinion) -> set[int]:
        """Return the stones whose fate depends most on who moves first, by the network's opinions of both."""
        if self.target:
            return self.target
        chains = [chain for chain in self.survey.chains if chain & self.region.points]

        def swing(stones: Iterable[int]) -> float:
            return self.mover.sign * sum(first.ownership[point] - second.ownership[point] for point in stones)

        chain = max(chains, key=swing)
        if swing(chain) < _SURE * len(chain):
            return next(iter(self._weak_groups()), chain)
        group = next((group for group in self.survey.weak_groups() if group >= chain), chain)
        return set.union(*(each for each in chains if each <= group and swing(each) >= _SURE * len(each)))

    def enclosure(self, target: set[int], owners: Sequence[Ownership], is_wide: bool) -> Enclosure | None:
        """Return the enclosure in which a target's fate might be proved. `owners` are what searches expect."""
        surveys = (self.survey, self._survey_by(owners, target))
        for survey in reversed(surveys) if self.game.cover > _CROWDED else surveys:
            enclosure = survey.enclose(target, self.region.points, is_wide)
            if enclosure and len(enclosure.points & survey.empty) <= _MOST_EMPTY:
                return enclosure
        return None

    def is_closed(self, vertices: Iterable[str]) -> bool:
        """Return whether there are stones all around some vertices."""
        points = {*map(self.game.point, vertices)}
        return around(points) & self.survey.empty <= points

    def _survey_by(self, owners: Sequence[Ownership], target: set[int]) -> Survey:
        """Return the survey of a crowded board, where groups are safe without facing an open space.

        A network also owns stones that live only in seki with the target. Those lack the room for two eyes.
        """
        group = target.union(*(group for group in self.survey.weak_groups() if group & target))
        if self.game.cover > _CROWDED:  # Living stones may then share a liberty with the target.
            group = target
        shared = around(group) & self.survey.empty
        chains = [chain for chain in self.survey.chains if not chain & group]
        dead = set().union(*(chain for chain in chains if all(self.vitality(chain, each) < 0 for each in owners)))
        secure = [
            chain
            for chain in chains
            if around(chain) & self.survey.empty - shared
            and all(self.vitality(chain, ownership) > _SECURE for ownership in owners)
            and self.survey.has_room_to_live(chain, self.survey.empty - shared | dead)
        ]
        return Survey(self.game.position().board, set().union(*secure))

    def vitality(self, stones: set[int], ownership: Ownership) -> float:
        """Return from -1 for stones that are surely captured to 1 for those that surely live."""
        return self.survey.colour_of(stones).sign * sum(ownership[point] for point in stones) / len(stones)

    def believed(self, first: Colour, target: set[int], opinion: Opinion) -> Variation:
        """Return what the network's search makes of a target."""
        line = self.playable(first, opinion.line)
        vitality = max(self.vitality(chain, opinion.ownership) for chain in self.survey.chains if chain & target)
        fate = Fate.ALIVE if vitality > _SURE else Fate.DEAD if vitality < -_SURE else None
        if opinion.retaker:
            fate = Fate.KO_FOR_ATTACKER if opinion.retaker == self.survey.colour_of(target) else Fate.KO_FOR_DEFENDER
        return Variation(first, line, fate, False)

    def solution(self, target: set[int], best: Variation, moves: Sequence[int], otherwise: Variation) -> Solution:
        largest = max((chain & target for chain in self.survey.chains), key=len)
        stones = (*vertices_of(largest), *vertices_of(target - largest))
        defender = self.survey.colour_of(target)
        return Solution(defender, stones, self.region.corners, best, tuple(map(to_vertex, moves)), otherwise)

    def playable(self, first: Colour, line: Iterable[int]) -> tuple[str, ...]:
        """Return the vertices of a line, as far as it is legal on the whole board."""
        game = self.game.copy()
        game.rules = "chinese"
        vertices: list[str] = []
        for turn, point in enumerate(line):
            try:
                game.play(first.opponent if turn % 2 else first, to_vertex(point))
            except IllegalMove:
                break
            vertices.append(to_vertex(point))
        return tuple(vertices)
