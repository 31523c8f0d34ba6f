"""The learned weights of the rollout policy and the tree policy: their file, and the tables that kernels read."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from goengine.archives import Arrays, read_arrays, save_arrays
from goengine.board.points import WHITE
from goengine.errors import GoError
from goengine.features.patterns import DIAMOND, SIDES, is_sensible, seen_by
from goengine.jit.kernel import Array, kernel
from goengine.playout.learned import FACTORS, NO_PATTERN, RESPONSE, RolloutPolicy
from goengine.playout.state import MAX_WEIGHT
from goengine.playout.tactics import TACTICS
from goengine.playout.vocabulary import NEAR, TACTIC, Numbers, Vocabulary

BUILTIN_POLICIES = Path(__file__).parents[1] / "data" / "rollouts.npz"
FORMAT_VERSION = 1
MAX_BYTES = 64 << 20  # unpacked

_UNIT = 1024  # the integer weight of a square whose learned weight is 0
_LARGEST = 8.0  # in size, of a weight that is used as a factor


class TreePolicy(NamedTuple):
    numbers: Numbers
    weights: Array


@dataclass(frozen=True)
class Policies:
    vocabulary: Vocabulary
    rollout_weights: Array  # float32, by feature
    tree_weights: Array
    notes: dict[str, Any] = field(default_factory=dict)  # how they were made

    @cached_property
    def tree(self) -> TreePolicy:
        return TreePolicy(self.vocabulary.numbers(), self.tree_weights)

    @cached_property
    def rollout(self) -> RolloutPolicy:
        numbers = self.tree.numbers
        factors = np.exp(self.rollout_weights.clip(-_LARGEST, _LARGEST))
        weights = np.zeros(len(numbers.squares), np.int64)
        _pack(numbers.squares, np.rint(_UNIT * factors).clip(1, MAX_WEIGHT).astype(np.int64), weights)
        by_row = factors[numbers.responses] * factors[NEAR + np.arange(DIAMOND) // SIDES]
        levels = np.rint(np.log(by_row / FACTORS[0]) / np.log(FACTORS[1] / FACTORS[0])).clip(0, len(FACTORS) - 1)
        slots = numbers.response_rows
        responses = np.zeros(len(numbers.response_rows), RESPONSE)
        responses["pattern"] = np.where(slots, slots >> 32, NO_PATTERN)
        responses["levels"] = levels.astype(np.uint8)[slots & 0xFFFFFFFF]
        return RolloutPolicy(weights, responses, factors[TACTIC : TACTIC + TACTICS])


def untrained_policies(vocabulary: Vocabulary | None = None) -> Policies:
    """Return policies to which every sensible move is alike."""
    if vocabulary is None:
        vocabulary = Vocabulary(*np.zeros((3, 0), np.int64))
    return Policies(vocabulary, np.zeros(len(vocabulary), np.float32), np.zeros(len(vocabulary), np.float32))


@kernel
def _pack(squares: Array, by_feature: Array, weights: Array) -> None:
    for square in range(len(squares)):
        if is_sensible(square):
            weights[square] += by_feature[squares[square]]
            weights[seen_by(WHITE, square)] += by_feature[squares[square]] << 32


def save_policies(policies: Policies, path: Path) -> None:
    description = json.dumps({"version": FORMAT_VERSION, "notes": policies.notes}).encode()
    arrays = asdict(policies.vocabulary) | {"policies": np.frombuffer(description, np.uint8)}
    arrays |= {"rollout": policies.rollout_weights.astype(np.float16), "tree": policies.tree_weights.astype(np.float16)}
    save_arrays(path, arrays, compress=True)


def load_policies(path: Path) -> Policies:
    """Raise GoError if the file cannot be used."""
    try:
        return _from_arrays(read_arrays(path, MAX_BYTES))
    except GoError as error:
        cause = str(error)
    except OSError as error:
        cause = str(error.strerror)
    except (ValueError, LookupError, TypeError, RuntimeError):
        cause = "the file is damaged, or was not made by `goengine train playout`"
    raise GoError(f"cannot load the rollout policy {path}: {cause}")


def _from_arrays(archive: Arrays) -> Policies:
    description = json.loads(archive["policies"].tobytes())
    if description["version"] != FORMAT_VERSION:
        raise GoError(f"format version {description['version']!r} needs a newer goengine; this reads {FORMAT_VERSION}")
    vocabulary = Vocabulary(*(archive[name] for name in ("squares", "responses", "diamonds")))
    rollout, tree = (np.asarray(archive[name], np.float32) for name in ("rollout", "tree"))
    fits = vocabulary.is_valid() and rollout.shape == tree.shape == (len(vocabulary),)
    if not (fits and np.abs([rollout, tree]).max() < 1000):
        raise GoError("its patterns or weights are damaged")
    return Policies(vocabulary, rollout, tree, dict(description["notes"]))
