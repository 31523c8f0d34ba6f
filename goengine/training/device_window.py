"""The replay window in a GPU's memory. A GPU uses samples faster than they could be sent to it, or saved."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import torch

from goengine.board.points import SYMMETRIES
from goengine.training.samples import Samples, sample_cost, turned

Tensors: TypeAlias = dict[str, torch.Tensor]  # `Samples`, on a device


def sent(samples: Samples, device: torch.device) -> Tensors:
    """Copy samples to a device. With CUDA this does not wait for the work that is queued there."""
    tensors = {name: torch.from_numpy(array) for name, array in samples.items()}
    if device.type == "cuda":
        return {name: tensor.pin_memory().to(device, non_blocking=True) for name, tensor in tensors.items()}
    return {name: tensor.to(device) for name, tensor in tensors.items()}


class _Ring:
    """The newest samples on one size of board."""

    def __init__(self, example: Tensors, capacity: int) -> None:
        self._capacity = capacity
        self._added = 0
        self._tensors = {name: tensor.new_empty(capacity, *tensor.shape[1:]) for name, tensor in example.items()}
        size = example["planes"].shape[1]
        points = {"planes": np.arange(size * size).reshape(1, size, size)}
        orders = np.stack([turned(points, symmetry)["planes"][0] for symmetry in range(SYMMETRIES)])
        self._orders = torch.from_numpy(orders).to(example["planes"].device)

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, samples: Tensors) -> None:
        count = min(len(samples["planes"]), self._capacity)
        places = torch.arange(self._added, self._added + count, device=self._orders.device) % self._capacity
        for name, tensor in self._tensors.items():
            tensor[places] = samples[name][-count:]
        self._added += count

    def draw(self, count: int, random: np.random.Generator) -> Tensors:
        drawn = {"rows": random.integers(len(self), size=count), "symmetries": random.integers(SYMMETRIES, size=count)}
        rows, symmetries = sent(drawn, self._orders.device).values()
        points = self._orders[symmetries]
        return {
            name: tensor.flatten(1, 2)[rows[:, None, None], points] if tensor.dim() > 2 else tensor[rows]
            for name, tensor in self._tensors.items()
        }


class DeviceWindow:
    def __init__(self, capacity: int, shares: Mapping[int, float]) -> None:
        """`shares` has each size's share of the samples. Those of another size are not kept."""
        self._capacities = {size: max(round(share * capacity), 1) for size, share in shares.items()}
        self._rings: dict[int, _Ring] = {}

    def __len__(self) -> int:
        return sum(map(len, self._rings.values()))

    def add(self, samples: Tensors) -> None:
        size = samples["planes"].shape[1]
        if size in self._capacities:
            if size not in self._rings:
                self._rings[size] = _Ring(samples, self._capacities[size])
            self._rings[size].add(samples)

    def batch(self, points: int, random: np.random.Generator) -> Tensors:
        """Draw samples of one size with about `points` points in all, so that every sample is equally likely."""
        counts = {size: max(points // sample_cost(size), 1) for size in self._rings}
        batches = np.array([len(ring) / counts[size] for size, ring in self._rings.items()])
        size = int(random.choice(list(self._rings), p=batches / batches.sum()))
        return self._rings[size].draw(counts[size], random)
