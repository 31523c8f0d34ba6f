"""The end of the game: which stones are dead, and when to pass or resign."""

from collections.abc import Mapping

from goengine.board.game import Game
from goengine.board.points import Colour, coordinates
from goengine.board.scoring import Count, count
from goengine.search.analysis import Analysis
from goengine.search.settings import Settings

_DEAD = -0.3  # A chain whose mean ownership, for its own side, is below this is dead. Stones in seki hover about 0.
_SECURE = 0.3  # Territory must be owned at least this surely.
_SURE_WIN = 0.8
_AS_GOOD = 0.05  # in win rate


def judge(game: Game, ownership: Mapping[str, float]) -> Count:
    """Count a game, given Black's ownership of each vertex."""
    dead = []
    for chain in game.chains():
        sign = 1 if game.stone_at(chain[0]) == Colour.BLACK else -1
        if sign * sum(ownership[vertex] for vertex in chain) / len(chain) < _DEAD:
            dead += chain
    return count(game, dead)


def _is_settled(game: Game, counted: Count, ownership: Mapping[str, float]) -> bool:
    """Return whether all territory is secure and every border closed: no neutral point stands in the open."""
    stones = {coordinates(vertex) for chain in game.chains() for vertex in chain if vertex not in counted.dead}
    return (
        all(ownership[vertex] > _SECURE for vertex in counted.black_territory)
        and all(ownership[vertex] < -_SECURE for vertex in counted.white_territory)
        and all(stones & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} for x, y in map(coordinates, counted.dame))
    )


def choose_vertex(game: Game, analysis: Analysis) -> str:
    """Return the search's move, except that we agree to end a finished game and do not offer to end an open one."""
    best, sign = analysis.best, analysis.colour.sign
    opponent_passed = game.passes > 0 and game.to_move == analysis.colour
    if not opponent_passed and best.vertex != "pass":
        return best.vertex
    if opponent_passed and not game.rules.dead_stones_may_stay:
        return "pass" if sign * count(game).lead > 0 else best.vertex
    ownership = {vertex: sign * owner for vertex, owner in zip(game.vertices(), analysis.ownership, strict=True)}
    counted = judge(game, ownership)
    if _is_settled(game, counted, ownership):
        lead = sign * counted.lead
        content = (lead > 0 and best.winrate > _SURE_WIN) or (
            lead >= best.score_lead - 0.5 and lead * best.score_lead >= 0
        )
        return "pass" if content else best.vertex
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
