"""From a position to a network's prediction of it: encode, run, and turn the outputs into probabilities and points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, PASS, POINTS
from goengine.board.position import LEGAL, Position, fill_legality
from goengine.board.rules import Ko, Scoring
from goengine.features.encoder import MAX_SCALARS, encode, fill_grid, new_encoder, set_profile
from goengine.features.profiles import DEFAULT_PROFILE, parse_profile
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array, new_record
from goengine.network.forward import Team, forward, new_team
from goengine.network.layers import Inputs, Network
from goengine.network.layout import cell, zero_floats
from goengine.network.program import Program

_MOST_OUTPUT = 1e12  # of the outputs' sizes, added up

# From the view of the player to move. The arrays are by point.
PREDICTION = np.dtype(
    [
        *((name, np.float64) for name in ("win", "loss", "no_result", "score", "deviation", "lead")),
        ("has_overflowed", np.int64),  # If so, the rest is an even position with a uniform policy.
        ("policy", np.float32, POINTS),  # with PASS; 0 for a move that is not legal
        ("ownership", np.float32, POINTS),
    ],
    align=True,
)


class Runner(NamedTuple):
    """All that one thread needs to run a network on one size of board."""

    program: Program
    team: Team
    thread: int  # its row in the team
    encoder: Record
    prediction: Record


def _new_encoder(network: Network | Inputs, area: int) -> Record:
    encoder = new_encoder(network.planes, network.scalars)
    if network.reads_profile:
        set_profile(encoder, parse_profile(DEFAULT_PROFILE), area)
    return encoder


def new_runner(network: Network, program: Program, team: Team | None = None, thread: int = 0) -> Runner:
    encoder = _new_encoder(network, int(program.layout.width * program.layout.height))
    return Runner(program, team or new_team(program, 1), thread, encoder, new_record(PREDICTION))


def encode_positions(network: Network | Inputs, positions: Sequence[Position]) -> tuple[Array, Array]:
    """Return the planes [position, y, x] and the scalars of positions on one size of board."""
    width = int(positions[0].board.width)
    height = int(positions[0].board.height)
    encoder = _new_encoder(network, width * height)
    planes = np.zeros((len(positions), height, width), np.int64)
    scalars = np.zeros((len(positions), len(network.scalars)), np.float32)
    grid = np.zeros(MAX_AREA, np.int64)
    legality = np.zeros(POINTS, np.uint8)
    fill_grid(width, height, 0, grid)
    for index, position in enumerate(positions):
        fill_legality(position, legality)
        encode(position, legality, grid, encoder, planes[index].ravel(), scalars[index])
    return planes, scalars


@inline
def can_cycle(position: Position) -> bool:
    """Return whether the rules let a game end in an endless repetition, with no result."""
    return position.ko_rule == Ko.SIMPLE.value or position.scoring == Scoring.TERRITORY.value


@inline
def _clear_overflow(layout: Record, memory: Array) -> bool:
    """Set the outputs to zero, and return True, if one is absurd or not a number. A search would never end on those."""
    total = abs(memory[layout.pass_at.offset])
    for index in range(3):
        total += abs(memory[layout.outcome_at.offset + index]) + abs(memory[layout.score_at.offset + index])
    for y in range(layout.height):
        for at in range(cell(layout, 0, y), cell(layout, layout.width, y)):
            total += abs(memory[layout.policy_at.offset + at * layout.policy_at.stride])
            total += abs(memory[layout.ownership_at.offset + at * layout.ownership_at.stride])
    if total < _MOST_OUTPUT:
        return False
    zero_floats(memory, 0, layout.shared)
    return True


@kernel
def read_outputs(runner: Runner, position: Position, legality: Array, grid: Array, temperature: float) -> None:
    layout = runner.program.layout
    memory = runner.team.memories[runner.thread]
    prediction = runner.prediction
    policy = prediction.policy
    area = layout.width * layout.height
    prediction.has_overflowed = _clear_overflow(layout, memory)
    policy[PASS] = memory[layout.pass_at.offset]
    highest = policy[PASS] if legality[PASS] == LEGAL else np.float32(-np.inf)
    for y in range(layout.height):
        for x in range(layout.width):
            point = grid[y * layout.width + x]
            at = cell(layout, x, y)
            owner = memory[layout.ownership_at.offset + at * layout.ownership_at.stride]
            prediction.ownership[point] = 1 - 2 / (math.exp(owner + owner) + 1)  # tanh
            policy[point] = memory[layout.policy_at.offset + at * layout.policy_at.stride]
            if legality[point] == LEGAL:
                highest = max(highest, policy[point])
    total = 1e-30
    sharpness = np.float32(1 / temperature)
    for index in range(area + 1):
        point = grid[index] if index < area else PASS
        policy[point] = math.exp((policy[point] - highest) * sharpness) if legality[point] == LEGAL else 0
        total += policy[point]
    for index in range(area + 1):
        policy[grid[index] if index < area else PASS] *= 1 / total

    at = layout.outcome_at.offset
    win = memory[at]
    loss = memory[at + 1]
    void = memory[at + 2] if can_cycle(position) else np.float32(-np.inf)
    most = max(win, loss, void)
    win = math.exp(win - most)
    loss = math.exp(loss - most)
    void = math.exp(void - most)
    total = win + loss + void
    prediction.win = win / total
    prediction.loss = loss / total
    prediction.no_result = void / total

    at = layout.score_at.offset
    scales = layout.score_scales
    prediction.score = memory[at] * scales[0] * (1 - prediction.no_result)
    prediction.deviation = (max(memory[at + 1], 0.0) + math.log1p(math.exp(-abs(memory[at + 1])))) * scales[
        1
    ]  # softplus
    prediction.lead = memory[at + 2] * scales[2] * (1 - prediction.no_result)


@kernel
def infer(runner: Runner, position: Position, legality: Array, symmetry: int, temperature: float, parts: int) -> None:
    """Fill `runner.prediction`. `legality` comes from `fill_legality`, and the policy is a softmax at `temperature`.

    Up to `parts` threads can share the work. Pass a record's field as `field[:]`: it has a type of its own, for
    which all of this would be compiled again.
    """
    grid = local_array(MAX_AREA, np.int64)
    scalars = local_array(MAX_SCALARS, np.float32)
    fill_grid(position.board.width, position.board.height, symmetry, grid)
    encode(position, legality, grid, runner.encoder, runner.team.planes[runner.thread], scalars)
    forward(runner.program, runner.team, runner.thread, scalars, parts)
    read_outputs(runner, position, legality, grid, temperature)
