"""Labelling positions with a teacher network's policy, value, score and ownership, and with a digest of its trunk."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from goengine.board.points import SYMMETRIES
from goengine.board.position import LEGAL
from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.calibration import EXACT_ENOUGH, rounded_program
from goengine.network.forward import on_kernels
from goengine.network.inference import can_cycle
from goengine.network.layers import OUTPUTS, Backend, Inputs, Network
from goengine.network.operations.activation import Activation, Function
from goengine.network.operations.convolution import Convolution
from goengine.network.precision import choose_format
from goengine.network.program import build_program
from goengine.training.examples import Example, grid_of, inputs
from goengine.training.samples import HINT_SCALE, Samples, board_size, rows, sample_count, turned

HINTS = 32  # channels of the digest


def encode_examples(examples: Sequence[Example], student: Network | Inputs, teacher: Network | Inputs) -> Samples:
    """Return samples without targets, but with what `label` needs to add them."""
    grid = grid_of(examples)
    samples = inputs(examples, student)
    samples |= {f"teacher_{name}": array for name, array in inputs(examples, teacher).items()}
    samples["legal"] = np.array([example.legality[grid.ravel()] == LEGAL for example in examples])
    samples["played"] = np.array([grid == example.played for example in examples], np.int8)
    samples["can_cycle"] = np.array([can_cycle(example.position) for example in examples])
    return samples


def on_cpu(network: Network, size: int, names: Sequence[str] = (*OUTPUTS, "hint")) -> Backend:
    return on_kernels(network, build_program(network, size, size, EXACT_ENOUGH, names), names)


def for_labels(teacher: Network, size: int, names: Sequence[str] = (*OUTPUTS, "hint")) -> Backend:
    """Return a back end in the fastest format that is accurate for a teacher."""
    return on_kernels(teacher, rounded_program(teacher, size, size, choose_format(teacher, "auto"), names), names)


def _softmax(logits: Array) -> Array:
    grown = np.exp(logits - logits.max(1, keepdims=True))
    return grown / grown.sum(1, keepdims=True)


def label(samples: Samples, teacher: Network, backend: Backend) -> Samples:
    """Turn what `encode_examples` gave into finished samples."""
    count = sample_count(samples)
    size = board_size(samples)
    raw = backend(samples["teacher_planes"], samples["teacher_scalars"])
    logits = np.where(samples["legal"], raw["policy"][..., 0].reshape(count, -1), -np.inf)
    policy = _softmax(np.concatenate([logits, raw["pass"][:, :1]], 1))
    raw["outcome"][~samples["can_cycle"], 2] = -np.inf
    score = raw["score"][:, :3].copy()
    score[:, 1] = np.logaddexp(score[:, 1], 0)
    finished = {name: samples[name] for name in ("planes", "scalars", "played")}
    if "hint" in raw:
        finished["hint"] = np.rint(HINT_SCALE * raw["hint"]).clip(-127, 127).astype(np.int8)
    return finished | {
        "policy": np.where(samples["legal"], policy[:, :-1], -1).astype(np.float16).reshape(count, size, size),
        "pass": policy[:, -1].astype(np.float16),
        "outcome": _softmax(raw["outcome"][:, :3]),
        "score": score * np.array(teacher.score_scales, np.float32),
        "ownership": np.rint(127 * np.tanh(raw["ownership"][..., 0])).astype(np.int8),
    }


def with_hints(
    teacher: Network, samples: Samples, backend: Callable[[Network, Sequence[str]], Backend] | None = None
) -> Network:
    """Give a teacher the output "hint": the main directions in which its trunk varies over the samples.

    Learning to predict them teaches a student more than the outputs alone do. They are stored once and used under
    every symmetry, so only variation that survives turning the board is chosen.
    """
    if "trunk" not in teacher.shapes:
        raise GoError("the teacher has no layer named 'trunk'")
    run = backend(teacher, ["trunk"]) if backend else on_cpu(teacher, board_size(samples), ["trunk"])
    channels = teacher.shapes["trunk"].channels
    seen = {"planes": samples["teacher_planes"], "scalars": samples["teacher_scalars"]}

    def trunk(part: Samples, symmetry: int) -> Array:
        images = run(*map(np.ascontiguousarray, turned(part, symmetry).values()))["trunk"]
        back = {5: 6, 6: 5}.get(symmetry, symmetry)  # Only the quarter turns do not undo themselves.
        return turned({"hint": images}, back)["hint"].reshape(-1, channels)

    count = min(SYMMETRIES - 1, sample_count(seen))
    parts = [rows(seen, slice(first, None, count)) for first in range(count)]
    upright = np.concatenate([trunk(part, 0) for part in parts])
    other = np.concatenate([trunk(part, symmetry) for symmetry, part in enumerate(parts, 1)])
    mean = upright.mean(0)
    shared = (upright - mean).T @ (other - mean) / len(upright)
    variances, directions = np.linalg.eigh(shared + shared.T)
    variances = np.maximum(variances[::-1][:HINTS] / 2, 1e-8)
    directions = directions[:, ::-1][:, :HINTS]
    # Half whitened: strong directions still count for more, but do not drown the rest. The mean variance is 1.
    weights = (directions / variances**0.25 / np.sqrt(np.sqrt(variances).mean())).astype(np.float32)
    projection = Convolution("hint.sum", "trunk", weights[None, None])
    centred = Activation("hint", "hint.sum", np.ones_like(weights[0]), -mean @ weights, Function.IDENTITY)
    layers = [layer for layer in teacher.layers if layer.name not in (projection.name, centred.name)]
    return replace(teacher, layers=(*layers, projection, centred))
