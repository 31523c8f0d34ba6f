"""The players' ranks, and the preference for lessons that a somewhat stronger player would solve."""

import json

import pytest

from goengine.board.points import Colour
from goengine.board.ranks import parse_rank
from goengine.engine.rank_estimate import RankEstimate, RankEstimator
from goengine.network.rank_policy import load_rank_policy
from goengine.review.habits import Habits
from goengine.review.json_form import to_json
from goengine.review.ranks import STRONGER, rank_sentence
from tests.review.support import GAME, ScriptedEngine, review_of
from tests.review.test_lessons import LONG, leads_after
from tests.review.test_terminal import shown
from tests.support import ROOT

PROFESSIONAL = (ROOT / "sgf_samples" / "alphago-lee-sedol-4.sgf").read_text()


def players(review):
    return json.loads(to_json(review))["players"]


def test_each_player_gets_a_rank_that_follows_their_moves():
    strong = review_of(PROFESSIONAL, ScriptedEngine([0]))
    weak = review_of(LONG, ScriptedEngine([0]))

    black = players(strong)["B"]
    low, high = map(parse_rank, black["rank_interval"])
    assert parse_rank(players(weak)["B"]["estimated_rank"]) < low <= parse_rank(black["estimated_rank"]) <= high
    assert f"Black played at about {black['estimated_rank']} (80% interval: " in shown(strong)


@pytest.mark.parametrize(("game", "moves"), [(GAME, ()), (LONG, ((1, 10), (13, 38)))], ids=["9x9", "partial"])
def test_no_rank_is_given_where_the_estimate_does_not_apply(game, moves):
    review = review_of(game, moves=moves)

    assert players(review)["B"]["estimated_rank"] is None and "played at" not in shown(review)


def test_habits_pool_the_games_of_their_player():
    review = review_of(LONG, ScriptedEngine([0]), player="white")
    habits = Habits("white")
    for _ in range(5):
        habits.add(review)

    assert habits.rank == RankEstimator().estimate([review.evidence[Colour.WHITE]] * 5) != review.ranks[Colour.WHITE]
    assert habits.to_dict()["estimated_rank"] == habits.rank.name and "Black played" not in shown(review)


@pytest.mark.parametrize(
    ("ranks", "words"),
    [
        ("7k 11k 3k", "7k (80% interval: 11k to 3k)"),
        ("5d 2d 7d", "2d or stronger"),
        ("23k 25k 19k", "19k or weaker"),
    ],
)
def test_an_interval_is_open_at_an_end_of_the_scale(ranks, words):
    assert words in rank_sentence("Ann", RankEstimate(*map(parse_rank, ranks.split())))


def test_a_lesson_whose_answer_a_stronger_player_finds_comes_before_a_larger_one_that_nobody_finds():
    def taught(best):
        leads = leads_after([4, 0, 5, 0, 6, 0, 7, *[0] * 31])
        engine = ScriptedEngine([lead + 50 for lead in leads], bests={0: best, 2: "A10", 4: "T10", 6: "K1"})
        return [lesson.move.number for lesson in review_of(LONG, engine).lessons()]

    assert (taught("Q16"), taught("T19")) == ([1, 5, 7], [3, 5, 7])


def test_without_an_estimate_the_records_rank_says_who_is_stronger():
    move = review_of(GAME.replace("PB[", "BR[20k]PB[")).moves[2]

    assert move.chance_to_find == RankEstimator().move_chances(move.before.game, parse_rank("20k") + STRONGER)["F5"]


def test_a_review_is_not_lost_if_the_rank_policy_cannot_be_loaded(monkeypatch, tmp_path):
    monkeypatch.setattr("goengine.engine.rank_estimate.load_rank_policy", lambda: load_rank_policy(tmp_path / "none"))

    review = review_of()

    assert review.lessons() and review.notes[-1].startswith("No ranks were estimated: cannot load the rank policy")
