"""Which format a `--precision` stands for, with this network on this processor."""

import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from goengine.files import write_atomically
from goengine.jit.formats import INT8, Format
from goengine.jit.kernel import Array
from goengine.jit.processor import HAS_INT8_DOT, HAS_INT16_DOT
from goengine.network.calibration import EXACT_ENOUGH, network_cache_path, rounded_program, sample_inputs
from goengine.network.forward import on_kernels
from goengine.network.layers import Backend, Network

# `auto` allows int8 these mean errors. With this much of the policy moved, about 5% of first choices change.
MOST_POLICY_MOVED = 0.022  # total variation
MOST_LEAD_MOVED = 0.3  # points

_TURNS = range(9, 240, 12)  # none of which calibration sees
_LEAST_INT8_WEIGHTS = 100_000  # A smaller network gains too little to be worth the trial and the compiling.


class Trial(NamedTuple):
    """How int8 compares with the format that would be used instead."""

    policy_moved: float
    lead_moved: float
    speed: float

    @property
    def is_passed(self) -> bool:
        return self.policy_moved <= MOST_POLICY_MOVED and self.lead_moved <= MOST_LEAD_MOVED and self.speed > 1


def possible_formats(network: Network, precision: str) -> list[Format]:
    """Return the formats that one of PRECISIONS may turn out to mean."""
    if precision != "auto":
        is_emulated = precision == "int8" and not HAS_INT8_DOT and HAS_INT16_DOT
        return [EXACT_ENOUGH if is_emulated else Format(precision)]
    return [EXACT_ENOUGH, INT8] if HAS_INT8_DOT and network.weight_count >= _LEAST_INT8_WEIGHTS else [EXACT_ENOUGH]


def choose_format(network: Network, precision: str) -> Format:
    """Return the format for one of PRECISIONS. The first `auto` with a large network takes seconds."""
    first, *others = possible_formats(network, precision)
    if not others:
        return first
    path = network_cache_path(network, "format")
    with suppress(OSError, ValueError):
        form = Format(path.read_text("ascii"))
        with suppress(OSError):
            path.touch()
        return form
    form = INT8 if try_int8(network).is_passed else EXACT_ENOUGH
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, form.value.encode())
    return form


def try_int8(network: Network) -> Trial:
    backends = [on_kernels(network, rounded_program(network, 19, 19, form)) for form in (INT8, EXACT_ENOUGH)]
    inputs = zip(*sample_inputs(network, _TURNS), strict=True)
    # They take turns, so that a busy moment slows both.
    answers = [[_answer(run, planes, scalars) for run in backends] for planes, scalars in inputs]
    return Trial(
        float(np.mean([np.abs(narrow.policy - wide.policy).sum() / 2 for narrow, wide in answers])),
        float(np.mean([abs(narrow.lead - wide.lead) for narrow, wide in answers])) * network.score_scales[2],
        float(np.median([wide.seconds / narrow.seconds for narrow, wide in answers])),
    )


class _Answer(NamedTuple):
    policy: Array
    lead: float
    seconds: float


def _answer(run: Backend, planes: Array, scalars: Array) -> _Answer:
    began = time.perf_counter()
    outputs = run(planes[None], scalars[None])
    seconds = time.perf_counter() - began
    logits = outputs["policy"][..., 0]
    with np.errstate(all="ignore"):
        policy = np.exp(logits - logits.max())
        return _Answer(policy / policy.sum(), float(outputs["score"][0, 2]), seconds)
