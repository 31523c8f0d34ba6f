import pytest

from goengine.board.rules import RULE_SETS
from goengine.errors import GoError
from tests.records.test_reading import UGF, moves, read


@pytest.mark.parametrize(
    "data",
    [
        UGF.encode("cp932"),
        UGF.encode("utf-8-sig"),
        UGF.replace("\n", "\r\n\r\n").encode("cp932"),
        ("Saved by Ann\n" + UGF.replace("Hdcp=", "HDCP = ").replace("[Data]", "[DATA]")).encode("utf-16"),
    ],
)
def test_a_game_is_read_however_it_was_saved(data):
    record = read(data)

    assert (moves(record), record.komi, record.notes) == ("W G3, B pass, W A8", 0.5, [])
    assert (record.game(1).stones("b"), record.handicap_stones, record.rules) == (
        ["G7", "C4"],
        2,
        RULE_SETS["japanese"],
    )
    assert [record.info[name] for name in ("PB", "BR", "RE", "DT")] == ["江表", "3k", "W+2.5", "2020-03-07"]


def test_rows_count_from_the_top_unless_the_coordinates_are_those_of_igs():
    assert moves(read(UGF.replace("=IGS", "=JPN"))) == "W G7, B pass, W A2"


@pytest.mark.parametrize(("winner", "result"), [("B,C", "B+R"), ("W,F2", "W+F"), ("B,10.00", "B+10"), ("P,", None)])
def test_results(winner, result):
    assert read(UGF.replace("W,2.50", winner)).info.get("RE") == result


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("YA,B1,2,0", "YA,B", "^line 16: .* not a UGF move"),
        ("YA,B1,2,0\n", "", "move 3 comes after move 1"),
        ("Crypt=0", "Crypt=1", "encrypted"),
        ("[Data]", "[Remote]", "ends before its moves"),
        ("[Figure]", UGF, "only one game"),
    ],
)
def test_a_damaged_file_is_refused(old, new, problem):
    with pytest.raises(GoError, match=problem):
        read(UGF.replace(old, new))
