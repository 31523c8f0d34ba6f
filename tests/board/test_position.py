import numpy as np
import pytest

from goengine.board.position import POSITION, SUPERKO_MEMORY, copy_position
from goengine.jit.kernel import kernel


@kernel
def copy_in_a_kernel(target, source):
    copy_position(target, source)


@pytest.mark.parametrize("turn", [0, 1, 300, SUPERKO_MEMORY - 1, SUPERKO_MEMORY, 2 * SUPERKO_MEMORY + 5])
def test_a_copy_has_every_field_and_every_hash_in_use(turn):
    noise = np.random.default_rng(turn).bytes(2 * POSITION.itemsize)
    target, source = np.frombuffer(bytearray(noise), POSITION).view(np.recarray)
    source.turn = turn

    copy_in_a_kernel(target, source)

    assert np.array_equal(target.past_hash[:turn], source.past_hash[:turn])
    for name in set(POSITION.names) - {"past_hash"}:
        assert np.asarray(target[name]).tobytes() == np.asarray(source[name]).tobytes(), name
