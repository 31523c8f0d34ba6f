from dataclasses import replace

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.errors import GoError
from goengine.jit.cache import cache_path
from goengine.jit.formats import BFLOAT16, FLOAT32, INT8, INT16
from goengine.network import calibration, precision
from goengine.network.calibration import EXACT_ENOUGH, compensated, network_cache_path, rounded_program, sample_inputs
from goengine.network.catalogue import BUILTIN
from goengine.network.design import Design, new_network
from goengine.network.forward import on_kernels
from goengine.network.katago import parse_katago
from goengine.network.kernels.direct import round_taps
from goengine.network.loading import load_network
from goengine.network.move_features import LEVELS_NETWORK
from goengine.network.precision import Trial, choose_format, try_int8
from goengine.network.program import build_program
from tests.network.models import TRANSFORMERS

TRANSFORMER = parse_katago(TRANSFORMERS["learned"].content)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    """Keep calibrations and trials apart, but share the compiled kernels."""
    monkeypatch.setattr(calibration, "cache_path", lambda *key: tmp_path / cache_path(*key).name)


def test_compensated_rounding_errs_far_less_on_inputs_that_move_together():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(500, 3)) @ random.normal(size=(3, 40)) + random.normal(0, 0.1, (500, 40))
    matrix = random.uniform(-120, 120, (40, 30)).astype(np.float32)

    errors = [np.linalg.norm(inputs @ (rounded - matrix)) for rounded in (compensated(matrix, inputs), np.rint(matrix))]

    assert errors[0] < errors[1] / 4


def test_a_filters_rounded_taps_keep_its_sum():
    taps = np.random.default_rng(0).uniform(-126, 126, (9, 1000))

    rounded = round_taps(taps)

    assert (rounded == rounded.round()).all() and np.abs(rounded - taps).max() <= 1
    assert np.abs(rounded.sum(0) - taps.sum(0)).max() <= 0.5


def test_calibration_brings_int8_nearer_to_float32_on_other_positions():
    inputs = sample_inputs(TRANSFORMER, [33, 111, 199])
    programs = [build_program(TRANSFORMER, 19, 19, FLOAT32), build_program(TRANSFORMER, 19, 19, INT8)]
    programs.append(rounded_program(TRANSFORMER, 19, 19, INT8))

    exact, nearest, calibrated = (on_kernels(TRANSFORMER, program)(*inputs)["policy"] for program in programs)

    assert np.abs(calibrated - exact).mean() < np.abs(nearest - exact).mean()


def test_calibration_is_kept_for_every_board_and_survives_damage(monkeypatch):
    first = rounded_program(TRANSFORMER, 9, 9, INT8).weights
    network_cache_path(TRANSFORMER, "calibration").write_bytes(b"PK damaged")
    rounded_program(TRANSFORMER, 13, 13, INT8)

    monkeypatch.setattr(calibration, "compensated", None)

    assert rounded_program(TRANSFORMER, 9, 9, INT8).weights.tobytes() == first.tobytes()


def test_other_weights_get_another_entry_in_the_cache():
    first, second = (network_cache_path(new_network(Design(1, 16), seed), "calibration") for seed in (1, 2))

    assert first != second


def test_the_trial_passes_an_accurate_network_and_fails_one_that_bytes_ruin():
    network = load_network(LEVELS_NETWORK)
    layers = {layer.name: layer for layer in network.layers}
    # One channel is a thousand times larger on its way into a convolution, which undoes that: the same function.
    middle = layers["block1.middle"]
    factors = np.ones_like(middle.scale)
    factors[:4] = 1000
    second = layers["block1.second"]
    layers[middle.name] = replace(middle, scale=middle.scale * factors, bias=middle.bias * factors)
    layers[second.name] = replace(second, weights=second.weights / factors[:, None])

    assert try_int8(network)._replace(speed=2).is_passed
    assert not try_int8(replace(network, layers=tuple(layers.values())))._replace(speed=2).is_passed


@pytest.mark.parametrize(
    ("trial", "expected"),
    [
        (Trial(0.02, 0.2, 1.5), INT8),
        (Trial(0.04, 0.2, 1.5), EXACT_ENOUGH),
        (Trial(0.02, 0.4, 1.5), EXACT_ENOUGH),
        (Trial(0.02, 0.2, 0.9), EXACT_ENOUGH),
        (Trial(np.nan, np.nan, 1.5), EXACT_ENOUGH),
    ],
)
def test_auto_takes_int8_only_if_it_is_accurate_and_faster_and_tries_once(monkeypatch, trial, expected):
    trials = [trial]
    network = load_network(BUILTIN)
    monkeypatch.setattr(precision, "HAS_INT8_DOT", True)
    monkeypatch.setattr(precision, "try_int8", lambda _: trials.pop())

    assert [choose_format(network, "auto") for _ in range(2)] == [expected] * 2


def test_without_a_dot_product_of_bytes_int8_means_16_bit_multiply_adds(monkeypatch):
    for name, value in (("HAS_INT8_DOT", False), ("HAS_INT16_DOT", True), ("EXACT_ENOUGH", INT16)):
        monkeypatch.setattr(precision, name, value)

    chosen = [choose_format(load_network(BUILTIN), name) for name in ("auto", "int8", "bfloat16", "float32")]

    assert chosen == [INT16, INT16, BFLOAT16, FLOAT32]


def test_an_engine_runs_in_the_precision_asked_for():
    engines = {name: Engine(precision=name, threads=1) for name in ("float32", "int16")}

    wide, narrow = (engine.evaluate(Game(9)).score_lead for engine in engines.values())

    assert [engine.precision for engine in engines.values()] == list(engines)
    assert 0 < abs(wide - narrow) < 0.1
    with pytest.raises(GoError, match="unknown precision 'int4'"):
        Engine(precision="int4")
