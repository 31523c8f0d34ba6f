"""The torch twin: the same layers as the CPU kernels run. It is their reference, and the model in training."""

import threading
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch

from goengine.errors import GoError
from goengine.jit.kernel import Array
from goengine.network.layers import OUTPUTS, Backend, Network
from goengine.network.operations.group_pooling import parts_for

_MAX_ROWS = 256  # in one call of a back end
_MPS_LOCK = threading.Lock()


def find_device(name: str) -> torch.device:
    """Return one of DEVICES. Raise GoError if this machine or this build of torch lacks it."""
    present = {"cpu": lambda: True, "cuda": torch.cuda.is_available, "mps": torch.backends.mps.is_available}
    if not present.get(kind := name.removeprefix("torch-"), bool)():
        raise GoError(f"torch finds no {name} device here")
    return torch.device(kind)


def on_device(network: Network, device: str, names: Collection[str] = tuple(OUTPUTS)) -> Backend:
    """Return a back end that runs a network through torch, and gives the tensors with these names."""
    twin = TorchNetwork(network, find_device(device))

    # Apple's back end must not be called from two threads at once.
    turn = _MPS_LOCK if device == "mps" else nullcontext()

    @torch.inference_mode()
    def run(planes: Array, scalars: Array) -> dict[str, Array]:
        parts: dict[str, list[Array]] = {name: [] for name in names}
        inputs = {"planes": planes, "scalars": scalars} | parts_for(network, planes)
        for start in range(0, len(planes), _MAX_ROWS):
            with turn:
                some = {name: torch.from_numpy(x[start:][:_MAX_ROWS]).to(twin.device) for name, x in inputs.items()}
                tensors = twin.run(some, names)
                for name, arrays in parts.items():
                    arrays.append(tensors[name].cpu().numpy())
        return {name: np.concatenate(arrays) for name, arrays in parts.items()}

    return run


class TorchNetwork:
    """`parameters[layer's name][field]` are copies of the network's arrays, in the same shapes."""

    def __init__(self, network: Network, device: torch.device | None = None) -> None:
        self.network = network
        self.device = device or torch.device("cpu")
        self.parameters = {
            layer.name: {
                key: torch.tensor(array, device=self.device, requires_grad=True) for key, array in layer.arrays.items()
            }
            for layer in network.layers
        }

    def named_parameters(self) -> dict[str, torch.Tensor]:
        return {f"{name}.{key}": value for name, values in self.parameters.items() for key, value in values.items()}

    def to_network(self) -> Network:
        """Return the network with a copy of the present weights."""
        layers = tuple(
            replace(
                layer,
                **{key: value.detach().cpu().numpy().copy() for key, value in self.parameters[layer.name].items()},
            )
            for layer in self.network.layers
        )
        return replace(self.network, layers=layers)

    def __call__(self, planes: torch.Tensor, scalars: torch.Tensor) -> dict[str, torch.Tensor]:
        """Take int64 bits [batch, y, x] and floats [batch, scalar]. Return every tensor, with its channels last."""
        return self.run({"planes": planes, "scalars": scalars}, self.network.shapes)

    def run(
        self, inputs: Mapping[str, torch.Tensor], names: Collection[str], image_type: torch.dtype = torch.float32
    ) -> dict[str, torch.Tensor]:
        """Return the tensors with these names, in float32. `inputs` may also hold what `parts_for` gives."""
        bits = 1 << torch.arange(len(self.network.planes), device=self.device)
        planes = (inputs["planes"][..., None] & bits).bool().to(image_type)
        tensors = self.from_floats({**inputs, "planes": planes}, names)
        return {name: tensors[name].float() for name in names}

    def from_floats(self, inputs: Mapping[str, torch.Tensor], names: Collection[str]) -> dict[str, torch.Tensor]:
        """The same, from planes that are floats [batch, y, x, plane]. Other tensors are freed after their last use."""
        tensors = dict(inputs)
        last_readers = {name: layer for layer in self.network.layers for name in layer.inputs}
        for layer in self.network.layers:
            tensors[layer.name] = layer.in_torch(tensors, self.parameters[layer.name])
            for name in {*layer.inputs}.difference(inputs, names):
                if last_readers[name] is layer:
                    del tensors[name]
        return tensors
