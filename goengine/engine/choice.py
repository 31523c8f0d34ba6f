"""The stage after the search: from its analysis to a move, a pass or resignation."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.engine.decision import Decision
from goengine.engine.ending import choose_vertex, should_resign
from goengine.engine.judge import SECONDS_PER_POINT, judge_by, prepare_judge
from goengine.engine.variety import is_opening, varied_move
from goengine.features.inspect import planes_of
from goengine.search.analysis import Analysis, Avoid, barred_at_root
from goengine.search.settings import Settings

_LATE = 0.3  # With this share of the board covered, it is time to get the judge ready.
_JUDGE_MARGIN = 1.5  # The judge is left this many times its need,
_JUDGE_SHARE = 0.2  # but only this share of a move.


def search_deadline(game: Game, deadline: float) -> float:
    """Return when a search must end, so that there is time to judge the board if it wants to pass."""
    judging = _JUDGE_MARGIN * SECONDS_PER_POINT * game.width * game.height
    return deadline - max(min(judging, _JUDGE_SHARE * (deadline - time.monotonic())), 0)


def decide(
    game: Game,
    analysis: Analysis,
    settings: Settings,
    dice: random.Random,
    *,
    may_resign: bool,
    avoid: Sequence[Avoid] = (),
    deadline: float = math.inf,
) -> Decision:
    vertex = analysis.best.vertex
    if "pass" not in barred_at_root(avoid, analysis.colour):
        vertex = choose_vertex(game, analysis, deadline)
    if settings.variety and vertex == analysis.best.vertex != "pass" and is_opening(game):
        vertex = varied_move(analysis, settings.variety, dice).vertex
    if game.cover > _LATE:
        prepare_judge()
    if may_resign and vertex != "pass" and should_resign(game, analysis, settings):
        vertex = "resign"
    return Decision(vertex, analysis)


def clean_up(
    game: Game, colour: Colour, analyze: Callable[..., Analysis], deadline: float, limits: dict[str, Any]
) -> Decision:
    """Decide as if every stone counted, and do not pass while the opponent has stones that seem dead."""
    literal = game.copy()
    literal.rules = replace(game.rules, dead_stones_may_stay=False)
    judgement = judge_by(game, (time.monotonic() + deadline) / 2)
    if judgement and judgement.counted.dead.isdisjoint(game.stones(colour.opponent)):
        analysis = analyze(literal, colour, playing=colour, **limits)
        return Decision(choose_vertex(literal, analysis, deadline), analysis)
    (sensible,) = planes_of(literal, ["sensible"], colour).values()
    barred = Avoid(colour, frozenset({"pass", *game.vertices()} - {*sensible}))
    analysis = analyze(literal, colour, playing=colour, **limits | {"avoid": [*limits.get("avoid", ()), barred]})
    return Decision(analysis.best.vertex, analysis)
