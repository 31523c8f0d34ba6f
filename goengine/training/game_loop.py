"""The loop that plays training's games between searches."""

import math
import time
from collections.abc import Callable
from typing import TypeAlias

from goengine.board.game import Game
from goengine.board.points import Colour

ChooseMove: TypeAlias = Callable[[Game], str | None]  # It returns a vertex, or None to resign.


def play(game: Game, black: ChooseMove, white: ChooseMove, most: float, until: float = math.inf) -> None:
    """Play until two passes or a resignation, or for `most` moves. Raise TimeoutError at `until`."""
    moves = 0
    while game.passes < 2 and moves < most:
        if time.monotonic() > until:
            raise TimeoutError
        colour = game.to_move
        if not (vertex := (black if colour == Colour.BLACK else white)(game)):
            return
        game.play(colour, vertex)
        moves += 1
