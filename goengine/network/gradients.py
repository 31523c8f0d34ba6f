"""The backward pass on the CPU, for a few positions at once. Layers run outermost, so their weights stay in the cache.

There are two programs. `kept` keeps every tensor of the forward pass. `flow` lays out their gradients, and reuses
memory as inference does: a gradient is needed over the same steps as its tensor, in reverse. A gradient's way through
a convolution is itself a convolution, with the filter turned round; `turned` holds those steps and weights.

In int8 or int16, the 3x3 convolutions round as they do in play, and gradients pass as if there were no rounding.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numba import from_dtype, typeof

from goengine.jit.formats import INT8, INT16
from goengine.jit.kernel import Array, kernel
from goengine.jit.matrices import PANEL
from goengine.jit.memory import aligned_zeros
from goengine.jit.pointers import address_of, call
from goengine.network.layers import Network
from goengine.network.layout import Backward, Work, padded, run_step, zero_floats
from goengine.network.operation import NO_WEIGHTS, Gradient, Layer, Target
from goengine.network.operations.activation import Activation, Function
from goengine.network.operations.convolution import Convolution
from goengine.network.program import Program, build_program, tensor_view


def has_backward_kernels(network: Network) -> bool:
    return all(layer.gradient(Target(9, 9, 3, None)) for layer in network.layers)


def _learnable_in_integers(network: Network) -> set[str]:
    """Return the trunk's 3x3 convolutions that follow a ReLU."""
    rectified = {it.name for it in network.layers if isinstance(it, Activation) and it.function is Function.RELU}
    wide = [layer for layer in network.layers if isinstance(layer, Convolution) and len(layer.weights) == 3]
    return {layer.name for layer in wide if layer.source in rectified} & network.trunk


@kernel
def _forward_batch(kept: Program, planes: Array, memories: Array, shared: Array, scratch: Array) -> None:
    """The scalars must already be in the memories."""
    for index in range(len(kept.steps)):
        for sample in range(len(planes)):
            work = Work(kept.layout, kept.weights, planes[sample], memories[sample], shared, scratch)
            run_step(work, kept.steps[index])


@kernel
def _backward_batch(backward: Backward, kernels: Array, steps: tuple[Array, Array, Array], fresh: Array) -> None:
    """Given the outputs' gradients in the flows, add the weights' gradients to the total.

    `fresh[step]` holds the offset and length of up to two gradients that begin at that step, and must be zeroed.
    """
    kept, flow, turned = steps
    for index in range(len(kept) - 1, -1, -1):
        for sample in range(len(backward.planes)):
            for which in range(2):
                zero_floats(backward.flows[sample], fresh[index, which, 0], fresh[index, which, 1])
        call(kernels[index], (backward, kept[index], flow[index], turned[index]))


