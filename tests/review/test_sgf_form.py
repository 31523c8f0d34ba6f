import re

import pytest
from sgfmill import sgf

from goengine.records.reading import parse_records
from goengine.review.request import Line
from goengine.review.sgf_form import to_sgf
from tests.review.support import GAME, ScriptedEngine, review_of

ANNOTATED = GAME.replace(";B[aa]", "(;B[aa]C[Why\\] here? 囲]TR[aa]XY[z]").replace("W[eg])", "W[eg])(;B[dd]C[Mine]))")


def test_the_review_is_added_to_all_that_was_there():
    fork = sgf.Sgf_game.from_bytes(to_sgf(review_of(ANNOTATED))).get_main_sequence()[2]

    played, mine, ours, punished = fork
    assert played.get("C").startswith("Why] here? 囲\ngoengine: Black's chances 10%, lead W+10.0. Loses 10.0 points")
    assert [played.get_raw(name) for name in ("SBKV", "SBKS", "BM", "XY")] == [b"10.00", b"-10.00", b"2", b"z"]
    assert (played.get("TR"), mine.get("C")) == ({(8, 0), (4, 5)}, "Mine")
    assert (ours.get_move(), ours[0].get_move()) == (("b", (4, 5)), ("w", None))
    assert (punished.get_move(), punished[0].get_move()) == (played.get_move(), ("w", (4, 5)))


def test_reviewing_again_changes_nothing():
    once = to_sgf(review_of(ANNOTATED))

    assert to_sgf(review_of(once)) == once


def test_a_new_review_replaces_the_old_one():
    calm = ScriptedEngine([0])

    assert to_sgf(review_of(to_sgf(review_of(ANNOTATED)), calm)) == to_sgf(review_of(ANNOTATED, calm))


def test_what_the_user_adds_to_a_review_survives_the_next():
    edited = to_sgf(review_of()).replace(b"C[goengine: The engine's", b"C[I see!\ngoengine: The engine's", 1)

    assert to_sgf(review_of(edited, ScriptedEngine([0]))).count(b"I see!") == 1


def test_a_move_in_the_root_keeps_the_main_line():
    review = review_of("(;SZ[9]B[aa];W[cc];B[dd])", ScriptedEngine([0, -9, -9, -9]))

    (again,) = parse_records(to_sgf(review))

    assert again.moves == review.record.moves and "Loses 9.0 points" in again.tree().text("C")


def summary(data):
    return parse_records(data)[0].tree().text("C").replace("goengine: ", "").splitlines()


@pytest.mark.parametrize("game", [ANNOTATED, "(;SZ[9]B[ee];W[cc];B[aa];W[gg])"])
@pytest.mark.parametrize("part", [{"first": 3, "last": 3}, {"first": 2}, {"player": "white"}])
def test_a_partial_review_that_agrees_leaves_a_full_one_as_it_was(game, part):
    full = to_sgf(review_of(game))

    assert to_sgf(review_of(full, **part)) == full


@pytest.mark.parametrize("parts", [({"last": 3}, {"first": 4}), ({"player": "white"}, {"player": "black"})])
def test_partial_reviews_add_up_to_a_full_one(parts):
    assert to_sgf(review_of(to_sgf(review_of(**parts[0])), **parts[1])) == to_sgf(review_of())


@pytest.mark.parametrize("has_figures", [True, False])
def test_the_summary_is_worked_out_again_over_all_the_moves(has_figures):
    full = to_sgf(review_of())
    first_release = re.sub(rb"\[figures [^]]*\]", b"", full).replace(b"Black's chances ", b"Black wins ")
    engine = ScriptedEngine([0, 0, 0, 0, 0, 0, 8])
    engine.network_name = "stronger"

    assert summary(to_sgf(review_of(full if has_figures else first_release, engine, first=6, last=6))) == [
        "Reviewed with scripted; 9x9, komi 7, Chinese rules.",
        "Reviewed with stronger; 9x9, komi 7, Chinese rules: move 6.",
        "This review covers the whole game.",
        "Turning point: Black 3 (A9) took Black's chances from 50% to 10%.",
        "Black loses 2.5 points a move. Worst moves: 3.",
        "White loses 2.0 points a move. Worst moves: 6.",
    ]


def test_the_final_position_does_not_give_its_values_to_the_first():
    root = parse_records(to_sgf(review_of(to_sgf(review_of()), first=9)))[0].tree()

    assert root.text("SBKS") == "0.00"


def test_tried_lines_become_variations_once_and_never_lengthen_the_game():
    asked = {"tries": (Line(3, ("D4", "E4")), Line(9, ("D4",))), "variations": True}
    twice = to_sgf(review_of(to_sgf(review_of(ANNOTATED, **asked)), **asked))

    (record,) = parse_records(twice)

    assert len(record.moves) == 8 and twice.count(b"tries D4 E4 at move 3") == twice.count(b"D4 at move 9") == 1
    assert b"Mine\ngoengine: Black tries D6 at move 3. Black's chances 10%, lead W+10.0. Loses 10.0" in twice
