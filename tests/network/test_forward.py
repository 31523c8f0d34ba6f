import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pytest

from goengine.jit.formats import BFLOAT16, FLOAT32, INT8, INT16, Format
from goengine.jit.processor import FEATURES
from goengine.network.design import Design, new_network
from goengine.network.forward import assist, forward, new_team, on_kernels
from goengine.network.gradients import has_backward_kernels
from goengine.network.katago import parse_katago
from goengine.network.kernels.transforms import best_tile, matrices
from goengine.network.layers import OUTPUTS
from goengine.network.operation import Layer, operations
from goengine.network.operations import convolution
from goengine.network.operations.activation import Function
from goengine.network.program import build_program, tensor_view
from tests.network.models import DIRECT, TRANSFORMERS, KataGoWriter, direct_forward, random_inputs
from tests.support import ROOT

NETWORKS = {
    "ours": new_network(Design(3, 48, groups=True)),
    "relu": parse_katago(KataGoWriter(8).content),
    "mish": parse_katago(KataGoWriter(15).content),
    **{name: parse_katago(writer.content) for name, writer in TRANSFORMERS.items()},
}
SIZES = [(2, 2), (7, 7), (9, 9), (13, 13), (19, 19), (25, 25), (4, 11), (25, 2)]
# The root mean square error of the trunk, as a share of its own. A wrong row or tap costs more than any of these.
ERRORS = {FLOAT32: 2e-5, INT16: 2e-3, BFLOAT16: 8e-3, INT8: 3e-2}


def check_against_a_direct_pass(name, size, form):
    network = NETWORKS[name]
    planes, scalars = random_inputs(network, *size)
    with patch.object(convolution, "_LEAST_PACKED", 1000 * (name == "ours")):  # These are far smaller than KataGo's.
        program = build_program(network, *size, form, keep=["trunk"])
    run = on_kernels(network, program, [*OUTPUTS, "trunk"])
    expected = direct_forward(network, planes, scalars)

    # What the first position leaves behind must not matter.
    found = run(np.stack([~planes & 0xFFFFF, planes]), np.stack([-scalars, scalars]))

    errors = (
        np.square(found["trunk"][1] - expected["trunk"]).mean(2) ** 0.5 / np.square(expected["trunk"]).mean() ** 0.5
    )
    assert np.square(errors).mean() ** 0.5 < ERRORS[form], (name, size, form)
    assert errors.max() < 5 * ERRORS[form], (name, size, form)
    for output in OUTPUTS:
        np.testing.assert_allclose(found[output][1], expected[output], atol=25 * ERRORS[form])


@pytest.mark.parametrize("tile", [3, 4, 5])
def test_winograds_matrices_convolve_a_line(tile):
    random = np.random.default_rng(0)
    output, filters, data = matrices(tile)
    line = random.normal(size=tile + 2)
    weights = random.normal(size=3)

    assert output @ (filters @ weights * (data @ line)) == pytest.approx(np.correlate(line, weights))


def test_the_cases_below_use_every_tile_operation_and_function():
    layers = [layer for network in NETWORKS.values() for layer in network.layers]

    assert {best_tile(*size) for size in SIZES} == {3, 4, 5}
    assert {type(layer) for layer in layers} == set(operations().values())
    assert {getattr(layer, "function", Function.RELU) for layer in layers} == set(Function)
    assert set(DIRECT) == set(operations())


def test_an_operation_that_lacks_a_part_cannot_be_made():
    @dataclass(frozen=True)
    class Unfinished(Layer):
        shape = step = in_torch = operations()["pooling"].shape

    with pytest.raises(TypeError, match="gradient"):
        Unfinished("name", "source")


def test_only_networks_whose_layers_all_have_gradients_use_the_backward_kernels():
    assert [name for name, network in NETWORKS.items() if has_backward_kernels(network)] == ["ours", "relu"]


def test_the_heads_are_not_part_of_the_trunk():
    trunk = NETWORKS["ours"].trunk

    assert {"stem", "block0.first", "block2.second"} <= trunk
    assert not {"block1.shift", "policy.local", "value.local", "ownership"} & trunk


@pytest.mark.parametrize("form", Format)
@pytest.mark.parametrize("name", NETWORKS)
def test_kernels_agree_with_a_direct_forward_pass(name, form):
    for size in SIZES:
        check_against_a_direct_pass(name, size, form)


AVX2 = "+sse2,+avx,+avx2,+fma"


@pytest.mark.parametrize(
    ("features", "needs", "cases"),
    [
        (AVX2, "avx2", [("mish", "int16"), ("learned", "int16")]),
        (f"{AVX2},+avxvnni", "avx512vnni", [("relu", "int8")]),
        (
            "+neon",
            "sse2",
            [("fixed", "int8"), ("mish", "int8")],
        ),  # ARM's layout and signed bytes, without its instruction
    ],
    ids=["avx2", "avx-vnni", "arm"],
)
def test_kernels_for_other_processors(features, needs, cases):
    if needs not in FEATURES or set(features.replace("+", "").split(",")) == FEATURES:
        pytest.skip(f"this processor has no {needs}")
    # The kernels are written for those features, and LLVM then compiles them for this processor.
    script = f"""
import numba
from goengine.jit import cache
digest = cache.source_digest
cache.source_digest = lambda folder: "{features}" + digest(folder)
numba.config.CPU_FEATURES = "{features}"
from goengine.jit import processor
numba.config.CPU_FEATURES = None
assert processor.LANES < 16
from tests.network import test_forward as tests
for name, form in {cases}:
    tests.test_kernels_agree_with_a_direct_forward_pass(name, tests.Format(form))
"""
    environment = os.environ | {"NUMBA_OPT": "1"}
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, env=environment)

    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("form", [FLOAT32, INT16, INT8])
@pytest.mark.parametrize("name", ["mish", "learned"])
@pytest.mark.parametrize(("size", "parts"), [((19, 19), 2), ((9, 7), 3), ((3, 3), 16)])
def test_threads_that_share_an_evaluation_get_one_threads_answer(name, form, size, parts):
    network = NETWORKS[name]
    program = build_program(network, *size, form)
    planes, scalars = random_inputs(network, *size)
    alone = on_kernels(network, program)(planes[None], scalars[None])
    team = new_team(program, 3)
    done = threading.Event()
    team.planes[1, : planes.size] = planes.ravel()

    def help_until_done(thread):
        while not done.is_set():
            assist(program, team, thread)

    helpers = [threading.Thread(target=help_until_done, args=(thread,)) for thread in (0, 2)]
    assist(program, team, 0)
    for helper in helpers:
        helper.start()
    try:
        for _ in range(3):
            forward(program, team, 1, scalars, parts)
    finally:
        done.set()

    # In int8, each part of a 3x3 convolution finds its own scale.
    tolerance = 0.2 if (name, form) == ("mish", INT8) else 0
    for output in OUTPUTS:
        found = tensor_view(network, program, team.memories[1], output)
        np.testing.assert_allclose(found, alone[output][0], atol=tolerance, rtol=0)


@pytest.mark.parametrize("name", NETWORKS)
def test_the_torch_twin_agrees_with_the_kernels(name):
    pytest.importorskip("torch", reason="the extra `train` is not installed")
    from goengine.network.twin import on_device

    network = NETWORKS[name]
    planes, scalars = random_inputs(network, 9, 7)

    found = on_kernels(network, build_program(network, 9, 7))(planes[None], scalars[None])
    expected = on_device(network, "torch-cpu")(planes[None], scalars[None])

    for output in OUTPUTS:
        np.testing.assert_allclose(found[output], expected[output], atol=5e-4)
