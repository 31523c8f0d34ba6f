"""Steps of learning on a GPU that never wait for it.

With CUDA, a step's gradient is recorded once for each shape of batch, and replayed. Launching its thousand kernels
from Python would take longer than running them.
"""

from collections.abc import Callable, Mapping

import torch

from goengine.network.twin import TorchNetwork
from goengine.training.device_window import Tensors
from goengine.training.learner import Learner
from goengine.training.optimiser import Optimiser


def image_type(device: torch.device) -> torch.dtype:
    """Return the fastest type that is safe for a network's images. Its vectors stay in float32."""
    is_native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if is_native else torch.float32


class DeviceLearner(Learner):
    def __init__(self, twin: TorchNetwork, weights: Mapping[str, float], optimiser: type[Optimiser]) -> None:
        super().__init__(twin, weights, 1, False, optimiser)
        self._parameters = list(twin.named_parameters().values())
        sizes = [parameter.numel() for parameter in self._parameters]
        self._gradient = torch.zeros(sum(sizes), device=twin.device)
        for parameter, part in zip(self._parameters, self._gradient.split(sizes), strict=True):
            parameter.grad = part.view_as(parameter)
        self._image_type = image_type(twin.device)
        self._replays: dict[torch.Size, Callable[[Tensors], None]] = {}
        self._memory = torch.cuda.graph_pool_handle() if twin.device.type == "cuda" else None

    def learn(self, batch: Tensors, rate: float) -> None:
        shape = batch["planes"].shape
        if shape not in self._replays:
            self._replays[shape] = self._recorded(batch) if self._memory else self._set_gradient
        self._replays[shape](batch)
        self.optimiser.follow(rate)

    def _set_gradient(self, batch: Tensors) -> None:
        outputs = self.twin.run(batch, self._outputs, self._image_type)
        loss = self._loss(outputs, batch) / len(batch["planes"])
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        torch.cat([gradient.flatten() for gradient in gradients], out=self._gradient)
        self.optimiser.clip()
        self._gradient.nan_to_num_(0, 0, 0)

    def _recorded(self, example: Tensors) -> Callable[[Tensors], None]:
        inputs = {name: tensor.clone() for name, tensor in example.items()}
        torch.backends.cudnn.benchmark = True
        graph = torch.cuda.CUDAGraph()
        recording = torch.cuda.graph(graph, pool=self._memory)
        torch.cuda.synchronize()
        with torch.cuda.stream(recording.capture_stream):
            self._set_gradient(inputs)  # Kernels cannot be compiled or chosen during a recording.
        with recording:
            self._set_gradient(inputs)

        def replay(batch: Tensors) -> None:
            for name, tensor in inputs.items():
                tensor.copy_(batch[name])
            graph.replay()

        return replay
