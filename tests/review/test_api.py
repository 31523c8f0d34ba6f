import pytest

import goengine
from tests.review.support import GAME, ScriptedEngine


def test_a_record_is_written_with_its_variations_and_a_game_with_its_moves(tmp_path):
    path = tmp_path / "game.sgf"
    path.write_text("(;SZ[9]PB[Ann](;B[ee]C[Mine];W[cc])(;B[dd]))")
    record = goengine.read_record(path)

    goengine.write_record(record, path, PW="B]ob")
    assert b"C[Mine]" in path.read_bytes() and b"B[dd]" in path.read_bytes()
    assert goengine.read_record(path).info.items() >= {"PB": "Ann", "PW": "B]ob"}.items()

    goengine.write_record(record.game(2), path)
    assert [each.moves for each in goengine.read_records(path)] == [record.moves[:1]]
    with pytest.raises(ValueError, match="SGF property"):
        goengine.write_record(record, path, black="Ann")


def test_a_record_or_a_game_is_reviewed_in_every_form(tmp_path):
    (tmp_path / "game.sgf").write_text(GAME)
    record = goengine.read_record(tmp_path / "game.sgf")

    review = goengine.review_game(record, ScriptedEngine(), visits=10)
    asked = goengine.review_game(record.game(), ScriptedEngine(), tries=["3:D4"], visits=10).to_dict()

    assert review.to_dict()["key_moves"] == [3, 6] and "Lesson 1: Black 3 (A9)" in str(review)
    assert b"Loses 10.0 points" in review.to_sgf() and b"Loses 10.0 points" in review.to_html()
    assert (asked["covers"], asked["tries"][0]["line"]) == ([[3, 3]], ["D4"])
    with pytest.raises(ValueError, match="only 8 moves"):
        goengine.review_game(record, ScriptedEngine(), moves=[3, 20], visits=10)


def test_each_given_move_gets_the_whole_search():
    game = goengine.Game(9)
    game.play("black", "C3")
    engine = goengine.Engine(visits=20, threads=1, seed=1)

    candidates = goengine.analyze_moves(game, ["a1", "F6"], engine)

    assert [each.vertex for each in candidates] == ["F6", "A1"] and min(each.visits for each in candidates) >= 19
    with pytest.raises(ValueError, match="C3 is illegal"):
        goengine.analyze_moves(game, ["C3"], engine)
