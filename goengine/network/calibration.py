"""Rounding weights to bytes so that their errors cancel on real positions.

Rounding each weight to the nearest byte shifts a transformer's score by up to half a point. Here each input's weights
are rounded in turn, and the error is made up by the inputs that usually come with it: the method of GPTQ (Frantar and
others, 2022). The positions are from a game in the package, and the result is kept in the cache folder.
"""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from goengine.archives import read_arrays, save_arrays
from goengine.board.game import Game
from goengine.board.points import COLUMNS
from goengine.errors import GoError
from goengine.jit.cache import cache_path, source_digest
from goengine.jit.formats import FLOAT32, INT8, INT16, Format
from goengine.jit.kernel import Array
from goengine.jit.processor import HAS_INT8_DOT, HAS_INT16_DOT
from goengine.network.forward import on_kernels
from goengine.network.inference import encode_positions
from goengine.network.layers import Network
from goengine.network.loading import MAX_BYTES
from goengine.network.operation import Layer
from goengine.network.program import Program, build_program

EXACT_ENOUGH = INT16 if HAS_INT16_DOT else FLOAT32  # the fastest format whose error needs no checking
FASTEST = INT8 if HAS_INT8_DOT else EXACT_ENOUGH  # for answers that may be a little wrong

_GAME = Path(__file__).parents[1] / "data" / "bench-19.sgf"
_TERMS = ((7.5, "chinese"), (6.5, "japanese"), (0.5, "chinese"), (-25.0, "japanese"), (30.0, "aga"))
_TURNS = range(4, 240, 20)
_EVERY = 2  # One point in so many is a sample.
_DAMPING = 0.02  # of an input's mean square, as noise that no other input can make up for


def sample_inputs(network: Network, turns: Sequence[int]) -> tuple[Array, Array]:
    """Return the planes and scalars at these turns of a professional 19x19 game, under various rules and komi."""
    moves = re.findall(r";([BW])\[([a-s])([a-s])\]", _GAME.read_text("utf-8"))
    positions = []
    for index, turn in enumerate(turns):
        game = Game(19, *_TERMS[index % len(_TERMS)])
        for colour, column, row in moves[:turn]:
            game.play(colour, f"{COLUMNS[ord(column) - ord('a')]}{ord('t') - ord(row)}")
        positions.append(game.position())
    return encode_positions(network, positions)


def network_cache_path(network: Network, name: str) -> Path:
    """Return where to keep something that depends on the weights, the kernels and the processor."""
    return cache_path(name, network.checksum, source_digest(Path(__file__).parent))


def compensated(matrix: Array, inputs: Array) -> Array:
    """Round a matrix [in x out] to bytes, keeping `inputs @ matrix` as near as it can."""
    moments = (inputs.T @ inputs).astype(np.float64)
    if not np.isfinite(moments).all():
        return np.rint(matrix)
    order = np.argsort(-moments.diagonal(), kind="stable")  # The largest first, while there are others left to help.
    moments = moments[np.ix_(order, order)] + np.eye(len(order)) * (_DAMPING * moments.diagonal().mean() + 1e-30)
    factor = np.linalg.cholesky(np.linalg.inv(moments))
    shares = (factor / factor.diagonal()).astype(np.float32)
    rounded = np.zeros(matrix.shape, np.int8)
    errors = np.zeros(matrix.shape, np.float32)
    for step, row in enumerate(order):
        wanted = matrix[row] - shares[step, :step] @ errors[:step]
        rounded[row] = np.rint(wanted).clip(-127, 127)
        errors[step] = wanted - rounded[row]
    return rounded


class _Calibration:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._path = network_cache_path(network, "calibration")
        self._is_new = False
        try:
            self._rounded = read_arrays(self._path, MAX_BYTES)
            self._path.touch()
        except (OSError, GoError):
            self._rounded = {}

    @cached_property
    def _samples(self) -> dict[str, Array]:
        network = self._network
        names = {layer.source for layer in network.layers if layer.uses_rounder and layer.name in network.trunk}
        run = on_kernels(network, build_program(network, 19, 19, EXACT_ENOUGH, names), names)
        parts: dict[str, list[Array]] = {name: [] for name in names}
        for planes, scalars in zip(*sample_inputs(network, _TURNS), strict=True):
            for name, image in run(planes[None], scalars[None]).items():
                parts[name].append(image.reshape(-1, image.shape[-1])[::_EVERY].copy())
        return {name: np.concatenate(parts.pop(name)) for name in names}

    def round(self, layer: Layer, key: int, matrix: Array, inputs: Callable[[Array], Array]) -> Array:
        name = f"{list(self._network.shapes).index(layer.name)}.{key}"
        if name not in self._rounded:
            rows = inputs(self._samples[layer.source])
            self._rounded[name] = compensated(matrix, rows)
            self._is_new = True
        return self._rounded[name].astype(np.float32)

    def save(self) -> None:
        if self._is_new:
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                save_arrays(self._path, self._rounded)


def rounded_program(network: Network, width: int, height: int, form: Format, keep: Collection[str] = ()) -> Program:
    """Return `build_program`'s result, with weights in bytes rounded by calibration."""
    if form is not INT8:
        return build_program(network, width, height, form, keep)
    calibration = _Calibration(network)
    with np.errstate(all="ignore"):
        program = build_program(network, width, height, form, keep, lambda layer: partial(calibration.round, layer))
    calibration.save()
    return program
