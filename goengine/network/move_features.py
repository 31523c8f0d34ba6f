"""The inputs of the rank policy: for each legal move, what the levels' network sees there, and where the move lies."""

from functools import cache
from typing import NamedTuple

import numpy as np

from goengine.board.points import MAX_AREA, MAX_SIZE, PASS, POINTS, STRIDE
from goengine.board.position import LEGAL, RECENT, Position, advance, fill_legality
from goengine.features.encoder import fill_grid
from goengine.jit.kernel import Array
from goengine.jit.memory import clone_record
from goengine.network.calibration import EXACT_ENOUGH
from goengine.network.catalogue import BUILTIN
from goengine.network.inference import Runner, infer, new_runner
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.network.program import build_program, tensor_view

# The levels have a network of their own, so that they keep their strengths when the built-in one improves.
LEVELS_NETWORK = BUILTIN.with_name("levels-network.npz")

# Early layers know shapes, which is what weak players go by; the last knows what is good. Each has a scale.
_LAYERS = {"block1.entry": 2.0, "block3.entry": 1.5, "trunk": 0.35}
_RECENT_MOVES = 4
_NEAR_OFFSETS = ((0, 1), (1, 1), (0, 2), (1, 2), (2, 2), (0, 3), (1, 3))
_LINES = 5
_LEAST_PRIOR = 1e-7
FEATURE_LIMIT = 4.0  # Every feature is smaller than this.


class MoveFeatures(NamedTuple):
    """A position as the rank policy sees it. Values are from the view of the player to move."""

    points: Array  # the legal moves, without the pass; the next four have a row for each
    local: Array  # the features of the move
    priors: Array  # the network's policy
    owners: Array  # its ownership
    distances: Array  # from the last move
    shared: Array  # the features of the whole position
    lead: float


@cache
def levels_network() -> Network:
    return load_network(LEVELS_NETWORK)


@cache
def _offset_features() -> Array:
    """Return the features of lying [rows, columns] away from a recent move. The first is the inverse distance."""
    rows, columns = np.indices((MAX_SIZE + 1, MAX_SIZE + 1))
    distance = np.hypot(rows, columns)
    near = [(np.minimum(rows, columns) == low) & (np.maximum(rows, columns) == high) for low, high in _NEAR_OFFSETS]
    return np.stack([2 / (1 + distance), np.exp(-distance / 6), *near], -1).astype(np.float32)


@cache
def _line_features(width: int, height: int) -> Array:
    """Return, by point, which line it is on: counted from the nearest edge, and from the nearest across that."""
    rows, columns = np.divmod(np.arange(POINTS), STRIDE)
    lines = np.sort([np.minimum(columns - 1, width - columns), np.minimum(rows - 1, height - rows)], 0)
    return (lines.T[:, :, None] == np.arange(_LINES)).reshape(POINTS, -1).astype(np.float32)


class FeatureReader:
    """Computes MoveFeatures, on one thread."""

    def __init__(self) -> None:
        self._network = levels_network()
        self._runners: dict[tuple[int, int], tuple[Runner, list[Array]]] = {}

    def _runner(self, width: int, height: int) -> tuple[Runner, list[Array]]:
        if (width, height) not in self._runners:
            program = build_program(self._network, width, height, EXACT_ENOUGH, _LAYERS)
            runner = new_runner(self._network, program)
            images = [tensor_view(self._network, program, runner.team.memories[0], name) for name in _LAYERS]
            self._runners[width, height] = runner, images
        return self._runners[width, height]

    def _evaluate(self, position: Position, symmetry: int) -> tuple[Runner, list[Array], Array]:
        runner, images = self._runner(int(position.board.width), int(position.board.height))
        legality = np.zeros(POINTS, np.uint8)
        fill_legality(position, legality)
        infer(runner, position, legality, symmetry, 1.0, 1)
        return runner, images, legality

    def lead_after(self, position: Position, point: int, symmetry: int = 0) -> float:
        """Return the lead that a legal move leaves its player with, without search."""
        after = clone_record(position)
        advance(after, point, int(position.to_move))
        return -float(self._evaluate(after, symmetry)[0].prediction.lead)

    def read(self, position: Position, symmetry: int = 0) -> MoveFeatures:
        runner, images, legality = self._evaluate(position, symmetry)
        height, width, _ = images[0].shape
        area = width * height
        grid = np.zeros(MAX_AREA, np.int64)
        fill_grid(width, height, symmetry, grid)
        grid = grid[:area]

        layers = np.concatenate([image * scale for image, scale in zip(images, _LAYERS.values(), strict=True)], -1)
        layers = layers.reshape(area, -1)
        legal = np.flatnonzero(legality[grid] == LEGAL)
        points = grid[legal]
        planes = np.unpackbits(
            runner.team.planes[0, legal, None].view(np.uint8), 1, len(self._network.planes), bitorder="little"
        )
        prediction = runner.prediction
        priors = prediction.policy[points]
        owners = prediction.ownership[points]
        outputs = np.stack([np.log(priors + _LEAST_PRIOR) / 5, np.sqrt(priors), owners, np.abs(owners)], 1)

        rows, columns = np.divmod(points, STRIDE)
        turn = position.turn
        recent = [
            int(position["past_move"][(turn - 1 - age) % RECENT]) if age < turn else PASS
            for age in range(_RECENT_MOVES)
        ]
        offsets = [
            _offset_features()[np.abs(rows - move // STRIDE), np.abs(columns - move % STRIDE)] * (move != PASS)
            for move in recent
        ]
        nearness = [offsets[0], offsets[1], *(older[:, :2] for older in offsets[2:])]
        parts = [outputs, layers[legal], planes, *nearness, _line_features(width, height)[points]]
        local = np.concatenate(parts, 1, dtype=np.float32)

        at_last_move = layers[grid == recent[0]].sum(0)[-images[-1].shape[-1] :]
        cover = 1 - position.board.empty_count / area
        whole = [
            np.log(361 / area),
            2 * cover,
            np.exp(-20 * cover),
            np.tanh(prediction.lead / 30),
            np.abs(prediction.ownership[grid]).mean(),
            priors.max(initial=0),
            recent[0] == PASS,
        ]
        shared = np.concatenate([whole, at_last_move], dtype=np.float32)
        distances = np.hypot(rows - recent[0] // STRIDE, columns - recent[0] % STRIDE)
        return MoveFeatures(
            points,
            np.minimum(local, FEATURE_LIMIT, out=local),
            priors,
            owners,
            distances,
            np.minimum(shared, FEATURE_LIMIT),
            float(prediction.lead),
        )
