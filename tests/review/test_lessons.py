"""What a review tells beside single mistakes: repeated misses, slow leaks, good moves and its own doubts."""

import json
from dataclasses import replace
from itertools import accumulate

import pytest

from goengine.review import remarks, wording
from goengine.review.json_form import to_json
from goengine.review.sgf_form import to_sgf
from tests.review.support import GAME, ScriptedEngine, opinion, review_of

MISSED = [0, 0, 0, -10, -2, -10, -2, -2, -2]
LONG = "(;SZ[19];" + ";".join(f"B[{x}c];W[{x}q]" for x in "abcdefghijklmnopqrs") + ")"


def found(*arguments, **settings):
    return json.loads(to_json(review_of(*arguments, **settings)))


def leads_after(losses):
    """Return Black's lead in each position, given what the moves lose, Black's first."""
    return list(accumulate((loss if index % 2 else -loss for index, loss in enumerate(losses)), initial=0))


def test_a_point_that_both_miss_for_several_moves_is_one_lesson():
    game = found(engine=ScriptedEngine(MISSED))

    (lesson,) = game["lessons"]
    assert (game["key_moves"], lesson["first"], lesson["last"], lesson["moves"]) == ([3], 3, 6, [3, 4, 5, 6])
    assert lesson["text"].endswith("Both players miss this point, 4 times from move 3 to 6.")
    assert [move["repeats"] for move in game["moves"][2:7]] == [None, 3, 3, 3, None]


def test_mistakes_about_different_points_are_different_lessons_and_three_are_taught():
    game = found(engine=ScriptedEngine(MISSED, bests={3: "B5", 4: "H8", 5: "B2"}))

    assert game["key_moves"] == [3, 4, 5, 6] and len(game["lessons"]) == 3


def test_mistakes_that_lose_the_same_points_are_one_lesson_whatever_their_best_moves():
    engine = ScriptedEngine(MISSED, bests={3: "B5", 4: "H8", 5: "B2"})
    engine.at_stake = ("A1", "A2", "A3")

    assert found(engine=engine)["key_moves"] == [3]


def test_the_turning_point_is_a_lesson_beside_larger_losses_and_each_player_gets_one():
    losses = [0, 0, 6, 0, 30, 0, 40, 0, 50, 2, *[0] * 28]
    engine = ScriptedEngine(leads_after(losses), bests={2: "D10", 4: "G10", 6: "K10", 8: "N10"})
    engine.leads = [lead + 3 for lead in engine.leads]

    review = review_of(LONG, engine)

    assert [lesson.move.number for lesson in review.lessons()] == sorted([review.turning_point().number, 9, 10])


@pytest.mark.parametrize(
    ("losses", "leaks"),
    [
        ([1.5, 0] * 8, [{"color": "B", "moves": list(range(1, 16, 2)), "points_lost": 12}]),
        ([1.5, 1.5] * 8, []),  # White gives it all back
        ([1.5, 0] * 4 + [9, 0] + [1.5, 0] * 4, []),
        ([0.9, 0] * 8, []),
    ],
)
def test_a_slow_leak_is_many_small_losses_by_which_the_lead_falls(losses, leaks):
    engine = ScriptedEngine(leads_after(losses + [0] * (38 - len(losses))))

    assert found(LONG, engine)["slow_leaks"] == leaks


class SurprisedEngine(ScriptedEngine):
    """Before move 3 it sees only F5, which is `margin` points worse than the game's move."""

    def __init__(self, margin, prior=None):
        super().__init__([0])
        self.margin = margin
        self.prior = prior

    def analyze(self, game, colour, **limits):
        analysis = super().analyze(game, colour, **limits)
        if len(game.moves) != 2:
            return analysis
        candidates = [replace(analysis.best, score_lead=-self.margin if limits["avoid"] else -3)]
        if self.prior and not limits["avoid"]:
            candidates.append(replace(analysis.best, vertex="A9", prior=self.prior))
        return replace(analysis, candidates=tuple(candidates))


def test_a_good_move_is_unlikely_at_first_sight_and_beats_a_search_without_it():
    review = review_of(engine=SurprisedEngine(3), player="black")

    assert [finding.text for finding in remarks.findings(review)] == [
        "Black 3 (A9): A good move that was hard to find, 3.0 points better than the next best, F5."
    ]
    assert b"TE[1]" in to_sgf(review) and b"TE[1]" not in to_sgf(review_of(to_sgf(review)))
    for near_miss in (SurprisedEngine(1), SurprisedEngine(3, prior=0.6)):
        assert found(engine=near_miss, player="black")["good_moves"] == []


@pytest.mark.parametrize(
    ("game", "leads", "unsure"),
    [
        (GAME, [0, 0, 0, 8, 8, 8, 8, 8, 8], [{"first": 3, "last": 3, "points": 8}]),  # No move can gain.
        (GAME.replace("B[aa]", "B[fe]"), [0, 0, 0, -8, -8, -8, -8, -8, -8], [{"first": 3, "last": 3, "points": 8}]),
        (GAME, [0, 0, 0, 2, 2, 2, 2, 2, 2], []),
        (GAME, [0, 0, 0, -8, -8, -8, -8, -8, -8], []),
    ],
)
def test_the_review_says_where_its_evaluations_contradict_each_other(game, leads, unsure):
    review = review_of(game, ScriptedEngine(leads))

    assert json.loads(to_json(review))["unsure"] == unsure
    assert (b"The review is unsure around move 3" in to_sgf(review)) == bool(unsure)


def test_a_mistake_is_unsure_if_the_better_moves_own_search_is_no_better():
    class Wavering(ScriptedEngine):
        def analyze(self, game, colour, **limits):
            if game.stone_at("F5") and len(game.moves) == 3:
                return opinion(game, colour, -9, ["pass"])
            return super().analyze(game, colour, **limits)

    unsure, sure = (review_of(engine=engine).moves[2] for engine in (Wavering(), ScriptedEngine()))

    assert "unsure" in wording.verdict(unsure) and "unsure" not in wording.verdict(sure)


def test_each_alternative_has_a_search_of_its_own():
    class Varied(ScriptedEngine):
        def analyze(self, game, colour, **limits):
            analysis = super().analyze(game, colour, **limits)
            glanced = [replace(analysis.best, vertex=vertex, visits=1) for vertex in ("B5", "H8")]
            return replace(analysis, candidates=(analysis.best, *glanced))

    (move,) = found(engine=Varied(), moves=((3, 3),))["moves"]

    assert [(each["vertex"], each["visits"], each["score_lead"]) for each in move["alternatives"]] == [
        ("F5", 40, 0),
        ("B5", 40, -10),
        ("H8", 40, -10),
    ]


def test_the_best_alternative_by_its_own_search_is_the_one_that_a_move_is_measured_against():
    class Underrating(ScriptedEngine):
        def analyze(self, game, colour, **limits):
            if game.moves[-1].vertex == "H8":
                return opinion(game, colour, 2, ("H7", "G7"))
            analysis = super().analyze(game, colour, **limits)
            glanced = replace(analysis.best, vertex="H8", visits=1, score_lead=-20)
            return replace(analysis, candidates=(analysis.best, glanced))

    (move,) = found(engine=Underrating(), moves=((3, 3),))["moves"]

    assert [(each["vertex"], each["score_lead"]) for each in move["alternatives"]] == [("H8", 2), ("F5", 0)]
    assert (move["best"], move["pv"], move["points_lost"]) == ("H8", ["H8", "H7", "G7"], 12)
