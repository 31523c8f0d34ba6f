"""The engine at full strength, on the user's side: hints, the score, and warnings."""

import numpy as np

from goengine.board.game import Game
from goengine.engine.engine import Engine
from goengine.engine.level import STRONGEST, WEAKEST, parse_level
from goengine.search.analysis import Analysis

SECONDS = 1.0  # for an answer, unless the user has set a limit

_LARGE_MISTAKE = 15, 5  # points on 19x19, at the weakest level and at the strongest


def study(engine: Engine, game: Game, share: float = 1.0) -> Analysis:
    has_limit = engine.visits or engine.seconds
    return engine.analyze(game, seconds=None if has_limit else share * SECONDS)


def warning(engine: Engine, before: Game, after: Game) -> str:
    """Return what to say of the move between two positions, or "" unless it is a large mistake for the level."""
    level = parse_level(engine.level)
    large = np.interp(level.rank if level else STRONGEST, (WEAKEST, STRONGEST), _LARGE_MISTAKE)
    vertex = after.moves[-1].vertex
    best = study(engine, before, 0.5).best
    if best.vertex == vertex:
        return ""
    reply = study(engine, after, 0.5).best
    loss = best.score_lead + reply.score_lead
    if loss < large * (max(before.width, before.height) / 19) ** 0.5:
        return ""
    name = "Passing" if vertex == "pass" else vertex
    return f"{name} loses about {loss:.0f} points. {after.to_move.name.title()}'s best answer is {reply.vertex}."
