"""One step of learning: the gradient of the loss on a batch, by our kernels on a CPU or by torch elsewhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import torch

from goengine.jit.kernel import Array
from goengine.network.forward import on_kernels
from goengine.network.gradients import Plan, Tape, has_backward_kernels
from goengine.network.layers import OUTPUTS
from goengine.network.operation import Layer
from goengine.network.program import build_program
from goengine.network.twin import TorchNetwork
from goengine.training.device_window import Tensors, sent
from goengine.training.losses import LOSSES, MEASURES, BatchOutputs
from goengine.training.optimiser import Muon, Optimiser
from goengine.training.samples import Samples, board_size, rows, sample_count

_TAPE_POINTS = 8 * 361  # A thread takes about this many points at once, so that their tensors stay in the cache.
_MEASURE_BATCH = 256


class Learner:
    def __init__(
        self,
        twin: TorchNetwork,
        weights: Mapping[str, float],
        threads: int,
        use_kernels: bool = True,
        optimiser: type[Optimiser] = Muon,
        in_int8: bool = False,
        in_int16: bool = False,
    ) -> None:
        """`weights` names the `LOSSES` to learn from. 3x3 convolutions may be `in_int8`, or else `in_int16`."""
        self.twin = twin
        self.optimiser = optimiser(twin)
        self._weights = weights
        self._outputs = [*OUTPUTS, *weights.keys() & {"hint"}]
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads)
        self._use_kernels = use_kernels and twin.device.type == "cpu" and has_backward_kernels(twin.network)
        self._in_int8 = in_int8
        self._in_int16 = in_int16
        self._plans: dict[int, tuple[Plan, list[Tape]]] = {}

    def step(self, batch: Samples, rate: float) -> float:
        """Learn from a batch, and return its mean loss."""
        loss = self.find_gradients(batch)
        self.optimiser.step(rate)
        return loss

    def state(self) -> dict[str, Array]:
        parameters = self.twin.named_parameters().items()
        return {f"weights/{name}": value.detach().cpu().numpy() for name, value in parameters} | self.optimiser.state()

    def restore(self, state: dict[str, Array]) -> None:
        for name, value in self.twin.named_parameters().items():
            value.data.copy_(torch.from_numpy(state.pop(f"weights/{name}")))
        self.optimiser.restore(state)

    def find_gradients(self, batch: Samples) -> float:
        """Set each parameter's gradient of the mean loss, and return that loss."""
        if self._use_kernels:
            return self._by_kernels(batch)
        targets = self._tensors(batch)
        parameters = list(self.twin.named_parameters().values())
        outputs = self.twin(targets["planes"], targets["scalars"])
        loss = self._loss(outputs, targets) / sample_count(batch)
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)  # A loss need not reach them all.
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient)  # in the layout that fused Adam needs
        return loss.item()

    @torch.no_grad()
    def measure(self, samples: Samples, measures: Iterable[str] = ()) -> dict[str, float]:
        """Return the mean of each loss, of their weighted sum "loss", and of some `MEASURES`."""
        functions = {name: LOSSES[name] for name in self._weights} | {name: MEASURES[name] for name in measures}
        sums: Counter[str] = Counter()
        for part, outputs in self._evaluated(samples):
            evaluated = BatchOutputs(outputs, self._tensors(part), self.twin.network.score_scales)
            sums.update({name: function(evaluated).item() for name, function in functions.items()})
        means = {name: total / sample_count(samples) for name, total in sums.items()}
        return {"loss": sum(weight * means[name] for name, weight in self._weights.items())} | means

    def _evaluated(self, samples: Samples) -> Iterator[tuple[Samples, Tensors]]:
        """Yield a few samples at a time, with the network's outputs."""
        if self._use_kernels:
            network = self.twin.to_network()
            size = board_size(samples)
            run = on_kernels(network, build_program(network, size, size, keep=self._outputs), self._outputs)
        for start in range(0, sample_count(samples), _MEASURE_BATCH):
            part = rows(samples, slice(start, start + _MEASURE_BATCH))
            inputs = {name: part[name] for name in ("planes", "scalars")}
            yield (
                part,
                self._tensors(run(*inputs.values())) if self._use_kernels else self.twin(**self._tensors(inputs)),
            )

    def _tensors(self, samples: Samples) -> Tensors:
        return sent(samples, self.twin.device)

    def _loss(self, outputs: Tensors, targets: Tensors) -> torch.Tensor:
        evaluated = BatchOutputs(outputs, targets, self.twin.network.score_scales)
        return torch.stack([weight * LOSSES[name](evaluated) for name, weight in self._weights.items()]).sum()

    def _live_layers(self) -> list[Layer]:
        parameters = self.twin.parameters
        return [
            replace(layer, **{key: value.detach().numpy() for key, value in parameters[layer.name].items()})
            for layer in self.twin.network.layers
        ]

    def _by_kernels(self, batch: Samples) -> float:
        size = board_size(batch)
        count = sample_count(batch)
        each = max(_TAPE_POINTS // size**2, 1)
        if size not in self._plans:
            plan = Plan(self.twin.network, size, self._outputs, self._in_int8, self._in_int16)
            self._plans[size] = plan, [Tape(plan, each) for _ in range(self._threads)]
        plan, tapes = self._plans[size]
        plan.load(self._live_layers())

        def share(thread: int) -> float:
            tape = tapes[thread]
            loss = 0.0
            end = count * (thread + 1) // self._threads
            tape.total[:] = 0
            for start in range(count * thread // self._threads, end, each):
                part = rows(batch, slice(start, min(start + each, end)))
                values = tape.forward(part["planes"], part["scalars"])
                outputs = {name: torch.from_numpy(value.copy()).requires_grad_() for name, value in values.items()}
                part_loss = self._loss(outputs, self._tensors(part)) / count
                gradients = torch.autograd.grad(part_loss, list(outputs.values()), materialize_grads=True)
                tape.backward({name: gradient.numpy() for name, gradient in zip(outputs, gradients, strict=True)})
                loss += part_loss.item()
            return loss

        loss = sum(self._pool.map(share, range(self._threads)))
        for tape in tapes[1:]:
            tapes[0].total += tape.total
        for name, gradients in plan.unpack(tapes[0].total).items():
            for key, gradient in gradients.items():
                self.twin.parameters[name][key].grad = torch.from_numpy(np.array(gradient, order="C"))
        return loss
