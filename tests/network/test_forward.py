import subprocess
import sys

import numpy as np
import pytest

from goengine.network.design import Design, new_network
from goengine.network.forward import forward
from goengine.network.katago import parse_katago
from goengine.network.layers import OUTPUTS
from goengine.network.program import build_program, new_memory, tensor_view
from goengine.network.winograd import best_tile, matrices
from tests.network.models import KataGoWriter, direct_forward, random_inputs
from tests.support import ROOT

NETWORKS = {
    "ours": new_network(Design(3, 32)),
    "relu": parse_katago(KataGoWriter(8).content),
    "mish": parse_katago(KataGoWriter(15).content),
}
SIZES = [(2, 2), (7, 7), (9, 9), (13, 13), (19, 19), (25, 25), (4, 11), (25, 2)]


@pytest.mark.parametrize("tile", [3, 4, 5])
def test_winograds_matrices_convolve_a_line(tile):
    random, (output, filters, data) = np.random.default_rng(0), matrices(tile)
    line, weights = random.normal(size=tile + 2), random.normal(size=3)

    assert output @ (filters @ weights * (data @ line)) == pytest.approx(np.correlate(line, weights))


def test_the_sizes_below_use_every_tile():
    assert {best_tile(*size) for size in SIZES} == {3, 4, 5}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", NETWORKS)
def test_kernels_agree_with_a_direct_forward_pass(name, size):
    network = NETWORKS[name]
    program, (planes, scalars) = build_program(network, *size), random_inputs(network, *size)
    memory, expected = new_memory(program), direct_forward(network, planes, scalars)

    forward(program, ~planes.ravel() & 0xFFFFF, -scalars, memory)  # What this leaves behind must not matter.
    forward(program, planes.ravel(), scalars, memory)

    for output in OUTPUTS:
        np.testing.assert_allclose(tensor_view(network, program, memory, output), expected[output], atol=5e-4)


@pytest.mark.parametrize(("features", "lanes"), [("+sse2", 4), ("+avx512f", 16)])
def test_kernels_for_other_vector_widths(features, lanes):
    # LLVM splits or widens the vectors to suit this CPU, so the layout for another can be checked here.
    script = f"""
import numba
from goengine.jit import cache
digest = cache.source_digest
cache.source_digest = lambda module: "{lanes}" + digest(module)
numba.config.CPU_FEATURES = "{features}"
from goengine.jit import vectors
numba.config.CPU_FEATURES = None
assert vectors.LANES == {lanes}
from tests.network import test_forward as tests
for size in tests.SIZES:
    tests.test_kernels_agree_with_a_direct_forward_pass("mish", size)
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", NETWORKS)
def test_the_torch_twin_agrees_with_the_kernels(name):
    torch = pytest.importorskip("torch", reason="the extra `train` is not installed")
    from goengine.network.twin import Twin

    network = NETWORKS[name]
    program, (planes, scalars) = build_program(network, 9, 7), random_inputs(network, 9, 7)
    memory = new_memory(program)

    forward(program, planes.ravel(), scalars, memory)
    tensors = Twin(network)(torch.tensor(planes[None]), torch.tensor(scalars[None]))

    for output in OUTPUTS:
        np.testing.assert_allclose(
            tensor_view(network, program, memory, output), tensors[output][0].detach(), atol=5e-4
        )
