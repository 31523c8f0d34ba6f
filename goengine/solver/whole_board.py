"""The moves that the network would make in a problem's region if the position were a game's.

A problem that is open to the middle is often about shape or sente more than about the stones on the board. The search
for their fate misses that, and so does one on a board that is cut down and settled.
"""

from collections.abc import Collection

from goengine.board.game import Game
from goengine.board.points import Colour, to_vertex
from goengine.network.layers import Network
from goengine.search.analysis import Avoid
from goengine.search.factory import new_search
from goengine.search.settings import Settings
from goengine.search.tree import MAX_DEPTH
from goengine.solver.allowance import Allowance
from goengine.solver.opinion import even_out, search_within
from goengine.solver.problem import Problem
from goengine.solver.rectangle import vertices_of


class WholeBoardSearch:
    def __init__(self, network: Network, threads: int, size: int, seed: int | None, precision: str) -> None:
        """The tree and the cache take `size` bytes."""
        self._search = new_search(network, None, Settings(), threads, size, seed, precision=precision)

    def shares(self, problem: Problem, allowance: Allowance, refuted: Collection[int] = ()) -> dict[int, float]:
        """Return each first move's share of the visits. Neither player may pass or leave the region."""
        game = Game((problem.game.width, problem.game.height), problem.game.komi, "chinese")
        black, white = (problem.game.stones(colour) for colour in Colour)
        game.set_up(black, white, to_move=problem.mover)
        game.handicap = 0
        even_out(game, self._search)
        outside = frozenset({*game.vertices(), "pass"}.difference(vertices_of(problem.region.points)))
        avoid = [Avoid(colour, outside, MAX_DEPTH + 1) for colour in Colour]
        avoid.append(Avoid(problem.mover, frozenset(map(to_vertex, problem.illegal(problem.mover).union(refuted)))))
        self._search.clear()
        analysis = search_within(self._search, game, avoid, allowance)
        moves = [move for move in analysis.candidates if move.vertex != "pass"]
        return {game.point(move.vertex): move.visits / analysis.visits for move in moves}
