"""Distillation on a GPU. Each test runs on torch's CPU device, and with CUDA too where there is one."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from goengine.errors import GoError
from goengine.network.design import Design, new_network
from goengine.network.operations.group_pooling import parts_for
from goengine.network.twin import TorchNetwork, find_device
from goengine.training import device_learner
from goengine.training.device_distill import DeviceDistillation
from goengine.training.device_labels import device_labels
from goengine.training.device_learner import DeviceLearner
from goengine.training.device_window import DeviceWindow, sent
from goengine.training.distill import Distillation
from goengine.training.games import Games
from goengine.training.learner import Learner
from goengine.training.positions import plain_examples
from goengine.training.samples import sample_cost, turned
from goengine.training.soap import Soap
from goengine.training.teacher import encode_examples, label, on_cpu, with_hints
from tests.training.support import TEACHER, lesson, open_and_close, train_until

pytestmark = pytest.mark.parametrize("device", ["torch-cpu", *["cuda"] * torch.cuda.is_available()])


@pytest.fixture
def on_gpu(recipe, device, monkeypatch):
    monkeypatch.setattr("goengine.training.device_distill._ROUND_STEPS", 100)
    return replace(recipe, teacher="builtin", explorer=recipe.teacher, reuse=8, groups=True, device=device)


def test_a_tiny_run_lowers_its_loss_and_resumes(on_gpu):
    run = open_and_close(DeviceDistillation(on_gpu))
    before = run._learner.measure(run._validation)

    for rounds in (1, 2):
        train_until(run := DeviceDistillation(on_gpu), rounds)

    first, after = run.progress.metrics
    assert all(after[name] < 0.7 * before[name] for name in ("loss", "policy", "ownership")), (before, after)
    assert after["steps"] == 200 and 0 < first["labelled"] < after["labelled"] < after["trained"] / 7
    with pytest.raises(GoError, match="give that network as --teacher"):
        DeviceDistillation(replace(on_gpu, second_teacher="builtin"))


def test_a_run_from_a_cpu_brings_its_window(on_gpu):
    on_gpu = replace(on_gpu, reuse=100)
    train_until(old := Distillation(replace(on_gpu, device="cpu", reuse=1)), 1)

    train_until(new := DeviceDistillation(on_gpu), 2)

    assert len(new._on_device) == new.progress.labelled > old.progress.labelled


def test_labels_are_those_of_the_kernels(inputs, device):
    examples = plain_examples(Games([inputs], 1000, [5], 0).held_out, 5, 20, np.random.default_rng(0))
    samples = encode_examples(examples, TEACHER, TEACHER)
    samples["can_cycle"][::2] = True
    teacher = with_hints(new_network(Design(2, 16, groups=True), 3), samples)
    expected = label(samples, teacher, on_cpu(teacher, 5))

    found = device_labels(sent(samples, find_device(device)), TorchNetwork(teacher, find_device(device)))

    assert found.keys() == expected.keys() - {"planes", "scalars", "played"}
    for name, tensor in found.items():
        array = tensor.cpu().numpy()
        assert (array.dtype, array.shape) == (expected[name].dtype, expected[name].shape)
        error = np.linalg.norm(array - expected[name].astype(float)) / np.linalg.norm(expected[name].astype(float))
        assert error < (0.1 if device == "cuda" else 0.01), name


def test_gradients_in_bfloat16_are_near_the_exact_ones(device, monkeypatch):
    monkeypatch.setattr(device_learner, "image_type", lambda _: torch.bfloat16)
    student, batch = lesson(Design(3, 16, groups=True), 7, 12)
    fast = DeviceLearner(TorchNetwork(student, find_device(device)), Distillation.losses, Soap)
    slow = Learner(TorchNetwork(student), Distillation.losses, 1, use_kernels=False)

    for symmetry in (0, 5):  # The second replays the first's recording.
        each = {name: np.ascontiguousarray(array) for name, array in turned(batch, symmetry).items()}
        fast.learn(sent(each | parts_for(student, each["planes"]), fast.twin.device), 0.0)
        slow.find_gradients(each)
        slow.optimiser.clip()

        expected = torch.cat([value.grad.flatten() for value in slow.twin.named_parameters().values()])
        assert 0 < (fast._gradient.cpu() - expected).norm() < 0.1 * expected.norm()


def test_a_label_that_is_no_number_leaves_the_weights_finite(device):
    student, batch = lesson(Design(1, 16), 5, 4)
    batch["score"][0] = np.nan
    learner = DeviceLearner(TorchNetwork(student, find_device(device)), Distillation.losses, Soap)

    learner.learn(sent(batch, learner.twin.device), 1.0)

    assert all(value.isfinite().all() for value in learner.twin.named_parameters().values())


def test_the_window_drops_old_samples_and_turns_inputs_and_targets_together(device):
    image = np.arange(25).reshape(1, 5, 5)
    window = DeviceWindow(4, {5: 0.75, 2: 0.25})
    for number in range(5):
        samples = {"planes": image + 100 * number, "hint": image[..., None], "pass": np.array([number])}
        window.add(sent(samples, find_device(device)))
    for size in (2, 3):
        window.add(sent({"planes": np.zeros((2, size, size))}, find_device(device)))

    batches = [window.batch(20 * sample_cost(5), np.random.default_rng(seed)) for seed in range(100)]

    large = [{name: each.cpu().numpy() for name, each in batch.items()} for batch in batches if "hint" in batch]
    assert len(window) == 4 and 60 < len(large) < 90
    assert {number for batch in large for number in batch["pass"]} == {2, 3, 4}
    assert all((it["planes"] == 100 * it["pass"][:, None, None] + it["hint"][..., 0]).all() for it in large)
    expected = {turned({"hint": image}, symmetry)["hint"].tobytes() for symmetry in range(8)}
    assert {sample.tobytes() for batch in large for sample in batch["hint"]} == expected
