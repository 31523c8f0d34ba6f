from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from goengine.network.design import Design, new_network
from goengine.network.operations.convolution import Convolution
from goengine.network.twin import TorchNetwork
from goengine.training.distill import Distillation
from goengine.training.learner import Learner
from goengine.training.optimiser import orthogonalised
from goengine.training.positions import Explorer
from goengine.training.teacher import encode_examples, label, on_cpu, with_hints

LOSSES = Distillation.losses


def lesson(design, size, count):
    """Return a student with a hint layer, and samples from a random teacher."""
    student = new_network(design, 1)
    teacher = new_network(Design(1, 16), 2)
    examples = list(islice(Explorer(student, size, np.random.default_rng(0)).examples([]), count))
    samples = encode_examples(examples, student, teacher)
    teacher = with_hints(teacher, samples)
    hint = np.random.default_rng(0).normal(0, 0.1, (1, 1, design.channels, 16)).astype(np.float32)
    student = replace(student, layers=(*student.layers, Convolution("hint", "trunk", hint)))
    return student, label(samples, teacher, on_cpu(teacher, size))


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


def test_a_restored_optimiser_takes_the_same_step():
    student, batch = lesson(Design(1, 16), 5, 8)
    first = Learner(TorchNetwork(student), LOSSES, 1)
    first.step(batch, 1.0)
    second = Learner(TorchNetwork(first.twin.to_network()), LOSSES, 1)
    second.optimiser.restore(first.optimiser.state())

    first.step(batch, 1.0)
    second.step(batch, 1.0)

    for name, value in first.twin.named_parameters().items():
        assert torch.equal(value, second.twin.named_parameters()[name]), name


def test_muon_evens_out_the_singular_values():
    matrix = torch.randn(1, 16, 144, generator=torch.manual_seed(0)) * torch.logspace(0, -1.5, 16)[:, None]

    values = torch.linalg.svdvals(orthogonalised(matrix))

    assert 0.6 < values.min() <= values.max() < 1.3
