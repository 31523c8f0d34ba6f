"""Checking a search's claim that a group lives or dies, by a short proof search and with no network."""

from collections.abc import Mapping, Sequence

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.solver.allowance import Allowance
from goengine.solver.problem import Problem
from goengine.solver.prover import Prover, Unproved
from goengine.solver.rectangle import Rectangle
from goengine.solver.solution import Fate

_NODES = 60_000
_TABLE_SIZE = 1 << 22


def is_refuted(
    game: Game, mover: Colour, stones: Sequence[str], owners: Sequence[Mapping[str, float]], *, lives: bool
) -> bool:
    """Return whether stones that are said to live are proved dead, or the reverse. A ko refutes neither claim.

    `owners` are Black's ownership by vertex in some searches, which show what stones are safe enough to be the wall.
    """
    if not all(map(game.stone_at, stones)):
        return False
    board = Rectangle(0, 0, game.width - 1, game.height - 1)
    problem = Problem.posed(game, mover, None, ":".join(board.corners))
    target = set().union(*(problem.survey.chain_at(game.point(stone)) for stone in stones))
    by_point = [{game.point(vertex): owner for vertex, owner in each.items()} for each in owners]
    enclosure = problem.enclosure(target, by_point, is_wide=True)
    enclosure = enclosure and problem.survey.lengthened(enclosure)
    if not (enclosure and enclosure.fits and problem.survey.supports(enclosure, Fate.DEAD if lives else Fate.ALIVE)):
        return False
    prover = Prover(game.position().board, enclosure, _TABLE_SIZE)
    start = prover.start(mover)
    try:
        if lives:
            return not prover.reaches(start, Fate.KO_FOR_ATTACKER, Allowance(_NODES))
        return prover.reaches(start, Fate.SEKI, Allowance(_NODES))
    except Unproved:
        return False
