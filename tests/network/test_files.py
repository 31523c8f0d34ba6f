import gzip
import io
import json
import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.errors import GoError
from goengine.network import loading
from goengine.network.archive import save_network
from goengine.network.design import Design, new_network
from goengine.network.katago import parse_katago
from goengine.network.loading import load_network
from tests.network.models import HUMAN, TRANSFORMERS, KataGoWriter

KATAGO = KataGoWriter(15).content
TRANSFORMER = TRANSFORMERS["learned"].content


def contents(network):
    layers = [vars(layer) | {key: array.tolist() for key, array in layer.arrays.items()} for layer in network.layers]
    return network.name, network.planes, network.scalars, network.score_scales, layers


def load(tmp_path, content):
    (tmp_path / "network").write_bytes(content)
    return load_network(tmp_path / "network")


def archive(tmp_path, change=lambda description, arrays: None):
    """Return the bytes of one of our files, after a change to its insides."""
    save_network(new_network(Design(1, 16)), tmp_path / "ours.npz")
    arrays = dict(np.load(tmp_path / "ours.npz"))
    buffer = io.BytesIO()
    description = json.loads(arrays["network"].tobytes())
    change(description, arrays)
    np.savez(buffer, **arrays | {"network": np.frombuffer(json.dumps(description).encode(), np.uint8)})
    return buffer.getvalue()


@pytest.mark.parametrize("version", range(8, 18))
def test_text_and_binary_files_hold_the_same_network(tmp_path, version):
    text, binary = (load(tmp_path, gzip.compress(KataGoWriter(version, form).content, 1)) for form in (False, True))

    assert contents(text) == contents(binary)
    assert text.score_scales == ((21, 22, 23) if version >= 13 else (20, 20, 20))


@pytest.mark.parametrize(
    "network", [new_network(Design(2, 16)), *map(parse_katago, (KATAGO, TRANSFORMER, HUMAN.content))]
)
def test_our_format_keeps_everything(tmp_path, network):
    save_network(replace(network, notes={"teacher": "b10"}), tmp_path / "saved.npz")

    loaded = load_network(tmp_path / "saved.npz")

    assert (contents(loaded), loaded.notes) == (contents(network), {"teacher": "b10"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither a goengine network nor a KataGo network"),
        (b"(;SZ[9];B[ee])", "neither"),
        (gzip.compress(b"1\n0.5 0.25 0.125\n"), "neither"),
        (gzip.compress(KATAGO)[:5000], "cut short"),
        (gzip.compress(KATAGO[:-20]), "cut short"),
        (KataGoWriter(8, binary=False).content[:9000], "cut short"),
        (b"PK\x03\x04 and no more", "cut short"),
        (KataGoWriter(18).content, "too new for this goengine"),
        (KataGoWriter(7).content, "too old for this goengine"),
        (KataGoWriter(15, activation="GELU").content, "'GELU' is not supported"),
        (KATAGO.replace(b"ordinary_block", b"transformer_block"), "'transformer_block' are not supported"),
        (KATAGO.replace(b"30.0\n0\n", b"30.0\n2\n"), "newer than KataGo 1.17"),
        (TRANSFORMER.replace(b"24\n41\n1\n", b"24\n41\n0\n"), "without SwiGLU"),
        (TRANSFORMER.replace(b"name\n4\n2\n36\n", b"name\n4\n2\n34\n"), "do not fit together"),
        (KataGoWriter(17, attention=(3, 2, 8, 8, 1, 0)).content, "does not fit"),
        (KATAGO.replace(b"name\n19\n24\n", b"name\n24\n19\n"), "does not fit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line(tmp_path, content, cause):
    with pytest.raises(GoError, match=f"^cannot load the network .*{cause}[^\n]*$"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda description, _: description.update(version=2), "needs a newer goengine"),
        (lambda description, _: description["planes"].__setitem__(0, "aji"), "wants the input 'aji'"),
        (lambda description, _: description["layers"][0].update(kind="capsule"), "'capsule' need a newer goengine"),
        (lambda description, _: description["layers"][2].update(function="gelu"), "damaged"),
        (lambda description, _: description["layers"].pop(), "no proper score output"),
        (lambda description, _: description["layers"][2].update(start=-1), "does not fit"),
        (lambda description, _: description.update(layers=7), "damaged"),
        (lambda description, _: description.update(score_scales=[20, float("nan"), 20]), "not finite"),
        (lambda _, arrays: arrays["0.weights"].fill(np.nan), "not finite"),
        (lambda _, arrays: arrays.update({"0.weights": np.array([print], object)}), "damaged"),
    ],
)
def test_a_bad_archive_gets_one_line_and_is_never_unpickled(tmp_path, change, cause):
    with pytest.raises(GoError, match=cause):
        load(tmp_path, archive(tmp_path, change))


def test_denormal_weights_become_zero(tmp_path):
    def change(_, arrays):
        arrays["0.weights"].flat[:3] = 1e-40, -1e-25, 1e-6

    assert load(tmp_path, archive(tmp_path, change)).layers[0].weights.flat[:3].tolist() == [0, 0, np.float32(1e-6)]


def test_files_over_the_limit_and_folders_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MAX_BYTES", 1000)

    for content in (gzip.compress(KATAGO), archive(tmp_path)):
        with pytest.raises(GoError, match="larger than"):
            load(tmp_path, content)
    with pytest.raises(GoError, match="cannot load the network"):
        load_network(tmp_path)


def test_damage_anywhere_raises_nothing_but_our_error(tmp_path):
    rng = random.Random(0)
    refused = 0
    for original in (KATAGO, TRANSFORMER, archive(tmp_path)):
        spots = [at for at in range(len(original) - 8) if original[at : at + 8].isascii()]
        for _ in range(200):
            content = bytearray(original)
            refused = refused + 1
            content[rng.choice(spots)] = rng.choice(b"0189-e \n\xff")
            with suppress(GoError):
                load(tmp_path, bytes(content))
                refused -= 1
    assert refused > 100


def overflowing(plane):
    """Return a network whose policy overflows when this plane is set."""
    network = new_network(Design(1, 16))
    layers = {layer.name: layer for layer in network.layers}
    layers["stem"].weights[:, :, network.planes.index(plane)] = 1e15
    # The hidden layer is all zero on ordinary inputs, and only then can the last one's weights do no harm.
    layers["policy.hidden"].bias[:] = -1e6
    layers["policy"].weights[:] = 1e38
    return network


def test_a_network_whose_outputs_always_overflow_is_an_error():
    with pytest.raises(GoError, match="its outputs overflow"):
        Engine(overflowing("on_board"), threads=1).choose_move(Game(5), visits=10)


def test_a_search_ends_although_the_outputs_overflow_below_the_root():
    engine = Engine(overflowing("enemy_stones"), threads=1)
    game = Game(5)

    analysis = engine.analyze(game, visits=30)

    assert analysis.visits == 30 and 0 < analysis.winrate < 1
    game.play("b", "C3")
    with pytest.raises(GoError, match="its outputs overflow"):
        engine.evaluate(game)
