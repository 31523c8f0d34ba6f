"""The loop that plays training's games without search. It is compiled: a move in Python costs two evaluations' time."""

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.points import BLACK, POINTS, SYMMETRIES
from goengine.board.position import LEGAL, Position, advance, fill_legality
from goengine.jit.formats import FLOAT32, Format
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import clone_record, local_array
from goengine.jit.random import new_random, random_below, random_fraction
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.program import build_program

TURN = np.dtype(
    [
        ("temperature", np.float64),
        ("symmetry", np.int64),  # under which the network saw the position
        ("move", np.int64),
        ("confidence", np.float64),  # the chance of the likeliest move
    ],
    align=True,
)


def policy_runner(network: Network, size: int, form: Format = FLOAT32) -> Runner:
    with threadpool_limits(1):
        return new_runner(network, build_program(network, size, size, form))


@kernel
def _draw_moves(position: Position, black: Runner, white: Runner, random: Record, turns: Array) -> int:
    """Play until two passes, or until `turns` is full. Return the number of moves."""
    legality = local_array(POINTS, np.uint8)
    for index in range(len(turns)):
        if position.passes >= 2:
            return index
        runner = black if position.to_move == BLACK else white
        turn = turns[index]
        fill_legality(position, legality)
        turn.symmetry = random_below(random, SYMMETRIES)
        infer(runner, position, legality, turn.symmetry, turn.temperature, 1)
        left = random_fraction(random)
        for point in range(POINTS):
            chance = runner.prediction.policy[point] if legality[point] == LEGAL else 0
            turn.confidence = max(turn.confidence, chance)
            if left >= 0 and chance > 0:
                left -= chance
                turn.move = point
        advance(position, turn.move, position.to_move)
    return len(turns)


def play_policies(
    position: Position, black: Runner, white: Runner, most: int, temperature: float | Array, random: np.random.Generator
) -> Array:
    """Draw up to `most` moves from the policies, and return a TURN for each. Each may have its own temperature."""
    turns = np.zeros(most, TURN)
    turns["temperature"] = temperature
    return turns[: _draw_moves(position, black, white, new_random(int(random.integers(2**63))), turns)]


def positions_along(start: Position, turns: Array) -> list[Position]:
    """Return a copy of the position before each turn, and of the one after the last."""
    line = [clone_record(start)]
    for move in turns["move"].tolist():
        line.append(position := clone_record(line[-1]))
        advance(position, move, int(position["to_move"]))
    return line
