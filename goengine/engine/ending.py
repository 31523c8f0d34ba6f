"""The end of the game: when to pass or resign."""

import math

from goengine.board.game import Game
from goengine.board.points import Colour, coordinates
from goengine.board.scoring import count
from goengine.engine.judge import Judgement, judge_by
from goengine.search.analysis import Analysis
from goengine.search.settings import Settings

_SECURE = 0.3  # Territory must be owned at least this surely.
_SURE_WIN = 0.8
_AS_GOOD = 0.05  # in win rate


def is_settled(game: Game, judgement: Judgement, analysis: Analysis) -> bool:
    """Return whether all territory is secure, to the judge or the search, and no neutral point stands in the open."""
    counted, judged = judgement
    searched = {v: analysis.colour.sign * owner for v, owner in zip(game.vertices(), analysis.ownership, strict=True)}
    stones = {coordinates(vertex) for chain in game.chains() for vertex in chain if vertex not in counted.dead}
    return (
        all(max(judged[vertex], searched[vertex]) > _SECURE for vertex in counted.black_territory)
        and all(min(judged[vertex], searched[vertex]) < -_SECURE for vertex in counted.white_territory)
        and all(stones & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} for x, y in map(coordinates, counted.dame))
    )


def choose_vertex(game: Game, analysis: Analysis, deadline: float = math.inf) -> str:
    """Return the search's move, except that we agree to end a finished game and do not offer to end an open one."""
    best = analysis.best
    sign = analysis.colour.sign
    opponent_passed = game.passes > 0 and game.to_move == analysis.colour
    if not opponent_passed and best.vertex != "pass":
        return best.vertex
    if opponent_passed and not game.rules.dead_stones_may_stay:
        return "pass" if sign * count(game).lead > 0 else best.vertex
    judgement = judge_by(game, deadline)
    if judgement is None:
        return best.vertex
    if is_settled(game, judgement, analysis):
        lead = sign * judgement.counted.lead
        expected = best.score_lead
        if (lead > 0 and best.winrate > _SURE_WIN) or (lead >= expected - 0.5 and (lead > 0 or expected <= lead)):
            return "pass"
        if lead > 0 or expected <= 0:
            return best.vertex
    # A border is open, or the search expects a win that the count does not give.
    as_good = (move.vertex for move in analysis.candidates if move.winrate >= best.winrate - _AS_GOOD)
    return next((vertex for vertex in as_good if vertex != "pass"), best.vertex)


def should_resign(game: Game, analysis: Analysis, settings: Settings) -> bool:
    """Resign only when both the chances and the score are hopeless, and the game has had time to turn."""
    # White starts a handicap game far behind, and waits longer for Black's mistakes.
    handicap = game.handicap if analysis.colour == Colour.WHITE else 0
    patience = game.width * game.height * min(0.25 + 0.05 * handicap, 0.6)
    return (
        len(game.moves) >= patience
        and max(analysis.winrate, analysis.best.winrate) < settings.resign_winrate
        and analysis.best.score_lead < -settings.resign_points * (1 + handicap)
    )
