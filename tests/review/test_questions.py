import pickle
import time

import pytest

from goengine.errors import GoError
from goengine.review import wording
from goengine.review.request import Line
from goengine.review.sgf_form import to_sgf
from tests.review.support import GAME, ScriptedEngine, review_of

LEES = GAME.replace("Ann", "Lee Sedol").replace("Bob", "Lee")


def deep_searches(engine):
    return sorted({played for played, visits, _ in engine.calls if visits == 40})


@pytest.mark.parametrize(("name", "colour"), [("White", "W"), ("b", "B"), ("lee", "W"), (" SEDOL  lee", "B")])
def test_a_player_is_found_by_colour_or_name(name, colour):
    assert review_of(LEES, player=name).player == colour


@pytest.mark.parametrize(("name", "error"), [("lee", "both players"), ("Sed", "neither"), ("", "neither")])
def test_a_name_that_does_not_pick_one_player_is_refused(name, error):
    with pytest.raises(GoError, match=f"{error}.*Black is Lee Sedol and White is Lee Changho"):
        review_of(LEES.replace("[Lee]", "[Lee Changho]"), player=name)


def test_the_deeper_pass_and_the_report_go_to_one_player():
    engine = ScriptedEngine()

    review = review_of(engine=engine, player="bob")

    assert ([move.number for move in review.key_moves()], deep_searches(engine)) == ([6], [5, 6])
    assert [row[0] for row in wording.player_table(review)[1:]] == ["Bob"]
    assert (review.coverage, review.notes) == ("This review covers only White's moves.", [])
    assert review_of(player="bob", first=3).coverage == "This review covers only White's moves 4-8."


def test_a_list_searches_its_own_positions_and_each_single_number_deeply():
    engine = ScriptedEngine([0])

    review = review_of(engine=engine, moves=((1, 1), (5, 6), (8, 8)))

    assert [len(move.before.game.moves) for move in review.moves] == [0, 4, 5, 7]
    assert ({played for played, _, _ in engine.calls}, deep_searches(engine)) == ({0, 1, 4, 5, 6, 7, 8}, [0, 1, 7, 8])


def test_a_tried_line_is_compared_with_the_best_move_and_the_games():
    (tried,) = review_of(tries=(Line(3, ("D4", "E4", "D5", "E3")),)).tries

    assert tried.after.game.stone_at("E3") == "white" and tried.after.deep
    assert wording.try_verdict(tried) == (
        "Loses 7.0 points against F5. That is 3.0 points better than the game's A9."
        " But White can do better: F5 in place of E3 gains 3.0 points."
    )


@pytest.mark.parametrize(("vertex", "loss"), [("A9", 10), ("F5", 0)])
def test_trying_the_games_move_or_the_engines_gives_its_own_loss(vertex, loss):
    assert review_of(tries=(Line(3, (vertex,)),)).tries[0].points_lost == loss


def test_the_records_variations_are_judged_or_noted_but_not_the_engines():
    branches = "(;B[dd];W[tt](;B[de])(;B[df]))(;B[ee])(;W[dd])(;AB[dd];B[de])(;B[zz])"
    game = to_sgf(review_of(GAME.replace(";B[aa]", "(;B[aa]") + branches + ")"))

    review = review_of(game, variations=True)

    assert [(each.number, each.line) for each in review.tries] == [(3, ("D6", "pass", "D5"))]
    causes = ["E5 is illegal", "out of turn", "set up", "[zz]"]
    assert [cause in note for cause, note in zip(causes, review.notes, strict=True)] == [True] * 4
    assert review_of(game, variations=True, player="white").tries == []


def test_an_interruption_keeps_only_the_lines_that_were_judged():
    tries = (Line(3, ("D4",)), Line(3, ("D5",)))

    review = review_of(engine=ScriptedEngine(interrupt_at=5), moves=((3, 3),), tries=tries)

    assert [each.line for each in pickle.loads(pickle.dumps(review)).tries] == [("D4",)]


def test_many_lines_fit_their_own_time(monkeypatch):
    engine = ScriptedEngine()
    monkeypatch.setattr(time, "monotonic", lambda: sum(seconds for _, _, seconds in engine.calls))
    tries = tuple(Line(3, (f"{column}{row}", "pass")) for column in "ABC" for row in range(1, 7))

    review_of(engine=engine, visits=None, moves=((3, 3),), tries=tries)

    assert time.monotonic() == pytest.approx(8 + 45)
