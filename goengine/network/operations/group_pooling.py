"""Pooling over chains and groups of stones, which carries an eye or a liberty to a group's far end in one step.

Each point is in one part of the board. Neighbours share a part if they are of one kind: own, enemy or vacant. In a
loose pooling, a vacant point that touches one side's stones alone is of that side's kind, one that touches both sides'
is of a fourth kind, and diagonal stones share a part unless the other side holds both points between them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from goengine.board.points import MAX_AREA
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array, new_record
from goengine.jit.processor import LANES
from goengine.jit.vectors import fma, load, splat, square_root, store
from goengine.network.fusion import fused
from goengine.network.layers import Network
from goengine.network.layout import LAYOUT, Backward, Work, add_vector, cell, padded, step_type, zero_floats
from goengine.network.operation import Gradient, Layer, Shape, Step, Target, Tensor

_KNEE = 8.0  # A sum is squashed beyond about this.
_GROUP_POOLING = step_type(("own", np.int64), ("enemy", np.int64), ("loose", np.int64))


@dataclass(frozen=True)
class GroupPooling(Layer):
    """Two numbers at each point for each channel: the mean over its part, and with s the sum, s / sqrt(s * s + 64).

    `own` and `enemy` are the numbers of the planes that hold the stones. The channels must be a multiple of 16.
    """

    own: int
    enemy: int
    loose: bool

    keeps_margin: ClassVar = True

    @property
    def parts_name(self) -> str:
        """What `parts_for` calls this layer's parts."""
        return f"parts of planes {self.own} and {self.enemy}{', loose' * self.loose}"

    def shape(self, shapes: Mapping[str, Shape], layers: Mapping[str, Layer]) -> Shape | None:
        source = shapes[self.source]
        fits = source.is_image and self.source != "planes" and source.channels == padded(source.channels)
        fits &= all(0 <= plane < shapes["planes"].channels for plane in (self.own, self.enemy))
        return Shape(True, 2 * source.channels) if fits else None

    def step(self, target: Target) -> Step:
        details = {"own": self.own, "enemy": self.enemy, "loose": self.loose}
        scratch = 2 * LANES * target.width * target.height
        return Step(_forward, record=_GROUP_POOLING, details=details, scratch=scratch)

    def in_torch(self, tensors: Mapping[str, Tensor], own: Mapping[str, Tensor]) -> Tensor:
        parts = tensors[self.parts_name] if self.parts_name in tensors else self._parts_in_torch(tensors["planes"])
        return _in_torch(tensors[self.source], parts[..., None].long())

    def _parts_in_torch(self, planes: Tensor) -> Tensor:
        """Return the number of the first point of each point's part, by spreading the lowest numbers."""
        import torch

        batch, height, width, _ = planes.shape

        def beside(image: Tensor, down: int, right: int, outside: int) -> Tensor:
            framed = torch.nn.functional.pad(image, (1, 1, 1, 1), value=outside)
            return framed[:, 1 + down : 1 + down + height, 1 + right : 1 + right + width]

        sides = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        kinds = stones = planes[..., self.own].long() + 2 * planes[..., self.enemy].long()
        links = {}
        if self.loose:
            for side in sides:
                kinds = kinds | beside(stones, *side, 0) * (stones == 0)
            for down, right in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
                is_cut = (beside(stones, down, 0, 0) == 3 - stones) & (beside(stones, 0, right, 0) == 3 - stones)
                links[down, right] = (stones > 0) & (beside(stones, down, right, -1) == stones) & ~is_cut
        links |= {side: beside(kinds, *side, -1) == kinds for side in sides}
        parts = torch.arange(height * width, device=planes.device).reshape(height, width).expand(batch, -1, -1)
        while True:
            before = parts
            for side, linked in links.items():
                parts = torch.where(linked, parts.minimum(beside(parts, *side, 0)), parts)
            if parts.equal(before):
                return parts
            parts = parts.flatten(1).gather(1, parts.flatten(1)).reshape(before.shape)

    def gradient(self, target: Target) -> Gradient:
        return Gradient(_backward, lambda total: {})


def parts_for(network: Network, planes: Array) -> dict[str, Array]:
    """Number the parts [position, y, x], for the torch twin to take as inputs. A GPU is slow to find them itself."""
    layout = new_record(LAYOUT)
    _, layout.height, layout.width = planes.shape
    found = {}
    for layer in network.layers:
        if isinstance(layer, GroupPooling) and layer.parts_name not in found:
            step = new_record(_GROUP_POOLING)
            step.own = layer.own
            step.enemy = layer.enemy
            step.loose = layer.loose
            parts = found[layer.parts_name] = np.zeros(planes.shape, np.int16)
            _find_all_parts(layout, step, planes.reshape(len(planes), -1), parts.reshape(len(planes), -1))
    return found


@fused(2)
def _in_torch(image: Tensor, parts: Tensor) -> Tensor:
    import torch

    def summed(values: Tensor) -> Tensor:
        places = parts.flatten(1, 2).expand_as(values)
        return torch.zeros_like(values).scatter_add(1, places, values).gather(1, places)

    sums = summed(image.flatten(1, 2).float())
    sizes = summed(torch.ones_like(sums[..., :1]))
    pooled = torch.cat([sums / sizes, sums * (sums * sums + _KNEE**2).rsqrt()], 2)
    return pooled.to(image.dtype).unflatten(1, image.shape[1:3])


