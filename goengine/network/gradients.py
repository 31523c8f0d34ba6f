"""Laying a network out for the backward kernels, and reading their gradients back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from goengine.jit.kernel import Array
from goengine.jit.matrices import PANEL
from goengine.jit.memory import aligned_zeros
from goengine.network.backward import backward_batch, forward_batch
from goengine.network.layers import Activation, Convolution, Function, Layer, Network, inputs_of
from goengine.network.program import Program, build_program, pack, padded, tensor_view
from goengine.network.winograd import filter_transform


def has_backward_kernels(network: Network) -> bool:
    return not any(isinstance(layer, Activation) and layer.function == Function.MISH for layer in network.layers)


def _has_turned(layer: Layer) -> bool:
    return isinstance(layer, Convolution) and layer.source != "planes"


class Plan:
    """A network's programs for training on one size of board. Threads share it."""

    def __init__(self, network: Network, size: int, outputs: Sequence[str]) -> None:
        """`outputs` are the tensors that the loss reads."""
        self.network, self.outputs = network, outputs
        self.kept = build_program(network, size, size, keep=network.shapes)
        self.flow = build_program(network, size, size, keep=outputs)
        self._tile, points = int(self.kept.layout.tile), self.kept.layout.points
        forward, steps, end = self.flow.steps, self.flow.steps.copy(), 0
        steps["source"], steps["target"], steps["extra"] = forward["target"], forward["source"], forward["source"]
        steps["stride"], steps["channels"] = forward["channels"], forward["stride"]
        for step, layer in zip(steps, network.layers, strict=True):
            if isinstance(layer, Convolution) and _has_turned(layer):
                step["depth"], step["weights"] = layer.weights.shape[3], end
                end += step["depth"] * step["channels"] * ((self._tile + 2) ** 2 if len(layer.weights) == 3 else 1)
        self.turned = Program(self.flow.layout, steps, aligned_zeros(end + 1))

        targets = {layer.name: step["target"] for layer, step in zip(network.layers, forward, strict=True)}
        self.fresh, begun = np.zeros((len(steps), 2, 2), np.int64), {*outputs, "planes", "scalars"}
        for index, layer in reversed(list(enumerate(network.layers))):
            for which, name in enumerate(inputs_of(layer)):
                # A residual that was added to in place inherits its gradient in place too.
                if name not in begun and targets[name] != targets[layer.name]:
                    shape = network.shapes[name]
                    self.fresh[index, which] = targets[name], padded(shape.channels) * (points if shape.is_image else 1)
                begun.add(name)
        self.load(network.layers)

    def load(self, layers: Sequence[Layer]) -> None:
        """Take new weights, from layers of the same shapes."""
        for layer, at, turned_at in zip(layers, self.kept.steps["weights"], self.turned.steps["weights"], strict=True):
            packed = pack(layer, self._tile).ravel()
            self.kept.weights[at : at + packed.size] = packed
            if isinstance(layer, Convolution) and _has_turned(layer):
                packed = pack(replace(layer, weights=layer.weights[::-1, ::-1].swapaxes(2, 3)), self._tile).ravel()
                self.turned.weights[turned_at : turned_at + packed.size] = packed

    def unpack(self, total: Array) -> dict[str, dict[str, Array]]:
        """Turn the sum that `Tape.backward` made into each layer's gradients, shaped like its arrays."""
        gradients: dict[str, dict[str, Array]] = {}
        for layer, at, channels in zip(
            self.network.layers, self.kept.steps["weights"], self.kept.steps["channels"], strict=True
        ):
            if isinstance(layer, Activation):
                scale, bias = total[at : at + 2 * channels].reshape(2, -1)[:, : layer.scale.size]
                gradients[layer.name] = {"scale": scale, "bias": bias}
            elif isinstance(layer, Convolution):
                size, _, depth, real = layer.weights.shape
                values = total[at : at + size * size * depth * channels]
                if layer.source == "planes":
                    values = values.reshape(depth, size, size, -1).transpose(1, 2, 0, 3)[::-1, ::-1]
                elif size == 3:
                    transform = filter_transform(self._tile)
                    values = transform.T @ total[at : at + len(transform) * depth * channels].reshape(
                        len(transform), -1
                    )
                gradients[layer.name] = {"weights": values.reshape(size, size, depth, -1)[..., :real]}
        return gradients


class Tape:
    """One thread's memory for the forward and backward passes of up to `batch` positions."""

    def __init__(self, plan: Plan, batch: int) -> None:
        layout, network = plan.kept.layout, plan.network
        self._plan = plan
        self._memories = aligned_zeros(batch * layout.scratch).reshape(batch, -1)
        self._flows = aligned_zeros(batch * plan.flow.layout.scratch).reshape(batch, -1)
        self._scratch = aligned_zeros(2 * batch * (layout.floats - layout.scratch) + PANEL)
        self._values = {name: tensor_view(network, plan.kept, self._memories, name) for name in plan.outputs}
        self._gradients = {name: tensor_view(network, plan.flow, self._flows, name) for name in plan.outputs}
        steps = {layer.name: step for layer, step in zip(network.layers, plan.flow.steps, strict=True)}
        self._seeds = [
            self._flows[:, steps[name]["target"] :][
                :, : steps[name]["channels"] * (layout.points if steps[name]["is_image"] else 1)
            ]
            for name in plan.outputs
        ]
        self.total = aligned_zeros(plan.kept.weights.size)

    def forward(self, planes: Array, scalars: Array) -> dict[str, Array]:
        """Return views of the outputs, which last until the next call."""
        count = len(planes)
        self._planes = np.ascontiguousarray(planes).reshape(count, -1)
        self._memories[:count, self._plan.kept.layout.scalars_at.offset :][:, : scalars.shape[1]] = scalars
        forward_batch(self._plan.kept, self._planes, self._memories, self._scratch)
        return {name: value[:count] for name, value in self._values.items()}

    def backward(self, gradients: Mapping[str, Array]) -> None:
        """Add to `total` the weights' gradients, given those of the last outputs."""
        plan, count = self._plan, len(self._planes)
        for seed in self._seeds:
            seed[:count] = 0
        for name, gradient in gradients.items():
            self._gradients[name][:count] = gradient
        memories, flows = self._memories[:count], self._flows[:count]
        backward_batch(
            plan.kept,
            plan.flow.steps,
            plan.turned,
            plan.fresh,
            self._planes,
            memories,
            flows,
            self._scratch,
            self.total,
        )
