"""The evaluator of preset `zero` on a GPU: the network judges a thread's whole batch of leaves in one call."""

import ctypes
from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, SYMMETRIES
from goengine.board.position import Position
from goengine.features.encoder import encode, fill_grid
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import local_array
from goengine.jit.pointers import PYTHON_KERNEL, call
from goengine.jit.random import random_below
from goengine.network.inference import Runner, read_outputs
from goengine.network.layers import OUTPUTS, Backend, Network
from goengine.network.layout import cell
from goengine.search.backup import recompute
from goengine.search.evaluators.network import NetworkEvaluator, evaluate_by_prediction, evaluate_without_network
from goengine.search.loop import Steps
from goengine.search.selection import choose_puct
from goengine.search.settings import MAX_BATCH
from goengine.search.tree import Tree

_OUTPUTS = 2 * MAX_AREA + 7


class Rows(NamedTuple):
    """A row for each leaf that the device is asked about."""

    grids: Array
    planes: Array
    scalars: Array
    outputs: Array  # end to end, in the order of OUTPUTS


class DeviceState(NamedTuple):
    runner: Runner
    cache: Array
    rows: Rows
    run_device: int  # the address of a function that fills the outputs of so many rows


@kernel
def _encode_row(runner: Runner, position: Position, legality: Array, symmetry: int, rows: Rows, row: int) -> None:
    fill_grid(position.board.width, position.board.height, symmetry, rows.grids[row])
    encode(position, legality, rows.grids[row], runner.encoder, rows.planes[row], rows.scalars[row])


@kernel
def _read_row(runner: Runner, position: Position, legality: Array, temperature: float, rows: Rows, row: int) -> None:
    """Put a row of outputs where the CPU kernels would have left them, and read them as theirs are read."""
    layout = runner.program.layout
    memory = runner.team.memories[runner.thread]
    outputs = rows.outputs[row]
    area = layout.width * layout.height
    for index in range(area):
        at = cell(layout, index % layout.width, index // layout.width)
        memory[layout.policy_at.offset + at * layout.policy_at.stride] = outputs[index]
        memory[layout.ownership_at.offset + at * layout.ownership_at.stride] = outputs[area + 7 + index]
    memory[layout.pass_at.offset] = outputs[area]
    for index in range(3):
        memory[layout.outcome_at.offset + index] = outputs[area + 1 + index]
        memory[layout.score_at.offset + index] = outputs[area + 4 + index]
    read_outputs(runner, position, legality, rows.grids[row], temperature)


@inline
def _evaluate(tree: Tree, leaves: Array, random: Record, state: DeviceState) -> None:
    asked = local_array(MAX_BATCH, np.int64)
    count = 0
    for index in range(len(leaves)):
        leaf = leaves[index]
        if not evaluate_without_network(tree.header, leaf, state.cache):
            symmetry = random_below(random, SYMMETRIES)
            _encode_row(state.runner, leaf.position, leaf.legality[:], symmetry, state.rows, count)
            asked[count] = index
            count += 1
    if count:
        call(state.run_device, (state.runner.thread, count))
    temperature = tree.header.settings.policy_temperature
    for row in range(count):
        leaf = leaves[asked[row]]
        _read_row(state.runner, leaf.position, leaf.legality[:], temperature, state.rows, row)
        evaluate_by_prediction(state.runner.prediction, leaf, state.cache)


class DeviceEvaluator(NetworkEvaluator):
    steps = Steps(choose_puct, _evaluate, recompute)
    batch = 64

    def __init__(self, network: Network, cache_size: int, threads: int, backend: Backend) -> None:
        super().__init__(network, cache_size, threads, "float32")
        self.visits_per_leaf = 4
        self._backend = backend
        self._rows = [self._new_rows() for _ in range(threads)]
        self._callback = PYTHON_KERNEL(self._run_for_kernel)

    def _new_rows(self) -> Rows:
        grids, planes = np.zeros((2, MAX_BATCH, MAX_AREA), np.int64)
        scalars = np.zeros((MAX_BATCH, len(self.network.scalars)), np.float32)
        return Rows(grids, planes, scalars, np.zeros((MAX_BATCH, _OUTPUTS), np.float32))

    def _run(self, rows: Rows, count: int) -> None:
        width, height = self._size
        planes = rows.planes[:count, : width * height].reshape(count, height, width)
        outputs = self._backend(planes, rows.scalars[:count])
        parts = [outputs[name][..., : shape.channels].reshape(count, -1) for name, shape in OUTPUTS.items()]
        rows.outputs[:count, : 2 * width * height + 7] = np.concatenate(parts, 1)

    def _run_for_kernel(self, _: int, __: int, ___: int, thread: int, count: int) -> int:
        try:
            if not self.error:
                self._run(self._rows[thread], count)
        except BaseException as error:  # The visits in flight end on stale outputs, and the search raises it.
            self.error = error
        return 0

    def state(self, root: Position, thread: int) -> DeviceState:
        address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        return DeviceState(self._runner(root, thread), self._cache, self._rows[thread], address)

    def prepare(self, position: Position) -> float:
        super().prepare(position)  # A device's first call on a new shape is slow.
        return super().prepare(position)

    def _infer(self, runner: Runner, position: Position, legality: Array, symmetry: int) -> None:
        _encode_row(runner, position, legality, symmetry, self._rows[0], 0)
        self._run(self._rows[0], 1)
        _read_row(runner, position, legality, 1.0, self._rows[0], 0)
