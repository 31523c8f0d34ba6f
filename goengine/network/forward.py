"""The forward pass on the CPU, by one thread or by a team that shares out each step.

The thread that wants a position evaluated leads. For each stage of a step it offers the parts, takes its own, takes any
that are still there, and waits for the rest. So it never depends on help coming.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from goengine.board.points import MAX_AREA
from goengine.jit.atomics import acquire, atomic_add, back_off, compare_and_set, release
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import CACHE_LINE, aligned_zeros
from goengine.jit.pointers import call
from goengine.network.layers import OUTPUTS, Backend, Network
from goengine.network.layout import Work
from goengine.network.program import Program, tensor_view

MAX_PARTS = 16

# An offer's bits are, from the lowest: one for each open part, the number of parts, the stage, the step.
_PARTS_SHIFT = MAX_PARTS
_STAGE_SHIFT = _PARTS_SHIFT + 8
_STEP_SHIFT = _STAGE_SHIFT + 8
_OPEN = (1 << MAX_PARTS) - 1

_JOB = np.dtype([("offer", np.int64), ("done", np.int64), ("spare", np.uint8, 2 * CACHE_LINE - 16)], align=True)


class Team(NamedTuple):
    """The memory of the threads that run one program, with a row for each thread."""

    planes: Array
    memories: Array
    jobs: Array


def new_team(program: Program, threads: int) -> Team:
    memories = aligned_zeros(threads * int(program.layout.floats)).reshape(threads, -1)
    return Team(np.zeros((threads, MAX_AREA), np.int64), memories, np.zeros(threads, _JOB))


@inline
def _run(program: Program, team: Team, leader: int, thread: int, index: int, stage: int, part: int, parts: int) -> None:
    """Run a part of a stage of a step, on a leader's memory."""
    layout = program.layout
    memory = team.memories[leader]
    scratch = team.memories[thread][layout.scratch :]
    work = Work(layout, program.weights, team.planes[leader], memory, memory[layout.shared :], scratch)
    call(program.steps[index].kernel, (work, program.steps[index], stage, part, parts))


@kernel
def _take_part(program: Program, team: Team, leader: int, thread: int) -> bool:
    """Do one part of what a leader offers. Return False if none was left."""
    job = team.jobs[leader]
    while True:
        offer = acquire(job, "offer")
        if not offer & _OPEN:
            return False
        parts = offer >> _PARTS_SHIFT & 0xFF
        part = thread % parts  # The same part of every step, if it can, whose inputs are then in its own cache.
        if not offer >> part & 1:
            part = trailing_zeros(offer)
        if compare_and_set(job, "offer", offer, offer ^ 1 << part):
            _run(program, team, leader, thread, offer >> _STEP_SHIFT, offer >> _STAGE_SHIFT & 0xFF, part, parts)
            atomic_add(job, "done", 1)
            return True


@kernel
def assist(program: Program, team: Team, thread: int) -> bool:
    """Do one part of another thread's evaluation. Return False if there is none."""
    for other in range(1, len(team.jobs)):
        if _take_part(program, team, (thread + other) % len(team.jobs), thread):
            return True
    return False


@kernel
def forward(program: Program, team: Team, thread: int, scalars: Array, parts: int) -> None:
    """Run the network on a thread's planes. The outputs stay in its memory. Others can help if `parts` is above 1."""
    job: Record = team.jobs[thread]
    for index in range(program.layout.scalar_count):
        team.memories[thread, program.layout.scalars_at.offset + index] = scalars[index]
    for index in range(len(program.steps)):
        step = program.steps[index]
        for stage in range(step.stages):
            if parts == 1 or not step.is_split:
                _run(program, team, thread, thread, index, stage, 0, 1)
                continue
            job.done = 0
            release(
                job, "offer", index << _STEP_SHIFT | stage << _STAGE_SHIFT | parts << _PARTS_SHIFT | (1 << parts) - 1
            )
            tries = 0
            while acquire(job, "done") < parts:
                if not _take_part(program, team, thread, thread):
                    tries = back_off(tries)


def on_kernels(network: Network, program: Program, names: Collection[str] = tuple(OUTPUTS)) -> Backend:
    """Return a back end that runs a network on the calling thread, and gives the tensors with these names."""
    team = new_team(program, 1)
    views = {name: tensor_view(network, program, team.memories[0], name) for name in names}

    def run(planes: Array, scalars: Array) -> dict[str, Array]:
        outputs = {name: np.empty((len(planes), *view.shape), np.float32) for name, view in views.items()}
        for index in range(len(planes)):
            team.planes[0, : planes[index].size] = planes[index].ravel()
            forward(program, team, 0, scalars[index], 1)
            for name, view in views.items():
                outputs[name][index] = view
        return outputs

    return run
