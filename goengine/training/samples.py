"""Training samples: a network's inputs and its targets, for positions on one size of board."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from goengine.archives import read_arrays
from goengine.errors import GoError
from goengine.jit.kernel import Array

# Arrays by name, with one sample in each row, from the view of the player to move:
#   planes     int64 [y, x]      the bits of the input planes
#   scalars    float32 [scalar]
#   policy     float16 [y, x]    a probability, or -1 where a move is not legal
#   pass       float16
#   outcome    float32 [3]       the chances of a win, a loss and no result
#   score      float32 [3]       the mean margin, its deviation and the lead, in points
#   margin     float32           by which the game was won, where no teacher gives a score
#   ownership  int8 [y, x]       in 127ths
#   hint       int8 [y, x, n]    a digest of the teacher's trunk, in units of 1 / HINT_SCALE
#   played     int8 [y, x]       1 on the move that the record goes on with, if it does
#   reward, baseline, temperature, rollout    float32; see `policy_games.py`
# A method stores only those that it needs.
Samples: TypeAlias = dict[str, Array]

HINT_SCALE = 16
_IMAGES = ("planes", "policy", "ownership", "hint", "played")


def sample_count(samples: Samples) -> int:
    return len(samples["planes"])


def sample_cost(size: int) -> int:
    """Return the work of one sample, in points. Below 11x11 it hardly falls, for what is spent on each sample."""
    return max(size, 11) ** 2


def board_size(samples: Samples) -> int:
    return samples["planes"].shape[1]


def rows(samples: Samples, which: slice | Array) -> Samples:
    return {name: array[which] for name, array in samples.items()}


def joined(parts: Sequence[Samples]) -> Samples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def turned(samples: Samples, symmetry: int) -> Samples:
    """Return views of the samples under one of the board's 8 symmetries."""

    def turn(image: Array) -> Array:
        image = image[:, :: -1 if symmetry & 1 else 1, :: -1 if symmetry & 2 else 1]
        return image.swapaxes(1, 2) if symmetry & 4 else image

    return {name: turn(array) if name in _IMAGES else array for name, array in samples.items()}


def load_arrays(path: Path) -> dict[str, Array]:
    try:
        return read_arrays(path)
    except GoError as error:
        raise GoError(f"{path} is damaged") from error
