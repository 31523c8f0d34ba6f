from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from goengine.jit.atomics import atomic_add, compare_and_set, release
from goengine.jit.kernel import kernel
from goengine.jit.memory import aligned_zeros, local_array, new_record
from goengine.jit.random import new_random, random_below
from goengine.jit.vectors import LANES, exp, load, store


def test_atomics_lose_no_update_between_threads():
    @kernel
    def work(record):
        for _ in range(200_000):
            atomic_add(record, "count", 1)
            atomic_add(record, "total", 0.5)
            if compare_and_set(record, "lock", 0, 1):
                record.guarded += 1
                release(record, "lock", 0)
                atomic_add(record, "entered", 1)

    record = new_record(
        np.dtype([("total", "f8"), *((name, "i4") for name in ("count", "lock", "guarded", "entered"))])
    )
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [record] * 4))

    assert (record["count"], record["total"], record["guarded"]) == (800_000, 400_000, record["entered"])


def test_a_local_array_is_zeroed_each_time_that_it_is_made():
    @kernel
    def total():
        result = 0
        for value in range(1, 4):
            array = local_array(5, np.int16)
            array[4] += value
            result += array[4]
        return result

    assert total() == 6


def test_the_vector_exponential():
    @kernel
    def apply(values):
        for at in range(0, len(values), LANES):
            store(values, at, exp(load(values, at)))

    values = aligned_zeros(1024)
    values[:] = np.linspace(-60, 60, 1024)
    expected = np.exp(values.clip(-40, 40).astype(float))

    apply(values)

    assert values.ctypes.data % 64 == 0
    np.testing.assert_allclose(values, expected, rtol=1e-5)


def test_random_numbers_repeat_by_seed_and_are_even():
    first, second = new_random(1), new_random(1)

    draws = [random_below(first, 6) for _ in range(6000)]

    assert draws[:50] == [random_below(second, 6) for _ in range(50)]
    assert np.bincount(draws).tolist() == [pytest.approx(1000, abs=100)] * 6
