from functools import reduce

import numpy as np
import pytest
import torch

from goengine.jit.formats import INT8, LOWEST_BYTE
from goengine.jit.memory import new_record
from goengine.network.design import Design, new_network
from goengine.network.kernels.direct_gradient import _add_filters, gradient_scratch
from goengine.network.layout import STEP
from goengine.network.operation import Target
from goengine.network.program import build_program
from goengine.network.twin import TorchNetwork
from goengine.training.distill import Distillation
from goengine.training.learner import Learner
from goengine.training.optimiser import Muon, orthogonalised
from goengine.training.soap import Soap, _Stack
from tests.training.support import lesson

LOSSES = Distillation.losses


@pytest.mark.parametrize(("size", "channels", "count"), [(7, 16, 5), (9, 20, 6), (19, 32, 19)])
def test_backward_kernels_give_torchs_gradients(size, channels, count):
    student, batch = lesson(Design(3, channels, groups=True), size, count)
    fast = Learner(TorchNetwork(student), LOSSES, 2)
    slow = Learner(TorchNetwork(student), LOSSES, 1, use_kernels=False)

    for _ in range(2):  # The second pass finds the first one's leavings in its memory.
        assert fast.find_gradients(batch) == pytest.approx(slow.find_gradients(batch), rel=1e-4)
        for name, expected in slow.twin.named_parameters().items():
            error = (fast.twin.named_parameters()[name].grad - expected.grad).norm()
            assert error <= 0.01 * expected.grad.norm(), name
    assert fast.measure(batch, ["lead_error"]) == pytest.approx(slow.measure(batch, ["lead_error"]), rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(("size", "channels"), [(5, 16), (9, 20), (12, 32), (19, 48)])
@pytest.mark.parametrize(("rounding", "least", "most"), [("in_int8", 1e-3, 0.1), ("in_int16", 3e-5, 0.04)])
def test_gradients_in_integers_are_near_those_in_float32(size, channels, rounding, least, most):
    student, batch = lesson(Design(2, channels, groups=True), size, 9)
    rounded, exact = (Learner(TorchNetwork(student), LOSSES, 1, **{rounding: choice}) for choice in (True, False))
    loss = exact.find_gradients(batch)

    for _ in range(2):
        assert rounded.find_gradients(batch) == pytest.approx(loss, rel=0.01)
        found = rounded.twin.named_parameters()
        errors = {
            name: (found[name].grad - value.grad).norm() / (value.grad.norm() + 1e-9)
            for name, value in exact.twin.named_parameters().items()
            if not name.startswith("policy")  # A random teacher's policy is flat, so this gradient is nearly nothing.
        }
        assert max(errors.values()) < most and errors["block0.first.weights"] > least


@pytest.mark.parametrize(("size", "depth", "channels"), [(2, 16, 16), (6, 32, 16), (13, 16, 48), (19, 32, 32)])
def test_the_filters_gradient_is_exact_for_numbers_that_are_bytes(size, depth, channels):
    random = np.random.default_rng(size)
    layout = build_program(new_network(Design(1, 16)), size, size).layout
    step = new_record(STEP)
    step.is_image, step.stride, step.channels = True, depth, channels
    image, flow = (np.zeros((layout.points // layout.row + 2, layout.row, n), np.float32) for n in (depth, channels))
    board = np.s_[1 : size + 1, 1 : size + 1]
    image[board] = random.integers(LOWEST_BYTE + 256, size=(size, size, depth))
    flow[board] = random.integers(-127, 128, (size, size, channels))
    image[1, 1], flow[1, 1] = LOWEST_BYTE + 255, 127
    image[size + 2 :] = 99  # whatever tensor comes next
    flow *= np.logspace(0, -6, channels, dtype=np.float32)
    needed = gradient_scratch(depth, Target(size, size, layout.tile, INT8))
    scratch = np.zeros(2 * needed, np.float32)
    total = np.zeros((3, 3, depth, channels), np.float32)

    _add_filters(layout, step, image.ravel(), flow.ravel(), scratch, total.ravel())

    for y, x in np.ndindex(3, 3):
        expected = np.einsum("yxi,yxo->io", image[y : y + size, x : x + size], flow[board], dtype=np.float64)
        assert (np.abs(total[y, x] - expected) <= 1e-4 * np.abs(expected).max(0)).all()
    assert not scratch[needed:].any()


@pytest.mark.parametrize("optimiser", [Muon, Soap])
def test_a_restored_optimiser_takes_the_same_step(optimiser):
    student, batch = lesson(Design(1, 16), 5, 8)
    first = Learner(TorchNetwork(student), LOSSES, 1, optimiser=optimiser)
    first.step(batch, 1.0)
    second = Learner(TorchNetwork(first.twin.to_network()), LOSSES, 1, optimiser=optimiser)
    second.optimiser.restore(first.optimiser.state())

    first.step(batch, 1.0)
    second.step(batch, 1.0)

    for name, value in first.twin.named_parameters().items():
        assert torch.equal(value, second.twin.named_parameters()[name]), name


def test_soap_is_adam_in_the_eigenvectors_of_each_axis():
    random = np.random.default_rng(0)
    gradients = random.normal(size=(6, 2, 9, 4, 5))  # step, layer, tap, in, out
    weights = [torch.zeros(3, 3, 4, 5) for _ in range(2)]
    stack = _Stack(weights)
    expected = np.zeros((2, 180))

    for step, pair in enumerate(gradients, 1):
        for layer, gradient in enumerate(pair):
            weights[layer].grad = torch.tensor(gradient, dtype=torch.float32).view(3, 3, 4, 5)
        stack.step(step, 1e-3)
    for layer in range(2):
        squares = 0
        for step in range(1, 7):
            seen = gradients[:step, layer]
            moments = (np.einsum(f"stio,{axes}", seen, seen) for axes in ("sxio->tx", "stxo->ix", "stix->ox"))
            basis = reduce(np.kron, [np.linalg.eigh(each)[1] for each in moments])
            squares += (seen[-1].ravel() @ basis) ** 2
            expected[layer] -= 1e-3 * basis @ (seen.mean(0).ravel() @ basis / np.sqrt(squares / step))

    assert torch.stack(weights).flatten(1).numpy() == pytest.approx(expected, abs=2e-5)


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(1, 16, 144, generator=torch.manual_seed(0)) * torch.logspace(0, -1.5, 16)[:, None]

    values = torch.linalg.svdvals(orthogonalised(matrix))

    assert 0.6 < values.min() <= values.max() < 1.3