@inline
def _root(parents: Array, index: int) -> int:
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index


@inline
def _join(parents: Array, one: int, other: int) -> None:
    one = _root(parents, one)
    other = _root(parents, other)
    parents[max(one, other)] = min(one, other)


@kernel
def _find_parts(layout: Record, step: Record, planes: Array, parts: Array, sizes: Array) -> int:
    """Number the parts from 0, write each point's and add up their sizes. Return how many there are."""
    width = layout.width
    area = width * layout.height
    stones = local_array(MAX_AREA, np.int8)
    kinds = local_array(MAX_AREA, np.int8)
    parents = local_array(MAX_AREA, np.int16)
    for index in range(area):
        stones[index] = (planes[index] >> step.own & 1) + 2 * (planes[index] >> step.enemy & 1)
    for y in range(layout.height):
        for x in range(width):
            index = y * width + x
            above = index - width
            stone = kind = stones[index]
            if step.loose and not stone:
                kind |= stones[index - (x > 0)] | stones[index + (x + 1 < width)]
                kind |= stones[above if y else index] | stones[index + width if index + width < area else index]
            kinds[index] = kind
            parents[index] = parents[index - 1] if x and kinds[index - 1] == kind else index
            if y and kinds[above] == kind and parents[above] != parents[index]:
                _join(parents, index, above)
            if step.loose and stone and y:
                for right in range(-1 if x else 1, 2 if x + 1 < width else 0, 2):
                    is_cut = stones[above] == 3 - stone and stones[index + right] == 3 - stone
                    if stones[above + right] == stone and not is_cut:
                        _join(parents, index, above + right)
    count = 0
    for index in range(area):
        is_first = parents[index] == index
        parts[index] = count if is_first else parts[parents[index]]
        count += is_first
        sizes[parts[index]] += 1
    return count


@kernel
def _find_all_parts(layout: Record, step: Record, planes: Array, parts: Array) -> None:
    sizes = local_array(MAX_AREA, np.int16)
    for index in range(len(planes)):
        _find_parts(layout, step, planes[index], parts[index], sizes)


@inline
def _add_up(layout: Record, parts: Array, image: Array, stride: int, sums: Array) -> None:
    """Add a vector of each point of an image to its part's. Parts lie two vectors apart in `sums`."""
    for y in range(layout.height):
        for x in range(layout.width):
            add_vector(sums, 2 * LANES * parts[y * layout.width + x], load(image, cell(layout, x, y) * stride))


@kernel
def _forward(_: None, work: Work, step: Record, stage: int, part: int, threads: int) -> None:
    layout = work.layout
    sums = work.scratch
    parts = local_array(MAX_AREA, np.int16)
    sizes = local_array(MAX_AREA, np.int16)
    count = _find_parts(layout, step, work.planes, parts, sizes)
    for c in range(0, step.depth, LANES):
        zero_floats(sums, 0, 2 * LANES * count)
        _add_up(layout, parts, work.memory[step.source + c :], step.stride, sums)
        for index in range(count):
            total = load(sums, 2 * LANES * index)
            store(sums, 2 * LANES * index, total / splat(sizes[index]))
            store(sums, 2 * LANES * index + LANES, total / square_root(fma(total, total, splat(_KNEE**2))))
        for y in range(layout.height):
            for x in range(layout.width):
                at = 2 * LANES * parts[y * layout.width + x]
                to = step.target + cell(layout, x, y) * step.channels + c
                store(work.memory, to, load(sums, at))
                store(work.memory, to + step.depth, load(sums, at + LANES))


@kernel
def _backward(_: None, backward: Backward, step: Record, back: Record, turned: Record) -> None:
    layout = backward.layout
    sums = backward.scratch
    parts = local_array(MAX_AREA, np.int16)
    sizes = local_array(MAX_AREA, np.int16)
    for sample in range(len(backward.planes)):
        sizes[:] = 0
        count = _find_parts(layout, step, backward.planes[sample], parts, sizes)
        flow = backward.flows[sample]
        for c in range(0, step.depth, LANES):
            zero_floats(sums, 0, 2 * LANES * count)
            _add_up(layout, parts, flow[back.target + c :], step.channels, sums)
            _add_up(layout, parts, flow[back.target + step.depth + c :], step.channels, sums[LANES:])
            done = 0
            for y in range(layout.height):
                for x in range(layout.width):
                    index = parts[y * layout.width + x]
                    at = 2 * LANES * index
                    if index == done:
                        done += 1
                        size = splat(sizes[index])
                        total = size * load(
                            backward.memories[sample], step.target + cell(layout, x, y) * step.channels + c
                        )
                        squares = fma(total, total, splat(_KNEE**2))
                        slope = splat(_KNEE**2) / (squares * square_root(squares))
                        store(sums, at, fma(slope, load(sums, at + LANES), load(sums, at) / size))
                    add_vector(flow, back.source + cell(layout, x, y) * step.stride + c, load(sums, at))
