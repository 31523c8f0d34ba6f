import pytest
from sgfmill import sgf

from goengine.board.game import Game
from goengine.board.rules import RULE_SETS, parse_rules
from goengine.records.reading import parse_records
from goengine.records.writing import game_to_sgf, tree_to_sgf
from tests.support import play_moves, random_game


@pytest.mark.parametrize("size", [5, (3, 7), 25])
def test_a_written_game_reads_back(size):
    *_, game = random_game(1, size, 60, komi=-2.5)
    game.set_up(empty=game.stones("b")[:1], to_move="b")

    (record,) = parse_records(game_to_sgf(game))

    assert (record.game().history, record.komi) == (game.history, -2.5)


@pytest.mark.parametrize("name", [*RULE_SETS, "koPOSITIONALscoreTERRITORYtaxNONEsui1whbN-1"])
def test_rules_read_back(name):
    assert parse_records(game_to_sgf(Game(9, rules=name)))[0].rules == parse_rules(name)


def test_another_reader_sees_the_handicap_and_the_names_as_text():
    game = Game(9)
    name = "古力\\];B[aa]"
    game.place_handicap(["C3", "G7"])

    theirs = sgf.Sgf_game.from_bytes(game_to_sgf(play_moves(game, "w E5, b pass"), PB=name))

    assert (theirs.get_player_name("b"), theirs.get_handicap()) == (name, 2)
    assert [node.get_move() for node in theirs.get_main_sequence()[1:]] == [("w", (4, 4)), ("b", None)]


def test_variations_thousands_deep_are_read_and_written():
    (record,) = parse_records(b"(;SZ[9]XY[a\\:b]" + b"(;B[]" * 5000 + b")(;W[aa])" * 5000 + b")")

    written = tree_to_sgf(record.tree())

    assert len(parse_records(written)[0].moves) == 5000
    assert written.count(b"W[aa]") == 5000 and b"XY[a\\:b]" in written
