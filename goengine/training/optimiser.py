"""The ways to follow a gradient. Each also keeps a running mean of the weights."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

import torch

from goengine.jit.kernel import Array
from goengine.network.operations.convolution import Convolution
from goengine.network.twin import TorchNetwork

_MUON_RATE = 0.008
_MUON_MOMENTUM = 0.95
_MUON_DECAY = 0.02
_ADAM_RATE = 0.002
_ADAM_DECAY = 0.01
# Pooled inputs hardly differ between positions, so Adam's steps on their weights all add up and must be smaller.
_POOLED_RATE = 0.0005
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Keller Jordan's coefficients
_MAX_GRADIENT = 10.0  # norm
_AVERAGED_STEPS = 100
_PLAIN_RATE = 0.012
_PLAIN_AVERAGED_STEPS = 30


def orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    """Move every singular value of each wide matrix close to 1."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Optimiser(ABC):
    warm_up_steps: ClassVar[int]

    def __init__(self, twin: TorchNetwork) -> None:
        self._parameters = twin.named_parameters()
        self._averages = {name: value.detach().clone() for name, value in self._parameters.items()}

    def step(self, rate: float) -> None:
        if self.clip().isfinite():
            self.follow(rate)

    def clip(self) -> torch.Tensor:
        """Limit the gradient's length, and return what it was."""
        return torch.nn.utils.clip_grad_norm_(self._parameters.values(), _MAX_GRADIENT, foreach=True)

    @abstractmethod
    def follow(self, rate: float) -> None:
        """Follow the parameters' gradients, at `rate` times the full learning rates."""

    def _average_recent(self, steps: float) -> None:
        """Early in a run, the mean is over fewer steps."""
        self._average(max(1 / _AVERAGED_STEPS, 10 / (steps + 9)))

    def _average(self, share: float) -> None:
        torch._foreach_lerp_([*self._averages.values()], [*self._parameters.values()], share)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Put the recent mean of the weights in their place. One step can move every score by several points."""
        latest = {name: value.detach().clone() for name, value in self._parameters.items()}
        self._load(self._averages)
        try:
            yield
        finally:
            self._load(latest)

    def _load(self, values: dict[str, torch.Tensor]) -> None:
        for name, value in values.items():
            self._parameters[name].data.copy_(value)

    def state(self) -> dict[str, Array]:
        return {f"average/{name}": average.cpu().numpy() for name, average in self._averages.items()}

    def restore(self, state: dict[str, Array]) -> None:
        for name, average in self._averages.items():
            average.copy_(torch.tensor(state[f"average/{name}"]))


class PlainDescent(Optimiser):
    """For gradients that are mostly noise. Muon and Adam would blow the faintest directions up to full size."""

    warm_up_steps = 1

    @torch.no_grad()
    def follow(self, rate: float) -> None:
        for value in self._parameters.values():
            value.sub_(value.grad, alpha=rate * _PLAIN_RATE)
        self._average(1 / _PLAIN_AVERAGED_STEPS)


class Muon(Optimiser):
    """Muon for the trunk's convolutions, and AdamW for the rest.

    torch has a Muon too, but it takes only matrices, one at a time, and works in bfloat16, which most CPUs emulate.
    """

    warm_up_steps = 150

    def __init__(self, twin: TorchNetwork) -> None:
        super().__init__(twin)
        self._groups: dict[tuple[int, ...], list[str]] = defaultdict(list)  # Muon's, by shape
        for layer in twin.network.layers:
            if isinstance(layer, Convolution) and len(layer.weights) == 3 and layer.source != "planes":
                self._groups[layer.weights.shape].append(f"{layer.name}.weights")
        self._momenta = {
            name: torch.zeros_like(self._parameters[name]) for names in self._groups.values() for name in names
        }
        self._others = {name: value for name, value in self._parameters.items() if name not in self._momenta}
        wide = {
            f"{layer.name}.weights"
            for layer in twin.network.layers
            if isinstance(layer, Convolution)
            and layer.source != "scalars"
            and not twin.network.shapes[layer.name].is_image
        }
        groups = [
            {"params": [value for name, value in self._others.items() if (name in wide) == is_wide], "full_rate": rate}
            for is_wide, rate in ((False, _ADAM_RATE), (True, _POOLED_RATE))
        ]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=_ADAM_DECAY, fused=True)

    @torch.no_grad()
    def follow(self, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate * group["full_rate"]
        self._adam.step()
        for shape, names in self._groups.items():
            gradients = [self._parameters[name].grad for name in names]
            momenta = [
                self._momenta[name].lerp_(g, 1 - _MUON_MOMENTUM) for name, g in zip(names, gradients, strict=True)
            ]
            ahead = torch.stack(gradients).lerp_(torch.stack(momenta), _MUON_MOMENTUM)
            updates = orthogonalised(ahead.reshape(len(names), -1, shape[3]).mT).mT.reshape(-1, *shape)
            for name, update in zip(names, updates, strict=True):
                self._parameters[name].mul_(1 - rate * _MUON_RATE * _MUON_DECAY).sub_(update, alpha=rate * _MUON_RATE)
        self._average_recent(float(self._adam.state[next(iter(self._others.values()))]["step"]))

    def state(self) -> dict[str, Array]:
        tensors = {f"momentum/{name}": momentum for name, momentum in self._momenta.items()}
        for name, parameter in self._others.items():
            tensors |= {f"{key}/{name}": value for key, value in self._adam.state[parameter].items()}
        return super().state() | {key: tensor.cpu().numpy() for key, tensor in tensors.items()}

    def restore(self, state: dict[str, Array]) -> None:
        super().restore(state)
        for key, array in state.items():
            kind, name = key.split("/", 1)
            tensor = torch.tensor(array, device=self._parameters[name].device)
            if kind == "momentum":
                self._momenta[name].copy_(tensor)
            elif kind != "average":
                self._adam.state[self._others[name]][kind] = tensor
