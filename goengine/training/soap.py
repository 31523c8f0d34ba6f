"""SOAP (Vyas and others, 2024): Adam, in the eigenvectors of each axis of a layer's gradient.

Neighbouring taps and channels see nearly the same input, so a few directions hold most of a gradient, and most of its
noise. Adam along the eigenvectors gives the faint directions as large a step as those. Layers of one shape are stacked,
because a call of torch for each would take longer than the arithmetic.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import torch

from goengine.jit.kernel import Array
from goengine.network.twin import TorchNetwork
from goengine.training.optimiser import Optimiser

_RATE = 0.003
_DECAY = 0.06
_VECTOR_RATE = 0.0015  # of scales and biases, which have plain Adam and no decay
_MOMENTUM = 0.95
_SQUARES_MOMENTUM = 0.99
_WARM_UP_STEPS = 150
_REFRESH = 20  # steps between two findings of the eigenvectors
_SETTLED_STEPS = 1000
_SETTLED_REFRESH = 100  # and after so many, when they change slowly. A GPU waits while they are found.
_EPSILON = 1e-8


def _rotated(stack: torch.Tensor, bases: Sequence[torch.Tensor]) -> torch.Tensor:
    """Express [layer, tap, in, out] in a basis [layer, old, new] for each of the last three axes."""
    taps, inputs, outputs = bases
    stack = (taps.mT @ stack.flatten(2)).view_as(stack)
    return inputs.mT[:, None] @ (stack.flatten(1, 2) @ outputs).view_as(stack)


def _eigenvectors(moments: torch.Tensor) -> torch.Tensor:
    """They come in the order of their eigenvalues, so the mean squares kept for the last ones still roughly fit."""
    size = moments.diagonal(dim1=1, dim2=2).mean(1)[:, None, None] + _EPSILON**3
    matrices = (moments / size).cpu() + 1e-6 * torch.eye(moments.shape[1])  # Not every GPU has eigh.
    return torch.linalg.eigh(matrices).eigenvectors.to(moments.device)


def _adam(
    mean: torch.Tensor,
    squares: torch.Tensor,
    gradient: torch.Tensor,
    steps: int,
    rotated: Callable[[torch.Tensor], torch.Tensor] = lambda same: same,
) -> torch.Tensor:
    """Update Adam's two running means, and return its step. That and `squares` are in the rotated basis."""
    mean.lerp_(gradient, max(1 - _MOMENTUM, 1 / steps))
    squares.lerp_(rotated(gradient).square(), max(1 - _SQUARES_MOMENTUM, 1 / steps))
    return rotated(mean) / (squares.sqrt() + _EPSILON)


class _Stack:
    """The convolutions of one shape."""

    def __init__(self, weights: list[torch.Tensor]) -> None:
        self._weights = weights
        self._mean = torch.zeros_like(torch.stack(weights).flatten(1, 2))
        self._squares = torch.zeros_like(self._mean)
        self._moments = [self._mean.new_zeros(len(weights), side, side) for side in self._mean.shape[1:]]
        self._bases = [torch.zeros_like(moments) for moments in self._moments]

    def tensors(self) -> list[torch.Tensor]:
        return [self._mean, self._squares, *self._moments, *self._bases]

    def step(self, steps: int, rate: float) -> None:
        gradient = torch.stack([each.grad for each in self._weights if each.grad is not None]).flatten(1, 2)
        for axis, (moments, basis) in enumerate(zip(self._moments, self._bases, strict=True), 1):
            lines = gradient.movedim(axis, 1).flatten(2)
            moments.lerp_(lines @ lines.mT, max(1 - _SQUARES_MOMENTUM, 1 / steps))
            if steps < _REFRESH or steps % (_REFRESH if steps < _SETTLED_STEPS else _SETTLED_REFRESH) == 0:
                basis.copy_(_eigenvectors(moments))
        update = _adam(self._mean, self._squares, gradient, steps, lambda stack: _rotated(stack, self._bases))
        updates = _rotated(update, [basis.mT for basis in self._bases]).view(-1, *self._weights[0].shape)
        torch._foreach_mul_(self._weights, 1 - rate * _DECAY)
        torch._foreach_sub_(self._weights, updates.unbind(), alpha=rate)


class Soap(Optimiser):
    warm_up_steps = 1  # It counts its own, since it may take over a run from another optimiser.

    def __init__(self, twin: TorchNetwork) -> None:
        super().__init__(twin)
        by_shape = defaultdict(list)
        for value in self._parameters.values():
            if value.dim() == 4:
                by_shape[value.shape].append(value)
        self._stacks = [_Stack(weights) for weights in by_shape.values()]
        self._others = [value for value in self._parameters.values() if value.dim() != 4]
        self._mean = torch.zeros(sum(value.numel() for value in self._others), device=twin.device)
        self._squares = torch.zeros_like(self._mean)
        self._steps = torch.zeros((), dtype=torch.int64)

    @torch.no_grad()
    def follow(self, rate: float) -> None:
        steps = int(self._steps.add_(1))
        rate = min(rate, steps / _WARM_UP_STEPS)
        for stack in self._stacks:
            stack.step(steps, rate * _RATE)
        gradient = torch.cat([value.grad.flatten() for value in self._others if value.grad is not None])
        update = _adam(self._mean, self._squares, gradient, steps)
        values = [value.view(-1) for value in self._others]
        torch._foreach_sub_(values, update.split([value.numel() for value in values]), alpha=rate * _VECTOR_RATE)
        self._average_recent(steps)

    def _tensors(self) -> dict[str, torch.Tensor]:
        tensors = [self._steps, self._mean, self._squares, *(it for stack in self._stacks for it in stack.tensors())]
        return {f"soap/{index}": tensor for index, tensor in enumerate(tensors)}

    def state(self) -> dict[str, Array]:
        return super().state() | {name: tensor.cpu().numpy() for name, tensor in self._tensors().items()}

    def restore(self, state: dict[str, Array]) -> None:
        """Of another optimiser's state, only the mean of the weights is of use."""
        super().restore(state)
        if "soap/0" in state:
            for name, tensor in self._tensors().items():
                tensor.copy_(torch.tensor(state[name]))
