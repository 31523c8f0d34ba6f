"""The network's opinion of a problem: its search, confined to a region, for whose some stones become."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from goengine.board.game import Game
from goengine.board.points import PASS, Colour
from goengine.network.layers import Network
from goengine.search.analysis import Analysis, Avoid, Candidate
from goengine.search.evaluators.network import NetworkEvaluator
from goengine.search.search import Limits, Search
from goengine.search.settings import Settings
from goengine.search.tree import MAX_DEPTH, edges_of
from goengine.solver.allowance import NODES_PER_VISIT, Allowance
from goengine.solver.fate_evaluator import FateEvaluator
from goengine.solver.problem import Opinion, Problem
from goengine.solver.surroundings import Surroundings

_CACHE_SHARE = 0.25
_SURE_VISITS = 4  # A line ends where the search has looked less often than this.
_SURE_KO = 0.5  # the share of the lines in which one player retakes a ko at once
_MOST_KOMI = 100
# The answer to a problem is seldom the move that a player thinks of first, and so the priors are flattened.
# The score decides between moves that win the same stones.
_SETTINGS = Settings(
    static_score=0, dynamic_score=0.35, puct=2, puct_variance=0, policy_temperature=1.5, value_weighting=0.6
)
_CONTENDERS = (10, 4, 2)  # in each round of a thorough search
_QUALIFYING_BONUS = 0.02  # This much gets a move into the first round.
_OVERRULING_PRIOR = 1000  # Moves that have this get equal visits, whatever their values.
_PRIOR_WEIGHT = 0.02  # of its logarithm, which decides between moves that are about as good


def even_out(game: Game, search: Search) -> None:
    """Set the komi so that the game is close. A network that is far ahead or behind reads carelessly."""
    assert isinstance(search.evaluator, NetworkEvaluator)
    for _ in range(2):
        prediction, _ = search.evaluator.prediction(game.position(), 0)
        even = round(game.komi + game.to_move.sign * float(prediction.lead)) + 0.5
        game.komi = max(-_MOST_KOMI, min(even, _MOST_KOMI))


def search_within(search: Search, game: Game, avoid: Sequence[Avoid], allowance: Allowance, made: int = 0) -> Analysis:
    """Spend an allowance on a search that has `made` visits already."""
    visits = None if allowance.nodes == math.inf else made + max(int(allowance.nodes / NODES_PER_VISIT), 2)
    limits = Limits(visits, allowance.until, allowance.should_stop, details=True)
    analysis = search.run(game, game.to_move, limits, avoid)
    allowance.spend((analysis.visits - made) * NODES_PER_VISIT)
    return analysis


class Adviser:
    def __init__(self, network: Network, threads: int, size: int, seed: int | None, precision: str) -> None:
        """The tree and the cache take `size` bytes."""
        cache_size = int(size * _CACHE_SHARE)
        self._evaluator = FateEvaluator(network, cache_size, threads, precision)
        self._search = Search(self._evaluator, _SETTINGS, threads, size - cache_size, seed)

    def opinion(
        self,
        problem: Problem,
        mover: Colour,
        allowance: Allowance,
        refuted: Collection[int] = (),
        bonuses: Mapping[int, float] | None = None,
    ) -> Opinion:
        """No `refuted` move is tried first. With `bonuses` for first moves, in utility, the search is thorough."""
        shown = Surroundings(problem.game, problem.survey, problem.region, mover)
        even_out(shown.game, self._search)
        self._evaluator.weights[:] = 0
        for point, weight in problem.weights.items():
            self._evaluator.weights[point - shown.shift] = weight
        inside = problem.region.points
        outside = frozenset(map(shown.vertex, shown.points - inside))
        avoid = [Avoid(colour, outside, MAX_DEPTH + 1) for colour in Colour]
        avoid.append(Avoid(mover, frozenset(map(shown.vertex, problem.illegal(mover).union(refuted) - {PASS}))))
        self._search.clear()
        made = 0

        def search(share: float) -> Analysis:
            nonlocal made
            analysis = search_within(self._search, shown.game, avoid, allowance.part(share), made)
            made = analysis.visits
            return analysis

        analysis = search(1 if bonuses is None else 1 / (1 + len(_CONTENDERS)))
        ranked: Sequence[Candidate] = analysis.candidates
        if bonuses is not None:
            by_vertex = {shown.vertex(point): bonuses[point] for point in inside.intersection(bonuses)}
            ranked = self._halve(shown.game, analysis, search, by_vertex)
        best = ranked[0]
        length = max(sum(visits >= _SURE_VISITS for visits in best.pv_visits), 1)
        owners = zip(shown.game.vertices(), (best.details or analysis).ownership, strict=True)
        return Opinion(
            [shown.point(candidate.vertex) for candidate in ranked],
            [shown.point(vertex) for vertex in best.pv[:length]],
            {shown.point(vertex): mover.sign * owner for vertex, owner in owners},
            mover if best.score_lead > _SURE_KO else mover.opponent if best.score_lead < -_SURE_KO else None,
        )

    def _halve(
        self, game: Game, analysis: Analysis, search: Callable[[float], Analysis], bonuses: Mapping[str, float]
    ) -> Sequence[Candidate]:
        """Return the first moves, best first, by sequential halving: equal visits to fewer and fewer of them.

        A move that starts with a sacrifice looks so bad at first that the plain search would not come back to it.
        """
        ranked = [move for move in analysis.candidates if move.vertex != "pass" and move.visits]
        ranked.sort(key=lambda move: bonuses.get(move.vertex, 0) < _QUALIFYING_BONUS)
        leanings = {
            move.vertex: _PRIOR_WEIGHT * math.log(max(move.prior, 1e-9)) + bonuses.get(move.vertex, 0)
            for move in ranked
        }
        for done, count in enumerate(_CONTENDERS if len(ranked) > 1 else ()):
            vertices = [move.vertex for move in ranked[:count]]
            edges = edges_of(self._search.tree, 0)
            edges["prior"] = _OVERRULING_PRIOR * np.isin(edges["move"], [*map(game.point, vertices)])
            searched = (move for move in search(1 / (len(_CONTENDERS) - done)).candidates if move.vertex in vertices)
            ranked[:count] = sorted(searched, key=lambda move: -move.utility - leanings[move.vertex])
        return ranked or analysis.candidates