class Plan:
    """A network's programs for training on one size of board. Threads share it."""

    def __init__(
        self, network: Network, size: int, outputs: Sequence[str], in_int8: bool = False, in_int16: bool = False
    ) -> None:
        """`outputs` are the tensors that the loss reads."""
        self.network = network
        self.outputs = outputs
        self._form = INT8 if in_int8 else INT16
        self._rounded = _learnable_in_integers(network) if in_int8 or in_int16 else set()
        self.kept = build_program(network, size, size, self._form, keep=network.shapes, only=self._rounded)
        self.flow = build_program(network, size, size, self._form, keep=outputs, only=self._rounded)
        self._gradients = [self._gradient(layer) for layer in network.layers]
        self.scratch = max(gradient.scratch for gradient in self._gradients)
        self._make_room_for_sums()
        self.kernels = np.array([self._address(*pair) for pair in zip(network.layers, self._gradients, strict=True)])
        self.turned = self._turned_program()
        self.fresh = self._fresh_gradients()
        self.load(network.layers)

    def _target(self, layer: Layer) -> Target:
        size = int(self.kept.layout.width)
        return Target(size, size, int(self.kept.layout.tile), self._form if layer.name in self._rounded else None)

    def _make_room_for_sums(self) -> None:
        """A layer's gradient is summed at its weights' offset, and may be longer than they are."""
        sizes = np.diff(self.kept.steps["weights"], append=padded(self.kept.weights.size))
        ends = np.cumsum([0, *np.maximum(sizes, [gradient.sums for gradient in self._gradients])])
        self.kept.steps["weights"] = self.flow.steps["weights"] = ends[:-1]
        self.kept = self.kept._replace(weights=aligned_zeros(int(ends[-1])))

    def _gradient(self, layer: Layer) -> Gradient:
        gradient = layer.gradient(self._target(layer))
        if gradient is None:
            raise TypeError(f"layer {layer.name!r} has no backward kernel")
        return gradient

    def _address(self, layer: Layer, gradient: Gradient) -> int:
        floats = NO_WEIGHTS
        rows = floats.reshape(1, 0)
        backward = Backward(self.kept.layout, floats, floats, rows.astype(np.int64), rows, rows, floats, floats)
        record = from_dtype(layer.step(self._target(layer)).record)
        return address_of(gradient.kernel, gradient.constant, (typeof(backward), record, record, record))

    def _turned_program(self) -> Program:
        forward = self.flow.steps
        steps = forward.copy()
        steps["source"] = forward["target"]
        steps["target"] = steps["extra"] = forward["source"]
        steps["stride"] = forward["channels"]
        steps["channels"] = forward["stride"]
        steps["depth"] = [self.network.shapes[layer.name].channels for layer in self.network.layers]
        ends = np.cumsum([0, *(gradient.turned.size for gradient in self._gradients)])
        steps["weights"] = ends[:-1]
        return Program(self.flow.layout, steps, aligned_zeros(int(ends[-1]) + 1))

    def _fresh_gradients(self) -> Array:
        layers = self.network.layers
        targets = {layer.name: step["target"] for layer, step in zip(layers, self.flow.steps, strict=True)}
        fresh = np.zeros((len(layers), 2, 2), np.int64)
        begun = {*self.outputs, "planes", "scalars"}
        for index, layer in reversed(list(enumerate(layers))):
            for which, name in enumerate(layer.inputs):
                # A residual that was added to in place inherits its gradient in place too.
                if name not in begun and targets[name] != targets[layer.name]:
                    shape = self.network.shapes[name]
                    points = self.kept.layout.points if shape.is_image else 1
                    fresh[index, which] = targets[name], padded(shape.channels) * points
                begun.add(name)
        return fresh

    def load(self, layers: Sequence[Layer]) -> None:
        """Take new weights, from layers of the same shapes."""
        for layer, at, turned_at in zip(layers, self.kept.steps["weights"], self.turned.steps["weights"], strict=True):
            packed = layer.step(self._target(layer)).weights
            self.kept.weights[at : at + packed.size] = packed
            packed = self._gradient(layer).turned
            self.turned.weights[turned_at : turned_at + packed.size] = packed

    def unpack(self, total: Array) -> dict[str, dict[str, Array]]:
        """Turn the sum that `Tape.backward` made into each layer's gradients, shaped like its arrays."""
        parts = zip(self.network.layers, self._gradients, self.kept.steps["weights"], strict=True)
        return {layer.name: gradient.unpack(total[at:]) for layer, gradient, at in parts}


class Tape:
    """One thread's memory for the forward and backward passes of up to `batch` positions."""

    def __init__(self, plan: Plan, batch: int) -> None:
        layout = plan.kept.layout
        network = plan.network
        self._plan = plan
        self._memories = aligned_zeros(batch * layout.shared).reshape(batch, -1)
        self._flows = aligned_zeros(batch * plan.flow.layout.shared).reshape(batch, -1)
        room = batch + 1  # In int16, an odd number of tiles is made even.
        self._scratch = aligned_zeros(max(room * (layout.floats - layout.shared), plan.scratch) + PANEL)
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
        layout = self._plan.kept.layout
        self._planes = np.ascontiguousarray(planes).reshape(count, -1)
        self._memories[:count, layout.scalars_at.offset :][:, : scalars.shape[1]] = scalars
        own = self._scratch[layout.scratch - layout.shared :]
        _forward_batch(self._plan.kept, self._planes, self._memories, self._scratch, own)
        return {name: value[:count] for name, value in self._values.items()}

    def backward(self, gradients: Mapping[str, Array]) -> None:
        """Add to `total` the weights' gradients, given those of the last outputs."""
        plan = self._plan
        count = len(self._planes)
        for seed in self._seeds:
            seed[:count] = 0
        for name, gradient in gradients.items():
            self._gradients[name][:count] = gradient
        weights = plan.kept.weights, plan.turned.weights
        rows = self._planes, self._memories[:count], self._flows[:count]
        backward = Backward(plan.kept.layout, *weights, *rows, self._scratch, self.total)
        _backward_batch(backward, plan.kernels, (plan.kept.steps, plan.flow.steps, plan.turned.steps), plan.fresh)
