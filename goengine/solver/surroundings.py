"""The board that the network is shown for a problem: no larger than it must be, and with the rest of it settled.

On an open board a network would rather play elsewhere, and doubts that the wall is alive. So the safe stones get a
line of friends some way off, and the empty lines beyond are cut away.
"""

from goengine.board.game import Game
from goengine.board.points import PASS, STRIDE, Colour, to_vertex
from goengine.board.scoring import around
from goengine.solver.enclosures import Survey
from goengine.solver.rectangle import Rectangle

MARGIN = 4  # empty lines
_ROOM = 3  # steps from any stone that are left open
_EDGE_LINES = 2  # These are left open too, since groups run along them.


class Surroundings:
    def __init__(self, game: Game, survey: Survey, region: Rectangle, mover: Colour) -> None:
        stones = set.union(*survey.stones.values())
        kept = Rectangle.around(region.points | stones).widened(game, MARGIN)
        middle = Rectangle(_EDGE_LINES, _EDGE_LINES, game.width - 1 - _EDGE_LINES, game.height - 1 - _EDGE_LINES)
        left_open = set(stones)
        for _ in range(_ROOM):
            left_open |= around(left_open)
        left_open |= region.points - middle.points
        line = (around(left_open) - left_open) & kept.points

        self.points = kept.points  # of the real board
        self.shift = kept.bottom * STRIDE + kept.left
        self.game = Game((kept.right - kept.left + 1, kept.top - kept.bottom + 1), game.komi, "chinese")
        black, white = ([*map(self.vertex, survey.stones[each] | line & survey.sphere(each))] for each in Colour)
        self.game.set_up(black, white, to_move=mover)
        self.game.handicap = 0

    def vertex(self, point: int) -> str:
        """Return the vertex here of a point of the real board."""
        return to_vertex(point - self.shift)

    def point(self, vertex: str) -> int:
        """Return the real board's point for a vertex here."""
        return PASS if vertex == "pass" else self.game.point(vertex) + self.shift
