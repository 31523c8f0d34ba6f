"""Records as servers and editors really write them."""

import json
import lzma
from itertools import islice

import pytest
from sgfmill import sgf

from goengine.board.points import vertex_at
from goengine.errors import GoError
from goengine.records.reading import parse_records, read_records
from goengine.records.writing import tree_to_sgf
from tests.support import ROOT, shared

FOLDER = ROOT.parent / "shared" / "records"
NAMES = [str(path.relative_to(FOLDER)) for path in sorted(FOLDER.rglob("*.*")) if path.suffix not in (".md", ".json")]


def stones(game):
    return len(game.stones("b")), len(game.stones("w"))


@pytest.mark.parametrize("name", NAMES)
def test_a_real_file_is_read_as_expected(name):
    path = shared(f"records/{name}")
    expected = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))[path.name]

    records = read_records(path)

    record = records[0]
    assert len(records) == expected.get("games", 1)
    assert (record.width, record.handicap) == (expected["size"], expected["handicap"])
    assert (record.komi, len(record.moves)) == (expected["komi"], expected["moves"])
    for field, key in (("PB", "black_name"), ("PW", "white_name")):
        assert key not in expected or record.info[field] == expected[key]
    if illegal := expected.get("illegal"):
        assert stones(record.game(illegal["move"])) == (illegal["black_stones_before"], illegal["white_stones_before"])
    if expected["black_stones"] is None:
        with pytest.raises(GoError, match=f"^move {illegal['move']}: "):
            record.game()
    else:
        assert stones(record.game()) == (expected["black_stones"], expected["white_stones"])
    if encoding := expected.get("encoding"):
        assert {letter for letter in record.sgf if not letter.isascii()} <= {*path.read_bytes().decode(encoding)}
    (again,) = parse_records(tree_to_sgf(record.tree()))
    assert (again.moves, again.setups, again.komi) == (record.moves, record.setups, record.komi)


def test_training_games_are_read_as_sgfmill_reads_them():
    with lzma.open(shared("games/kgs-handicap-19.sgfs.xz")) as lines:
        for line in islice(lines, 30):
            (record,) = parse_records(line)
            theirs = sgf.Sgf_game.from_bytes(line)
            moves = [node.get_move() for node in theirs.get_main_sequence()[1:]]
            assert [(move.colour.letter.lower(), move.vertex) for move in record.moves] == [
                (colour, vertex_at(place[1], place[0]) if place else "pass") for colour, place in moves
            ]
            assert {*record.setups[0].black} == {vertex_at(x, y) for y, x in theirs.get_root().get_setup_stones()[0]}
