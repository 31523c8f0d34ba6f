from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from goengine.jit.atomics import atomic_add, back_off, compare_and_set, release
from goengine.jit.kernel import kernel
from goengine.jit.memory import aligned_zeros, local_array, new_record
from goengine.jit.processor import LANES
from goengine.jit.random import new_random, random_below
from goengine.jit.vectors import exp2, lane_maximum, lane_minimum, lane_sum, load, rough_exp2, store, transpose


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


@pytest.mark.parametrize(("power", "error"), [(exp2, 5e-7), (rough_exp2, 2e-4)])
def test_the_vector_powers_of_two(power, error):
    @kernel
    def apply(values):
        for at in range(0, len(values), LANES):
            store(values, at, power(load(values, at)))

    values = aligned_zeros(1024)
    values[:] = [*np.linspace(-100, 100, 1000), *range(-12, 12)]
    expected = np.exp2(values.astype(float))

    apply(values)

    assert values.ctypes.data % 64 == 0
    np.testing.assert_allclose(values, expected, rtol=error)


def test_reducing_and_transposing_vectors():
    @kernel
    def apply(values):
        transpose(values, 0, LANES, LANES * LANES, LANES)
        return lane_sum(load(values, 0)), lane_minimum(load(values, 0)), lane_maximum(load(values, 0))

    squares = np.random.default_rng(0).integers(-99, 99, (2, LANES, LANES)).astype(np.float32)

    assert apply(squares.ravel()) == (squares[0, 0].sum(), squares[0, 0].min(), squares[0, 0].max())
    assert (squares[1] == squares[0].T).all()


def test_random_numbers_repeat_by_seed_and_are_even():
    first = new_random(1)
    second = new_random(1)

    draws = [random_below(first, 6) for _ in range(6000)]

    assert draws[:50] == [random_below(second, 6) for _ in range(50)]
    assert np.bincount(draws).tolist() == [pytest.approx(1000, abs=100)] * 6


def test_a_thread_that_has_waited_long_sleeps():
    resource = pytest.importorskip("resource")
    back_off(0)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw

    tries = [back_off(1000) for _ in range(200)]

    assert set(tries) == {1001}
    assert resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw - before >= 100


def test_ctrl_c_is_not_lost_while_numba_finds_the_type_of_an_argument():
    interrupts = [KeyboardInterrupt]

    class Interrupted(NamedTuple):
        value: int

        def __iter__(self):
            if interrupts:
                raise interrupts.pop()
            return iter([self.value])

    @kernel
    def value_of(argument):
        return argument.value

    with pytest.raises(KeyboardInterrupt):
        value_of(Interrupted(3))
    assert value_of(Interrupted(3)) == 3
