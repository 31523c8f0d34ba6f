"""Positions that are chosen for training, and their encoding as samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goengine.board.points import BLACK, PASS, POINTS, reading_order
from goengine.board.position import LEGAL, Position, fill_legality
from goengine.jit.kernel import Array
from goengine.network.inference import encode_positions
from goengine.network.layers import Inputs, Network
from goengine.training.samples import Samples


class Example(NamedTuple):
    position: Position
    legality: Array
    played: int = PASS  # the next move, if there is one


def new_example(position: Position, played: int = PASS) -> Example:
    example = Example(position, np.zeros(POINTS, np.uint8), played)
    fill_legality(position, example.legality)
    return example


def grid_of(examples: Sequence[Example]) -> Array:
    """Return the points of their board, as [y, x]."""
    size = int(examples[0].position.board.width)
    return np.array(reading_order(size, size)).reshape(size, size)


def inputs(examples: Sequence[Example], network: Network | Inputs) -> Samples:
    """Return the samples' "planes" and "scalars"."""
    planes, scalars = encode_positions(network, [example.position for example in examples])
    return {"planes": planes, "scalars": scalars}


def policy_targets(examples: Sequence[Example], chances: Array) -> Samples:
    """Return "policy" and "pass", from a row for each example of chances by point."""
    grid = grid_of(examples)
    legality = np.array([example.legality for example in examples])
    # A record may hold a move that our reading of its rules forbids.
    policy = np.where((legality == LEGAL) | (chances > 0), chances, -1).astype(np.float16)
    return {"policy": np.ascontiguousarray(policy[:, grid]), "pass": policy[:, PASS].copy()}


def move_samples(examples: Sequence[Example], network: Network) -> Samples:
    """Return samples whose target is the move that was played."""
    played = np.array([example.played for example in examples])[:, None] == np.arange(POINTS)
    on_board = {"played": np.ascontiguousarray(played[:, grid_of(examples)], np.int8)}
    return inputs(examples, network) | policy_targets(examples, played) | on_board


def result_targets(examples: Sequence[Example], result: Array, margin: Array, ownership: Array) -> Samples:
    """Return "outcome", "margin" and "ownership". The arguments are Black's, with ownership as [example, y, x]."""
    sign = np.array([1 if example.position.to_move == BLACK else -1 for example in examples])
    win = (1 + sign * result) / 2
    return {
        "outcome": np.stack([win, 1 - win, 0 * win], 1).astype(np.float32),
        "margin": (sign * margin).astype(np.float32),
        "ownership": np.rint(127 * sign[:, None, None] * ownership).astype(np.int8),
    }
