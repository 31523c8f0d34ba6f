"""A move without search, for when the clock would run out while the engine is still loading or compiling."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from goengine.board.game import Game
from goengine.board.points import BLACK, EDGE, EMPTY, STRIDE, WHITE, Colour, coordinates
from goengine.engine.decision import Decision
from goengine.search.analysis import Avoid, barred_at_root

_SIDES = (-STRIDE, -1, 1, STRIDE)


def fallback_decision(game: Game, colour: Colour, avoid: Iterable[Avoid]) -> Decision:
    return Decision(fallback_move(game, colour, barred_at_root(avoid, colour)), None)


def fallback_move(game: Game, colour: Colour, barred: Collection[str] = ()) -> str:
    """Capture or save stones if that is possible, or else take an open point near the third or fourth line.

    This is plain Python, as any other kernel would have to wait for the compiler.
    """
    colours = game.position().board.colour.tolist()
    chains = [[game.point(vertex) for vertex in chain] for chain in game.chains()]
    liberties: dict[int, frozenset[int]] = {}
    for chain in chains:
        free = frozenset(stone + side for stone in chain for side in _SIDES if colours[stone + side] == EMPTY)
        liberties |= dict.fromkeys(chain, free)

    def appeal(vertex: str) -> float | None:
        point = game.point(vertex)
        x, y = coordinates(vertex)
        around = [point + side for side in _SIDES if colours[point + side] != EDGE]
        if colours[point] != EMPTY or vertex in barred:
            return None
        in_atari = {colours[near] for near in around if near in liberties and len(liberties[near]) == 1}
        breath = {near for near in around if colours[near] == EMPTY}
        breath = breath.union(*(liberties[near] for near in around if colours[near] == colour)) - {point}
        if colour.opponent in in_atari:
            return 20
        if len(breath) < 2 or (not in_atari and all(colours[near] == colour for near in around)):
            return None
        line = min(x, y, game.width - 1 - x, game.height - 1 - y)
        return 10 * len(in_atari) - abs(line - 2.5) - sum(colours[near] in (BLACK, WHITE) for near in around)

    strict = game.copy()
    strict.rules = replace(game.rules, lenient=False)
    appeals = {vertex: value for vertex in game.vertices() if (value := appeal(vertex)) is not None}
    ranked = sorted(appeals, key=lambda vertex: -appeals[vertex])
    return next((vertex for vertex in ranked if strict.is_legal(colour, vertex)), "pass")
