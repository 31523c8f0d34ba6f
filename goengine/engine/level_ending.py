"""How a level ends a game: at the engine's strength, but with no move in territory that is not needed.

Under area rules such a move costs nothing, so a search plays it as readily as a pass. A person would not.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.engine.decision import Decision
from goengine.engine.ending import is_settled
from goengine.engine.judge import judge_by
from goengine.search.analysis import Analysis, Avoid, barred_at_root

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

VISITS = 32

# A move in territory is needed if it gains this many points, and this share of the lead, by which the network may err.
_LEAST_GAIN = 1.5
_LEAD_ERROR = 0.1


def last_move(
    engine: "Engine",
    game: Game,
    colour: Colour,
    territory: frozenset[str],
    avoid: Sequence[Avoid],
    limits: dict[str, Any],
) -> Decision:
    """Return a move or a pass for a game that is nearly over. `territory` is both players'."""
    best = engine.choose_move(game, colour, visits=VISITS, avoid=avoid, **limits)
    may_pass = game.rules.dead_stones_may_stay and "pass" not in barred_at_root(avoid, colour)
    if best.vertex not in territory or not may_pass or not best.analysis:
        return best
    other = engine.choose_move(game, colour, visits=VISITS, avoid=[*avoid, Avoid(colour, territory)], **limits)
    lead = best.analysis.best.score_lead
    gain = lead - _lead_after(game, other, best.analysis, limits.get("deadline") or math.inf)
    return best if gain > _LEAST_GAIN + _LEAD_ERROR * abs(lead) else other


def _lead_after(game: Game, decision: Decision, analysis: Analysis, deadline: float) -> float:
    """Return the lead that a decision leaves. It is minus infinity for a pass while a border is open."""
    if not decision.candidate:
        return -math.inf
    if decision.vertex != "pass":
        return decision.candidate.score_lead
    judgement = judge_by(game, deadline)
    if not judgement or not is_settled(game, judgement, analysis):
        return -math.inf
    ends_the_game = game.passes > 0 and game.to_move == analysis.colour
    return analysis.colour.sign * judgement.counted.lead if ends_the_game else decision.candidate.score_lead
