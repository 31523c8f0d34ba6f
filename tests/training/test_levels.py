import numpy as np
import pytest
from click.testing import CliRunner

from goengine.board.points import Colour
from goengine.cli.main import main
from goengine.engine.rank_estimate import Evidence
from goengine.network.move_features import FeatureReader
from goengine.network.rank_policy import load_rank_policy
from goengine.records.reading import read_record
from goengine.records.writing import game_to_sgf
from goengine.training.levels import fit_estimator
from goengine.training.ranked_games import CANDIDATES, RankedGame, Split, samples_of
from tests.support import ROOT

RECORD = read_record(ROOT / "sgf_samples" / "alphago-lee-sedol-4.sgf")
GAME = RECORD.game(before_move=33)


def ranked(number):
    game = RECORD.game(before_move=33 + 2 * (number % 2))  # The estimate's noise is fitted to the games' lengths.
    text = game_to_sgf(game, PC="The KGS Go Server", BR=f"{1 + number % 20} kyu", WR="3d", GN=str(number))
    return RankedGame(text, 19, "kgs", {Colour.BLACK: -1 - number % 20})


def test_the_fast_replay_is_the_records_own():
    game = ranked(0)

    fast = [turn.position.tobytes() for turn in game.turns()]

    assert fast == [state.position().tobytes() for state in game.states()][:-1]


def test_the_policy_that_plays_is_the_model_that_learned():
    torch = pytest.importorskip("torch")
    from goengine.training.rank_learner import RankModel
    from goengine.training.ranked_games import BYTE_SCALE

    features = FeatureReader().read(GAME.position())
    model = RankModel(features.local.shape[1], len(features.shared))
    torch.nn.init.normal_(model.terms)
    sample = {"local": BYTE_SCALE * features.local, "shared": BYTE_SCALE * features.shared, "rank": -15, "server": 0}
    sample["offsets"] = np.zeros(len(features.points), np.float32)

    learned = model({name: np.array([value]) for name, value in sample.items()}).log_softmax(1)[0].detach()

    assert model.policy().log_chances(features, [-15])[:, 0] == pytest.approx(learned.numpy(), abs=1e-4)


def test_a_sample_of_the_moves_stands_for_all_of_them():
    samples = list(samples_of(ranked(0), {Colour.BLACK: 1}, FeatureReader(), np.random.default_rng(0)))

    assert len(samples) == 16 and samples[0]["local"].shape[0] == CANDIDATES
    assert np.mean([np.exp(sample["offsets"]).sum() for sample in samples]) == pytest.approx(361 - 15, rel=0.15)


def test_the_fit_finds_an_unbiased_rank_and_its_noise():
    random = np.random.default_rng(0)
    ranks = random.integers(-20, 5, 20_000)
    moves = random.integers(20, 150, 20_000)
    readings = 3 + 0.1 * (ranks + random.normal(0, np.sqrt(9 + 800 / moves)))
    players = [(rank, Evidence(count, [each], 361)) for rank, count, each in zip(ranks, moves, readings, strict=True)]

    assert fit_estimator(players) == pytest.approx([10, -30, 9, 800], rel=0.1)


def test_the_command_makes_a_policy_and_refuses_too_few_games(tmp_path):
    pytest.importorskip("torch")
    games = [ranked(number) for number in range(300)]
    chosen = [
        game.text
        for split in (Split.TRAINING, Split.CALIBRATION)
        for of_one_length in (games[::2], games[1::2])
        for game in [g for g in of_one_length if g.split == split][:4]
    ]
    command = ["train", "levels", "--games", f"{tmp_path}/games.sgfs", "--run", f"{tmp_path}/run", "--epochs", "2"]

    (tmp_path / "games.sgfs").write_bytes(chosen[0])
    assert "too few games" in CliRunner().invoke(main, command).output
    (tmp_path / "games.sgfs").write_bytes(b"".join(chosen))
    result = CliRunner().invoke(main, command)

    assert result.exit_code == 0 and "264 positions" in result.output
    assert load_rank_policy(tmp_path / "run" / "best.npz").terms.any()
