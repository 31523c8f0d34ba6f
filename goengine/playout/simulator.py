"""All that one thread needs for rollouts, and the mean ownership at the end of many."""

from typing import NamedTuple

import numpy as np

from goengine.board.area import count_area
from goengine.board.points import POINTS
from goengine.board.position import Position
from goengine.jit.kernel import Array, Record, kernel
from goengine.jit.memory import copy, local_array, new_record
from goengine.playout.learned import REPLY, ROLLOUT, RolloutPolicy, roll_out
from goengine.playout.policies import Policies, TreePolicy
from goengine.playout.softmax import SHEET
from goengine.playout.state import STATE, start_from


class Simulator(NamedTuple):
    rollout_policy: RolloutPolicy
    tree_policy: TreePolicy
    replies: Array  # shared by the threads
    root: Record  # a STATE
    rollout: Record
    sheet: Record


def new_simulator(policies: Policies, replies: Array | None = None) -> Simulator:
    scratch = map(new_record, (STATE, ROLLOUT, SHEET))
    return Simulator(policies.rollout, policies.tree, new_replies() if replies is None else replies, *scratch)


def new_replies() -> Array:
    return np.zeros((3, POINTS), REPLY)


@kernel
def sum_rollouts(position: Position, random: Record, simulator: Simulator, count: int, total: Array) -> int:
    """Add up the ownership at the end of `count` rollouts, and return how many moves they took."""
    rollout = simulator.rollout
    ownership = local_array(POINTS, np.float32)
    moves = 0
    start_from(simulator.root, simulator.rollout_policy.weights, position)
    for _ in range(count):
        copy(rollout.state, simulator.root)
        moves += roll_out(rollout, simulator.rollout_policy, position.to_move, simulator.replies, 0.0, random)
        count_area(rollout.state.board, ownership)
        for point in range(POINTS):
            total[point] += ownership[point]
    return moves
