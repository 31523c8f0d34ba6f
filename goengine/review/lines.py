"""A line of play, played out on the board."""

from collections.abc import Iterable
from typing import NamedTuple

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.errors import GoError


class LineStep(NamedTuple):
    colour: Colour
    vertex: str
    taken: list[str]  # the stones that the move takes off the board, its own in a suicide
    game: Game  # after the move


def play_line(start: Game, colour: Colour, vertices: Iterable[str]) -> list[LineStep]:
    """Play a line, the colours in turn, as far as it is legal."""
    steps = []
    before = start
    for vertex in vertices:
        game = before.copy()
        try:
            game.play(colour, vertex)
        except GoError:
            break
        taken = []
        if any(game.prisoners(each) != before.prisoners(each) for each in Colour):
            stones = {vertex, *before.stones(Colour.BLACK), *before.stones(Colour.WHITE)}
            taken = sorted(stone for stone in stones if not game.stone_at(stone))
        steps.append(LineStep(colour, vertex, taken, game))
        before = game
        colour = colour.opponent
    return steps
