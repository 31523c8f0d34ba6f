import gzip
import subprocess

import pytest

from benchmarks.raw_agreement import TOLERANCE, differences
from goengine import Engine
from goengine.board.rules import RULE_SETS
from goengine.network.katago import parse_katago
from goengine.records.reading import read_record
from tests.network.models import TRANSFORMERS, KataGoWriter
from tests.support import ROOT, katago_network, katrain_network, peer, random_game


def positions(size, turns):
    record = read_record(ROOT / "goengine" / "data" / f"bench-{size}.sgf")
    return [record.game(turn) for turn in turns]


@pytest.mark.parametrize("rules", ["chinese", "japanese", "tromp-taylor", "aga", "stone-scoring"])
def test_a_real_network_answers_as_it_does_in_katago(rules):
    crowded = [game.copy() for game in random_game(2, 7, 120, rules="chinese-kgs") if game.passes < 2][30::6]
    games = positions(9, range(1, 55, 7)) + positions(13, [40, 100]) + positions(19, [60, 200]) + crowded

    assert max(differences(katago_network("g170-b6c96*.bin.gz"), games, rules)) < TOLERANCE


@pytest.mark.parametrize("version", range(8, 17))
def test_every_model_version_answers_as_it_does_in_katago(tmp_path, version):
    peer("katago")
    path = tmp_path / ("model.bin.gz" if version % 2 else "model.txt.gz")
    path.write_bytes(gzip.compress(KataGoWriter(version, binary=version % 2).content))

    assert max(differences(path, positions(9, [10, 31]), "chinese")) < 1e-4


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_every_transformer_answers_as_it_does_in_katago(tmp_path, name):
    version = subprocess.run([peer("katago"), "version"], capture_output=True, text=True).stdout.split()[1]
    if [int(part) for part in version.removeprefix("v").split(".")[:2]] < [1, 17]:
        pytest.skip(f"KataGo {version} cannot read transformers")
    path = tmp_path / ("model.bin.gz" if TRANSFORMERS[name].binary else "model.txt.gz")
    path.write_bytes(gzip.compress(TRANSFORMERS[name].content))
    crowded = [game.copy() for game in random_game(2, 7, 120, rules="chinese-kgs") if game.passes < 2][30::6]

    assert max(differences(path, positions(9, [10, 31]) + positions(19, [100]) + crowded, "chinese")) < 1e-4


# By KataGo 1.17.2's kata-raw-nn: White's chance and lead, and the likeliest move with its probability.
KATAGO_ANSWERS = {
    "learned": (0.394322, 1.990, "C2", 0.024966),
    "fixed": (0.450686, 0.434, "E7", 0.025292),
    "unturned": (0.388384, -8.952, "J4", 0.008445),
    "b10c384": (0.230455, -0.645, "D7", 0.494988),
}


@pytest.mark.parametrize("name", KATAGO_ANSWERS)
def test_transformers_give_katagos_recorded_answers(name):
    network = parse_katago(TRANSFORMERS[name].content) if name in TRANSFORMERS else katrain_network()
    (game,) = positions(9, [31])
    game.rules = RULE_SETS["chinese"]
    chance, lead, move, probability = KATAGO_ANSWERS[name]

    raw = Engine(network, precision="float32", threads=1).evaluate(game)

    assert (raw.loss, raw.policy[move]) == pytest.approx((chance, probability), abs=2e-5)
    assert -raw.score_lead == pytest.approx(lead, abs=1e-3)
