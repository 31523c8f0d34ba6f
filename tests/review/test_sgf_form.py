from sgfmill import sgf

from goengine.records.reading import parse_records
from goengine.review.sgf_form import to_sgf
from tests.review.support import GAME, ScriptedEngine, review_of

ANNOTATED = GAME.replace(";B[aa]", "(;B[aa]C[Why\\] here? 囲]TR[aa]XY[z]").replace("W[eg])", "W[eg])(;B[dd]C[Mine]))")


def test_the_review_is_added_to_all_that_was_there():
    fork = sgf.Sgf_game.from_bytes(to_sgf(review_of(ANNOTATED))).get_main_sequence()[2]

    played, mine, ours = fork
    assert played.get("C").startswith("Why] here? 囲\ngoengine: Black wins 10%, W+10.0. Loses 10.0 points against F5.")
    assert [played.get_raw(name) for name in ("SBKV", "SBKS", "BM", "XY")] == [b"10.00", b"-10.00", b"2", b"z"]
    assert (played.get("TR"), mine.get("C")) == ({(8, 0), (4, 5)}, "Mine")
    assert (ours.get_move(), ours[0].get_move()) == (("b", (4, 5)), ("w", None))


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
