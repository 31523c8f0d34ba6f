"""The network's opinion of a problem: its search, confined to a region, for whose some stones become."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from goengine.board.game import Game
from goengine.board.points import PASS, STRIDE, Colour, reading_order, to_vertex
from goengine.network.layers import Network
from goengine.search.analysis import Avoid
from goengine.search.search import Limits, Search
from goengine.search.settings import Settings
from goengine.search.tree import MAX_DEPTH
from goengine.solver.allowance import NODES_PER_VISIT, Allowance
from goengine.solver.fate_evaluator import FateEvaluator
from goengine.solver.rectangle import Rectangle

_MARGIN = 4  # Empty lines beyond this are cut off for speed. With fewer, the network doubts that the wall is alive.
_CACHE_SHARE = 0.25
_SURE_VISITS = 4  # A line ends where the search has looked less often than this.
# The answer to a problem is seldom the move that a player thinks of first, and so the priors are flattened.
_SETTINGS = Settings(static_score=0, dynamic_score=0, puct_variance=0, policy_temperature=1.5)


Ownership = Mapping[int, float]  # Black's, by point


class Opinion(NamedTuple):
    """Moves are points."""

    moves: list[int]  # those that were searched, best first
    line: list[int]
    ownership: Ownership  # after the best move


class Adviser:
    def __init__(self, network: Network, threads: int, size: int, seed: int | None, precision: str) -> None:
        """The tree and the cache take `size` bytes."""
        cache_size = int(size * _CACHE_SHARE)
        self._evaluator = FateEvaluator(network, cache_size, threads, precision)
        self._search = Search(self._evaluator, _SETTINGS, threads, size - cache_size, seed)

    def opinion(
        self,
        game: Game,
        mover: Colour,
        region: Rectangle,
        weights: Mapping[int, float],
        allowance: Allowance,
        refuted: Collection[int] = (),
    ) -> Opinion:
        """`weights` says what owning each point is worth. No `refuted` move is tried first."""
        stones = {colour: {*map(game.point, game.stones(colour))} for colour in Colour}
        kept = Rectangle.around(region.points.union(*stones.values())).widened(game, _MARGIN)
        shift = kept.bottom * STRIDE + kept.left
        cut = Game((kept.right - kept.left + 1, kept.top - kept.bottom + 1), game.komi, "chinese")
        black, white = ([to_vertex(point - shift) for point in stones[colour]] for colour in Colour)
        cut.set_up(black, white, to_move=mover)
        cut.handicap = 0

        def named(points: Collection[int]) -> frozenset[str]:
            return frozenset(to_vertex(point - shift) for point in points if point != PASS)

        def restored(vertex: str) -> int:
            return PASS if vertex == "pass" else cut.point(vertex) + shift

        illegal = {point for point in region.points if not game.is_legal(mover, to_vertex(point))}
        avoid = [Avoid(colour, named(kept.points - region.points), MAX_DEPTH + 1) for colour in Colour]
        avoid.append(Avoid(mover, named(illegal.union(refuted))))
        self._evaluator.weights[:] = 0
        for point, weight in weights.items():
            self._evaluator.weights[point - shift] = weight
        self._search.clear()
        visits = None if allowance.nodes == math.inf else max(int(allowance.nodes / NODES_PER_VISIT), 2)
        limits = Limits(visits, allowance.until, allowance.should_stop, details=True)
        analysis = self._search.run(cut, mover, limits, avoid)
        allowance.spend(analysis.visits * NODES_PER_VISIT)

        best = analysis.best
        length = max(sum(visits >= _SURE_VISITS for visits in best.pv_visits), 1)
        owners = zip(reading_order(cut.width, cut.height), (best.details or analysis).ownership, strict=True)
        return Opinion(
            [restored(candidate.vertex) for candidate in analysis.candidates],
            [restored(vertex) for vertex in best.pv[:length]],
            {point + shift: mover.sign * owner for point, owner in owners},
        )
