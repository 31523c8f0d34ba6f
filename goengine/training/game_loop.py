"""The loop that plays every game of training, and the player that needs no search."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.game import Game
from goengine.board.points import SYMMETRIES, Colour, to_vertex
from goengine.board.position import LEGAL
from goengine.jit.kernel import Record
from goengine.network.inference import infer, new_runner
from goengine.network.layers import Network
from goengine.network.program import build_program
from goengine.training.examples import Example, new_example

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


def play_pair(
    opening: Game,
    first: ChooseMove,
    second: ChooseMove,
    most: float,
    margin: Callable[[Game], float],
    until: float = math.inf,
) -> float:
    """Play on from an opening twice, with the colours swapped. Return `first`'s points, given Black's `margin`."""
    points = 0.0
    for sign, black, white in ((1, first, second), (-1, second, first)):
        play(game := opening.copy(), black, white, most, until)
        points += (1 + sign * float(np.sign(margin(game)))) / 2
    return points


class DrawnMove(NamedTuple):
    example: Example  # the position before it, with the move as `played`
    symmetry: int  # under which the network saw it
    confidence: float  # the chance of the likeliest move


class PolicyPlayer:
    """Draws moves from a network's policy, under a random symmetry."""

    def __init__(self, network: Network, size: int, random: np.random.Generator, temperature: float = 1.0) -> None:
        with threadpool_limits(1):
            self._runner = new_runner(network, build_program(network, size, size))
        self._random = random
        self._temperature = temperature

    def __call__(self, game: Game, temperature: float | None = None) -> str:
        """Return a move, and describe it in `latest`."""
        example = new_example(game.position())
        symmetry = int(self._random.integers(SYMMETRIES))
        policy = self.evaluate(example, symmetry, temperature or self._temperature)["policy"]
        total = np.cumsum(policy * (example.legality == LEGAL), dtype=np.float64)
        point = int(total.searchsorted(self._random.random() * total[-1], "right"))
        self.latest = DrawnMove(example._replace(played=point), symmetry, float(policy.max()))
        return to_vertex(point)

    def evaluate(self, example: Example, symmetry: int, temperature: float = 1.0) -> Record:
        infer(self._runner, example.position, example.legality, symmetry, temperature, 1)
        return self._runner.prediction
