"""Random numbers and hashing for kernels. The state is passed in, so threads share none and a seed repeats."""

import numpy as np

from goengine.jit.kernel import Record, inline
from goengine.jit.memory import new_record

RANDOM = np.dtype([("state", np.uint64)], align=True)


def new_random(seed: int | np.random.SeedSequence | None) -> Record:
    """Return a generator; without a seed, an unpredictable one."""
    random = new_record(RANDOM)
    random.state = np.random.default_rng(seed).integers(2**63)
    return random


@inline
def random_below(random: Record, limit: int) -> int:
    """Return an integer from 0 to `limit` - 1, from the high bits of a 64-bit linear congruential generator."""
    random.state = random.state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64((random.state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)))


@inline
def random_fraction(random: Record) -> float:
    """Return a number from 0 up to, but not including, 1."""
    return random_below(random, 1 << 32) / (1 << 32)


@inline
def mix(key: int, value: int) -> int:
    """Return a 64-bit hash of a hash and one more integer."""
    mixed = (np.uint64(key) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return int(np.int64(mixed ^ (mixed >> np.uint64(29))))
