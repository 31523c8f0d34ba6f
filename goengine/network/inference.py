"""From a position to a network's opinion of it: encode, run, and turn the outputs into probabilities and points."""

import math
from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, PASS, POINTS
from goengine.board.position import LEGAL, Position
from goengine.board.rules import Ko, Scoring
from goengine.features.encoder import MAX_INPUTS, encode, fill_grid, new_encoder
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array, new_record
from goengine.network.forward import cell, forward
from goengine.network.layers import Network
from goengine.network.program import Program, new_memory

# From the view of the player to move. The arrays are by point.
OPINION = np.dtype(
    [
        *((name, np.float64) for name in ("win", "loss", "no_result", "score", "deviation", "lead")),
        ("policy", np.float32, POINTS),  # with PASS; 0 for a move that is not legal
        ("ownership", np.float32, POINTS),
    ],
    align=True,
)


class Runner(NamedTuple):
    """All that one thread needs to run a network on one size of board."""

    program: Program
    memory: Array
    encoder: Record
    opinion: Record


def new_runner(network: Network, program: Program) -> Runner:
    return Runner(program, new_memory(program), new_encoder(network.planes, network.scalars), new_record(OPINION))


@inline
def can_cycle(position: Position) -> bool:
    """Return whether the rules let a game end in an endless repetition, with no result."""
    return position.ko_rule == Ko.SIMPLE.value or position.scoring == Scoring.TERRITORY.value


@kernel
def read_outputs(runner: Runner, position: Position, verdicts: Array, grid: Array, temperature: float) -> None:
    layout, memory, opinion = runner.program.layout, runner.memory, runner.opinion
    policy, area = opinion.policy, layout.width * layout.height
    policy[PASS] = memory[layout.pass_at.offset]
    highest = policy[PASS] if verdicts[PASS] == LEGAL else np.float32(-np.inf)
    for y in range(layout.height):
        for x in range(layout.width):
            point, at = grid[y * layout.width + x], cell(layout, x, y)
            owner = memory[layout.ownership_at.offset + at * layout.ownership_at.stride]
            opinion.ownership[point] = 1 - 2 / (math.exp(owner + owner) + 1)  # tanh
            policy[point] = memory[layout.policy_at.offset + at * layout.policy_at.stride]
            if verdicts[point] == LEGAL:
                highest = max(highest, policy[point])
    total, sharpness = 1e-30, np.float32(1 / temperature)
    for index in range(area + 1):
        point = grid[index] if index < area else PASS
        policy[point] = math.exp((policy[point] - highest) * sharpness) if verdicts[point] == LEGAL else 0
        total += policy[point]
    for index in range(area + 1):
        policy[grid[index] if index < area else PASS] *= 1 / total

    at = layout.outcome_at.offset
    win, loss, void = memory[at], memory[at + 1], memory[at + 2] if can_cycle(position) else np.float32(-np.inf)
    most = max(win, loss, void)
    win, loss, void = math.exp(win - most), math.exp(loss - most), math.exp(void - most)
    total = win + loss + void
    opinion.win, opinion.loss, opinion.no_result = win / total, loss / total, void / total

    at, scales = layout.score_at.offset, layout.score_scales
    opinion.score = memory[at] * scales[0] * (1 - opinion.no_result)
    opinion.deviation = (max(memory[at + 1], 0.0) + math.log1p(math.exp(-abs(memory[at + 1])))) * scales[1]  # softplus
    opinion.lead = memory[at + 2] * scales[2] * (1 - opinion.no_result)


@kernel
def infer(runner: Runner, position: Position, verdicts: Array, symmetry: int, temperature: float) -> None:
    """Fill `runner.opinion`. `verdicts` comes from `fill_verdicts`, and the policy is a softmax at `temperature`.

    Pass a record's field as `field[:]`: it has a type of its own, for which all of this would be compiled again.
    """
    grid, planes = local_array(MAX_AREA, np.int64), local_array(MAX_AREA, np.int64)
    scalars = local_array(MAX_INPUTS, np.float32)
    fill_grid(position.board.width, position.board.height, symmetry, grid)
    encode(position, verdicts, grid, runner.encoder, planes, scalars)
    forward(runner.program, planes, scalars, runner.memory)
    read_outputs(runner, position, verdicts, grid, temperature)
