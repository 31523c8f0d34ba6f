import numpy as np
import pytest

from goengine import Engine, Game
from goengine.board.points import SYMMETRIES, Colour, coordinates, to_vertex
from goengine.board.ranks import parse_rank
from goengine.engine.rank_estimate import RankEstimator
from goengine.errors import GoError
from goengine.network import rank_policy
from goengine.network.move_features import FeatureReader, levels_network
from goengine.records.reading import parse_records, read_record
from goengine.records.writing import game_to_sgf
from tests.support import ROOT, play_moves


@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_features_belong_to_their_points_under_every_symmetry(symmetry):
    game = play_moves(Game((7, 9)), "b C3, w E7, b D3, w B8")

    features = FeatureReader().read(game.position(), symmetry)

    plain = Engine(levels_network(), threads=1, memory=1, precision="float32").evaluate(game, symmetry=symmetry).policy
    vertices = [*map(to_vertex, features.points)]
    assert dict(zip(vertices, features.priors, strict=True)) | {"pass": plain["pass"]} == pytest.approx(plain, abs=0.02)
    assert features.distances == pytest.approx([np.hypot(x - 1, y - 7) for x, y in map(coordinates, vertices)])


def test_a_dan_player_finds_a_professionals_moves_more_often_than_a_beginner():
    estimator = RankEstimator()
    record = read_record(ROOT / "sgf_samples" / "pro-9x9-1997.sgf")
    found = {"20k": 0, "5d": 0}

    for move, game in zip(record.moves[:30], record.replay(), strict=False):
        for rank in found:
            chances = estimator.move_chances(game, parse_rank(rank))
            assert sum(chances.values()) == pytest.approx(1, abs=1e-4)
            found[rank] += chances[move.vertex]

    assert found["5d"] > 1.2 * found["20k"]


def test_a_professional_is_placed_above_a_weak_level_and_more_games_narrow_the_interval():
    estimator = RankEstimator()
    game = Game()
    engine = Engine(level="20k", threads=1, memory=1, seed=0, resign=False)
    for _ in range(100):
        game.play(game.to_move, engine.choose_move(game).vertex)
    records = parse_records(game_to_sgf(game))[0], read_record(ROOT / "sgf_samples" / "alphago-lee-sedol-4.sgf")

    weak, strong = (estimator.evidence(record.replay())[Colour.WHITE] for record in records)

    one = estimator.estimate([weak])
    professional = estimator.estimate([strong])
    assert weak.moves == 50 and one.high < professional.rank and one.rank < professional.low
    five = estimator.estimate([weak] * 5)
    assert one.low < one.rank < one.high and 1 < five.high - five.low < one.high - one.low
    assert estimator.estimate([weak._replace(moves=5)]) is estimator.estimate([weak._replace(area=81)]) is None


def test_a_policy_for_another_network_or_a_damaged_one_is_refused(tmp_path, monkeypatch):
    rank_policy.save_rank_policy(rank_policy.load_rank_policy(), tmp_path / "old.npz")
    (tmp_path / "bad.npz").write_text("PK")
    monkeypatch.setattr(rank_policy, "LEVELS_NETWORK", tmp_path / "bad.npz")

    for name, cause in (("old.npz", "another network"), ("bad.npz", "damaged")):
        with pytest.raises(GoError, match=cause):
            rank_policy.load_rank_policy(tmp_path / name)
