"""What the search does with a seed. A change that should not alter play must keep these.

A network's sums differ between processors, so one search uses light playouts, and the other a hash as its network.
"""

import zlib

import numpy as np

from goengine import Engine
from goengine.arena.bench import positions, signature
from goengine.network.layers import OUTPUTS
from goengine.search.evaluators.device import DeviceEvaluator
from goengine.search.search import Search
from goengine.search.settings import Settings
from tests.search.support import NETWORK, run


def hashed_outputs(planes, scalars):
    random = np.random.RandomState(zlib.crc32(planes.tobytes()))
    shapes = {name: (*(planes.shape if it.is_image else (1,)), it.channels) for name, it in OUTPUTS.items()}
    scales = {"policy": 4, "outcome": 0.5, "score": 0.2}
    return {name: scales.get(name, 1) * random.uniform(-1, 1, shape) for name, shape in shapes.items()}


def test_the_bench_signature_of_uct():
    assert signature(Engine(preset="uct", threads=1, seed=0)) == "2595e4f3"


def test_the_visits_and_the_value_of_the_default_search():
    search = Search(DeviceEvaluator(NETWORK, 1 << 20, 1, hashed_outputs), Settings(batch=1), 1, 8 << 20, 0)

    analysis = run(search, next(iter(positions(9))), 200)

    assert [(move.vertex, move.visits) for move in analysis.candidates[:3]] == [("B8", 88), ("D9", 35), ("B4", 34)]
    assert round(analysis.utility, 4) == -0.0008
