"""The rank policy: how likely a person of any rank is to choose each move. It is a head on the levels' network.

Two hidden layers turn a move's features into three terms, and its logit is their polynomial in the rank. One pass
therefore serves every rank, and ranks with few games borrow from their neighbours.
"""

import json
import zlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from goengine.archives import read_arrays, save_arrays
from goengine.board.ranks import parse_rank
from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.move_features import LEVELS_NETWORK, MoveFeatures

FORMAT_VERSION = 1
BUILTIN_RANK_POLICY = LEVELS_NETWORK.with_name("levels.npz")
RANKS = range(parse_rank("25k"), parse_rank("7d") + 1)  # that it learns from
MIDDLE_RANK = parse_rank("9k")
TERMS = 3

_RANK_SCALE = 10


@dataclass(frozen=True)
class RankPolicy:
    local: Array  # the first layer's weights for a move's own features
    shared: Array  # and for the position's
    first_bias: Array
    second: Array
    second_bias: Array
    terms: Array  # from the second layer
    direct: Array  # the terms again, from the first feature, which is the network's own logit
    estimator: Array  # see `engine/rank_estimate.py`

    def log_chances(self, features: MoveFeatures, ranks: ArrayLike) -> Array:
        """Return the logarithm of each legal move's chance, as [move, rank]. There must be a legal move."""
        bias = _product(features.shared, self.shared) + self.first_bias
        first = np.maximum(_product(features.local, self.local) + bias, 0)
        second = np.maximum(_product(first, self.second) + self.second_bias, 0)
        logits = (second @ self.terms + features.local[:, :1] * self.direct) @ rank_powers(ranks).T
        logits -= logits.max(0)
        return logits - np.log(np.exp(logits).sum(0))


def _product(inputs: Array, weights: Array) -> Array:
    """Multiply without BLAS, whose threads would go on spinning on the other cores after each call."""
    return np.einsum("...i,ij->...j", inputs, weights)


def rank_powers(ranks: ArrayLike) -> Array:
    """Return what the terms are multiplied by, as [rank, term]. A rank outside RANKS counts as the nearest inside."""
    scaled = (np.clip(ranks, RANKS[0], RANKS[-1]) - MIDDLE_RANK) / _RANK_SCALE
    return (scaled[:, None] ** np.arange(TERMS)).astype(np.float32)


def _network_checksum() -> int:
    return zlib.crc32(LEVELS_NETWORK.read_bytes())


def save_rank_policy(policy: RankPolicy, path: Path) -> None:
    description = json.dumps({"version": FORMAT_VERSION, "network": _network_checksum()}).encode()
    save_arrays(path, vars(policy) | {"rank_policy": np.frombuffer(description, np.uint8)}, compress=True)


@cache
def load_rank_policy(path: Path = BUILTIN_RANK_POLICY) -> RankPolicy:
    """Raise GoError if the file cannot be used."""
    try:
        arrays = read_arrays(path)
        description = json.loads(arrays["rank_policy"].tobytes())
        if description["version"] != FORMAT_VERSION:
            raise GoError(f"format version {description['version']!r} needs a newer goengine")
        if description["network"] != _network_checksum():
            raise GoError("it was made for another network; run `goengine train levels`")
        return RankPolicy(*(arrays[each.name] for each in fields(RankPolicy)))
    except (GoError, OSError) as error:
        raise GoError(f"cannot load the rank policy {path}: {getattr(error, 'strerror', error)}") from error
    except (LookupError, ValueError, TypeError) as error:
        raise GoError(f"cannot load the rank policy {path}: it is damaged, or is not one") from error
