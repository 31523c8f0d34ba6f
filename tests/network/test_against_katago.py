import gzip
import subprocess

import pytest

from benchmarks.raw_agreement import TOLERANCE, differences
from goengine.records.reading import read_record
from tests.network.models import TRANSFORMERS, KataGoWriter
from tests.support import ROOT, katago_network, peer, random_game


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
