import gzip
import json
import subprocess

import pytest

from tests.network.models import HUMAN, KataGoWriter
from tests.protocols.json_client import QUICK, Process, query
from tests.support import peer

PROFILES = ["rank_5k", "preaz_20k", "rank_3d_12k", "proyear_1950", "proyear_2023"]


def queries():
    """As KaTrain's human-like bots ask, with each colour to move."""
    for index, profile in enumerate(PROFILES):
        moves = "B C3, W G7, B C6" if index % 2 else "B C3, W G7"
        overrides = {"humanSLProfile": profile, "ignorePreRootHistory": False}
        yield query(profile, moves, 9, includePolicy=True, overrideSettings=overrides, maxVisits=2, rules="aga")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("human")
    (folder / "human.bin.gz").write_bytes(gzip.compress(HUMAN.content))
    (folder / "plain.bin.gz").write_bytes(gzip.compress(KataGoWriter(15).content))
    return folder


@pytest.fixture(scope="module")
def replies(folder):
    with Process("-human-model", folder / "human.bin.gz", "--precision", "float32", *QUICK) as client:
        asked = [*queries(), query("none", includePolicy=True), query("bad", overrideSettings={"humanSLProfile": "5k"})]
        replies = {each["id"]: client.ask(each) for each in asked}
        client.put({"id": "models", "action": "query_models"})
        return replies | {"models": client.get()}


def test_a_profile_brings_the_human_fields(replies):
    result = replies["rank_5k"]

    assert sum(each for each in result["humanPolicy"] if each >= 0) == pytest.approx(1, abs=1e-4)
    assert [index for index, each in enumerate(result["humanPolicy"]) if each < 0] == [2 * 9 + 6, 6 * 9 + 2]
    assert all(move["humanPrior"] in result["humanPolicy"] for move in result["moveInfos"])
    assert result["humanPolicy"] != replies["rank_3d_12k"]["humanPolicy"]
    assert "humanPolicy" not in replies["none"]
    assert "is not a human-style profile" in replies["bad"]["error"]
    assert [model["usesHumanSLProfile"] for model in replies["models"]["models"]] == [True]


def test_the_human_fields_are_katagos(folder, replies):
    (config := folder / "analysis.cfg").write_text(
        "numAnalysisThreads = 1\nnumSearchThreads = 1\nnnMaxBatchSize = 1\nnnRandomize = false\n"
        "nnCacheSizePowerOfTwo = 10\nnnMutexPoolSizePowerOfTwo = 8\nreportAnalysisWinratesAs = SIDETOMOVE\n"
    )
    models = ["-model", folder / "plain.bin.gz", "-human-model", folder / "human.bin.gz"]
    lines = "".join(json.dumps(each) + "\n" for each in queries())

    done = subprocess.run(
        [peer("katago"), "analysis", "-config", config, *models], input=lines, capture_output=True, text=True
    )

    theirs = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines()) if "rootInfo" in reply}
    for profile in PROFILES:
        assert replies[profile]["humanPolicy"] == pytest.approx(theirs[profile]["humanPolicy"], abs=1e-5), done.stderr
        for name in ("humanWinrate", "humanScoreMean", "humanScoreStdev"):
            assert replies[profile]["rootInfo"][name] == pytest.approx(theirs[profile]["rootInfo"][name], abs=1e-3)


@pytest.mark.parametrize(("name", "cause"), [("plain.bin.gz", "not a human-style network"), ("absent", "neither")])
def test_a_human_model_that_is_of_no_use_refuses_only_the_queries_that_need_it(folder, name, cause):
    with Process("-human-model", folder / name, *QUICK) as client:
        assert cause in client.ask(next(queries()))["error"]
        assert client.ask(query())["moveInfos"]
