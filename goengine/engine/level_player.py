"""Playing at a level: draw a few moves that a person of the rank might play, read them a little, and pick one.

The draw and the pick share one Gumbel variable for each move, so with no reading this is a plain draw from the rank
policy, and reading only ever improves on it (Danihelka and others, 2022).
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from goengine.board.game import Game
from goengine.board.points import STRIDE, SYMMETRIES, Colour, to_vertex
from goengine.board.ranks import rank_name
from goengine.engine.decision import Decision
from goengine.engine.fallback import fallback_decision
from goengine.engine.level import STRONGEST, WEAKEST, Level, Skill
from goengine.engine.level_ending import VISITS, last_move
from goengine.engine.readiness import Stopped
from goengine.jit.kernel import Array
from goengine.network.calibration import EXACT_ENOUGH
from goengine.network.move_features import FeatureReader, MoveFeatures, levels_network
from goengine.network.rank_policy import load_rank_policy
from goengine.search.analysis import Analysis, Avoid, barred_at_root

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

# The chances of each move, by a game, the colour to move, a rank's name and the limits of a search
HumanPolicy = Callable[[Game, Colour, str, dict[str, Any]], Mapping[str, float]]

_MEMORY = 16  # MB
_LEAST_CHANCE = 0.02  # beside the likeliest move's. Rarer moves look random, and are never played.
_TINY_CHANCE = 1e-30  # stands for zero, which has no logarithm
_STONE_POINTS = 14  # what a handicap stone is worth

# The end of the game
_SURE = 0.8  # A point that is owned this surely is territory.
_NEEDED = 0.05  # A move in territory may be needed, if the network gives it this prior.
_LATE = 0.04  # The game is nearly over when only this share of the board is open to play on.

# A lead is hopeless beyond so many points on 19x19: a fixed part, and one that shrinks as the board is settled.
_HOPELESS = 12
_HOPELESS_WHILE_OPEN = 160, 40  # at the weakest level, where large leads are thrown away, and at the strongest
_PATIENCE = 0.3  # Nobody resigns before this many moves for each point of the board.

# Level auto
_POINTS_PER_RANK = 1.0  # On 19x19, it plays one rank weaker for each lead of this size.
_AUTO_CANDIDATES = 8
_AUTO_CARE = 1.0
_MOST_GIFT = 12.0  # It does not go out of its way to lose more points than this by one move.


class LevelPlayer:
    def __init__(
        self, level: Level, new_engine: "type[Engine]", resign: bool, seed: int | None, human: HumanPolicy | None
    ) -> None:
        """It reads with an engine of its own, so that a level is the same whatever network and cores there are.

        `human`, if there is one, takes the place of the rank policy.
        """
        self.level = level
        self.engine = new_engine(
            levels_network(), threads=1, memory=_MEMORY, seed=seed, resign=False, precision=EXACT_ENOUGH.value
        )
        self._resigns = resign
        self._seed = seed
        self._policy = load_rank_policy()
        self._human = human
        self._reader = FeatureReader()
        self._random = np.random.default_rng(seed)

    def clear(self) -> None:
        self.engine.clear()
        self._random = np.random.default_rng(self._seed)

    def choose_move(self, game: Game, colour: Colour, avoid: Sequence[Avoid] = (), **limits: Any) -> Decision:
        """As `Engine.choose_move`. A level has its own visits, so only `deadline` and `should_stop` limit it."""
        limits = {name: limits[name] for name in ("deadline", "should_stop", "details") if name in limits}
        try:
            return self._decide(game, colour, avoid, limits)
        except Stopped:
            return fallback_decision(game, colour, avoid)

    def _decide(self, game: Game, colour: Colour, avoid: Sequence[Avoid], limits: dict[str, Any]) -> Decision:
        glance = self.engine.analyze(game, colour, visits=1, avoid=avoid, **limits)  # This waits for the compiler.
        features = self._reader.read(game.position(colour), int(self._random.integers(SYMMETRIES)))
        is_open = np.abs(features.owners) < _SURE
        is_late = is_open.sum() < _LATE * game.width * game.height
        is_answering_pass = game.passes > 0 and game.to_move == colour
        barred = [game.point(vertex) for vertex in barred_at_root(avoid, colour)]
        allowed = is_open if is_late or is_answering_pass else ~_fills_territory(game, colour, features)
        allowed = allowed & ~np.isin(features.points, barred)
        if is_late or is_answering_pass or not allowed.any():
            territory = frozenset(map(to_vertex, features.points[~is_open]))
            ending = last_move(self.engine, game, colour, territory, avoid, limits)
            if ending.vertex == "pass" or is_late or not allowed.any():
                return ending
        elif self._resigns and self._is_hopeless(game, glance):
            analysis = self.engine.analyze(game, colour, visits=VISITS, **limits)
            if self._is_hopeless(game, analysis):
                return Decision("resign", analysis)
        return self._natural_move(game, glance, features, allowed, limits)

    def _is_hopeless(self, game: Game, analysis: Analysis) -> bool:
        area = game.width * game.height
        swing = np.interp(self.level.rank, (WEAKEST, STRONGEST), _HOPELESS_WHILE_OPEN)
        margin = (_HOPELESS + swing * _unsettled(analysis)) * np.sqrt(area / 361)
        return len(game.moves) >= _PATIENCE * area and analysis.score_lead < _par(game, analysis) - margin

    def _natural_move(
        self, game: Game, glance: Analysis, features: MoveFeatures, allowed: Array, limits: dict[str, Any]
    ) -> Decision:
        rank = float(self.level.rank)
        par = _par(game, glance)
        if self.level.is_auto:
            rank -= (glance.score_lead - par) / _POINTS_PER_RANK * 19 / max(game.width, game.height)
            rank = min(rank, STRONGEST)
        skill = Skill.of(rank)
        if self.level.is_auto:
            skill = skill._replace(candidates=max(skill.candidates, _AUTO_CANDIDATES), care=max(skill.care, _AUTO_CARE))

        logits = self._log_chances(game, glance.colour, features, rank, limits)[allowed]
        is_natural = logits > logits.max() + np.log(_LEAST_CHANCE)
        scores = logits[is_natural] / skill.temperature + self._random.gumbel(size=is_natural.sum())
        drawn = np.argsort(-scores)[: int(skill.candidates + self._random.random())]
        vertices = [to_vertex(point) for point in features.points[allowed][is_natural][drawn]]
        if len(vertices) == 1:
            return Decision(vertices[0], glance)

        analysis, leads = self._read(game, glance, vertices, round(skill.visits), limits)
        if self.level.is_auto:
            leads = -np.abs(leads - max(par, leads.max() - _MOST_GIFT))
        return Decision(vertices[np.argmax(scores[drawn] + skill.care * leads)], analysis)

    def _log_chances(
        self, game: Game, colour: Colour, features: MoveFeatures, rank: float, limits: dict[str, Any]
    ) -> Array:
        if not self._human:
            return self._policy.log_chances(features, [rank])[:, 0]
        chances = self._human(game, colour, rank_name(max(rank, WEAKEST)), limits)
        return np.log([max(chances[to_vertex(point)], _TINY_CHANCE) for point in features.points])

    def _read(
        self, game: Game, glance: Analysis, vertices: list[str], visits: int, limits: dict[str, Any]
    ) -> tuple[Analysis, Array]:
        """Return a search among these moves, and the lead after each. Those that it skips get one visit."""
        colour = glance.colour
        analysis = glance
        if visits > len(vertices):
            others = Avoid(colour, frozenset({"pass", *game.vertices()}.difference(vertices)))
            analysis = self.engine.analyze(game, colour, visits=visits, avoid=[others], **limits)
        leads = {move.vertex: move.score_lead for move in analysis.candidates if analysis is not glance}
        position = game.position(colour)
        symmetry = int(self._random.integers(SYMMETRIES))
        for vertex in vertices:
            if vertex not in leads:
                leads[vertex] = self._reader.lead_after(position, game.point(vertex), symmetry)
        return analysis, np.array([leads[vertex] for vertex in vertices])


def _fills_territory(game: Game, colour: Colour, features: MoveFeatures) -> Array:
    """Return which moves are in the player's own territory, with no enemy stone beside them to answer."""
    steps = [rows * STRIDE + columns for rows in (-1, 0, 1) for columns in (-1, 0, 1)]
    around = game.position().board.colour[features.points[:, None] + steps]
    return (features.owners > _SURE) & (features.priors < _NEEDED) & (around != int(colour.opponent)).all(1)


def _unsettled(analysis: Analysis) -> float:
    """Return the share of the board that is still to be decided."""
    return 1 - float(np.abs(analysis.ownership).mean())


def _par(game: Game, analysis: Analysis) -> float:
    """Return the lead that a close game would show by now: a handicap wears off as the board is settled."""
    return analysis.colour.sign * _STONE_POINTS * game.handicap * _unsettled(analysis)
