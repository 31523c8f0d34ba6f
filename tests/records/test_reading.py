"""What the reader makes of small records, each with one oddity."""

import subprocess
import sys

import pytest

from goengine.board.points import Colour
from goengine.board.rules import RULE_SETS
from goengine.errors import GoError
from goengine.records import limits
from goengine.records.reading import parse_each, parse_records, read_record, read_records


def read(text):
    (record,) = parse_records(text if isinstance(text, bytes) else text.encode())
    return record


def moves(record):
    return ", ".join(f"{move.colour.letter} {move.vertex}" for move in record.moves)


@pytest.mark.parametrize(
    "text",
    [
        "(;SZ[9];B[ee];W[cc];B[gg])",
        "(;SZ[9];B[ee](;W[cc](;B[gg])(;B[aa]))(;W[bb]))",
        "From: Ann (;-) see (this)\r\n\r\n(\r\n;SZ [9]\r\n;B [ee]\r;W[cc]\n;B[gg]\n)\nBye :)",
        "(SZ[9]KO[7.5];B[ee];W[cc];B[gg])",
        "(;SiZe[9];Black[ee];White[cc];Black[gg])",
        "(;Size[9];b[ee];w[CC];B[ gg ])",
        "(;SZ[9]B[ee];W[cc];B[gg])",
        "(;;SZ[9]SZ[9]KM[]HA[]RU[]AB[]PL[];B[ee]B[ee];;W[cc]LZ2[x];B[gg];)",
        "(;SZ[9x9];B[ee]C[;W[aa\\] \\\\];W[cc]C[(\\\n];B[gg])",
        "(;GC[\n\\\\HS\nPMABBREER\n]SZ[9];B[ee];W[cc];B[gg])",
    ],
)
def test_spellings_of_one_game_need_no_note(text):
    record = read(text)

    assert (record.width, moves(record), record.notes) == (9, "B E5, W C7, B G3", [])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("(;SZ[9];B[ee];W[cc];B[gg]", "cut short"),
        ("(;SZ[9];B[ee];W[cc];B[gg];W[a", "cut short"),
        ("(;SZ[9];B[ee]W[cc]B[gg])", "share a node"),
        ("(;SZ[9];B[ee]C[ann [2k]: hi];W[cc];B[gg])", "not escaped"),
        ("(;SZ[9];B[ee]C[in C:\\go\\];W[cc];B[gg])", "closing bracket"),
        ("(;PB[Ann\\]SZ[9];B[ee];W[cc];B[gg])", "closing bracket"),
        ("(;SZ[9]KM[6.5]KM[0.5];B[ee];W[cc];B[gg])", "more than once"),
        ("(;SZ[9]KM[lots];B[ee];W[cc];B[gg])", "makes no sense"),
        ("(;SZ[9]KM[nan];B[ee];W[cc];B[gg])", "makes no sense"),
        ("(;SZ[9]HA[3];B[ee];W[cc];B[gg])", "none were added"),
        ("(;SZ[9]HA[some];B[ee];W[cc];B[gg])", "not a number"),
        ("(;SZ[9]RU[Martian];B[ee];W[cc];B[gg])", "unknown"),
    ],
)
def test_a_repair_is_noted(text, note):
    record = read(text)

    assert (record.width, moves(record)) == (9, "B E5, W C7, B G3")
    assert len(record.notes) == 1 and note in record.notes[0]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (" \n", "empty"),
        ("<html>404</html>", "not an SGF"),
        ("PK\x03\x04(;B[aa])", "compressed"),
        ("(;GM[2]SZ[8];B[aa])", "another game than Go"),
        ("(;SZ[26])", "from 2 to 25"),
        ("(;SZ[big])", "not a number"),
        ("(;SZ[9]SZ[13])", "two board sizes"),
        ("(;SZ[9]AB[kk])", "off the 9x9 board"),
        ("(;SZ[9];B[ee]\n;W cc;B[gg])", "line 2: "),
        ("(;SZ[9];B[ee];[cc])", "no property name"),
        ("(;SZ[9];B[ee]);W[cc])", "after the bracket"),
        (";SZ[9];B[ee](;W[cc])", "before the bracket"),
        ("(;SZ[9];B[ee](;W[cc]);W[dd])", "main line is unclear"),
        ("(;GM[1]SZ[9];B[ee](;GM[1]SZ[9];B[cc])", "another game starts"),
    ],
)
def test_what_has_no_plain_meaning_is_refused(text, problem):
    with pytest.raises(GoError, match=problem):
        read(text)


@pytest.mark.parametrize(
    ("root", "komi"),
    [
        ("", None),
        ("KM[0]", 0),
        ("KM[6,5]", 6.5),
        ("KM[-5.50 points]", -5.5),
        ("KM[6目半]", 6.5),
        ("KM[50]", 50),
        ("KM[3.75]", 7.5),
        ("KM[650]", 6.5),
        ("KO[7.5]", 7.5),
        ("AP[GNU Go]AP[foxwq]KM[375]", 7.5),
        ("AP[foxwq]KM[50]", 0.5),
        ("AP[foxwq]KM[350]RU[Chinese]", 7),
        ("AP[foxwq]KM[0]HA[0]RU[Chinese]", 7.5),
        ("AP[foxwq]KM[0]HA[0]RU[Japanese]", 6.5),
        ("AP[foxwq]KM[0]HA[1]", 0),
        ("AP[foxwq]KM[0]HA[0];B[pd];B[dp];W[dd]", 0),
    ],
)
def test_komi_is_in_points(root, komi):
    assert read(f"(;SZ[19]{root})").komi == komi


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("Japanese Rules", "japanese"),
        ("chinese", "chinese"),
        ("NZ", "new-zealand"),
        ("AGA (Area)", "aga"),
        ("Ing Goe", "ing"),
        ("Old Chinese", "stone-scoring"),
        ("AGA with button", "aga-button"),
    ],
)
def test_rules_are_known_by_their_usual_names(name, rules):
    record = read(f"(;RU[{name}])")

    assert record.game().rules == record.rules == RULE_SETS[rules]
    assert record.game(rules=RULE_SETS["cgos"]).rules == RULE_SETS["cgos"]


def test_set_up_takes_rectangles_lists_and_the_player():
    game = read("(;SZ[9]AB[dd:cc]AW[gg,gh]PL[W])").game()

    assert (game.stones("b"), game.stones("w"), game.to_move) == (["C7", "D7", "C6", "D6"], ["G3", "G2"], Colour.WHITE)


@pytest.mark.parametrize("stones", [";AB[cg][gc][gg]", ";B[cg];B[gc];B[gg]", "AB[cg]AB[gc];B[gg]"])
def test_a_handicap_may_be_set_up_or_played(stones):
    game = read(f"(;SZ[9]HA[3]{stones};W[ee];B[tt];W[])").game()

    assert (game.stones("b"), game.handicap, game.komi, game.passes) == (["G7", "C3", "G3"], 3, 0.5, 2)


@pytest.mark.parametrize(
    ("text", "stones", "length"),
    [
        (";B[cg];W[];B[gc];W[ee];B[dd];B[ff]", 2, 3),
        ("AB[cg];B[gc];B[gg];W[ee]", 3, 2),
        ("AB[cg][gc];W[];B[gg];W[ee]", 2, 0),
        ("HA[2]AB[cg][gc];W[];B[gg];W[ee]", 2, 0),
        ("AB[cg][gc];B[gg];W[ee]", 0, 0),
        ("AW[aa];B[cg];B[gc];W[ee]", 0, 0),
        (";B[cg];B[gc];W[ee];W[ff]", 0, 0),
        (";B[cg];W[];B[]", 0, 0),
    ],
)
def test_a_handicap_is_told_from_a_problem(text, stones, length):
    record = read(f"(;SZ[9]{text})")

    assert ({game.handicap for game in record.replay()}, record.handicap_moves) == ({stones}, length)


def test_the_position_before_a_move_has_its_set_up_and_its_player():
    record = read("(;SZ[9];B[ee];W[cc];AE[ee]AW[aa];B[gg];B[hh])")

    assert record.game(1).moves == []
    assert (record.game(3).stones("b"), record.game(3).stones("w")) == ([], ["A9", "C7"])
    assert record.game(4).to_move == Colour.BLACK
    assert record.game(99).stones("b") == ["G3", "H2"]


def test_tt_is_a_point_on_boards_that_have_it():
    assert moves(read("(;SZ[21:20];B[tt];W[])")) == "B U1, W pass"


@pytest.mark.parametrize(("move", "problem"), [("[ee]", "occupied"), ("[kk]", "off the"), ("[aa][bb]", "off the")])
def test_a_move_that_cannot_be_placed_is_named(move, problem):
    record = read(f"(;SZ[9];B[ee];W{move};B[cc])")

    assert record.game(2).stones("b") == ["E5"]
    with pytest.raises(GoError, match=f"^move 2: .*{problem}"):
        record.game(3)


def test_a_move_that_only_other_rules_allow_is_placed():
    game = read("(;SZ[3]RU[Japanese]AB[aa]AW[ab][bb][ca];B[ba])").game()

    assert (game.stones("b"), game.rules) == ([], RULE_SETS["japanese"])


def test_a_bad_game_does_not_hide_the_rest_of_a_collection(tmp_path):
    path = tmp_path / "three.sgf"
    path.write_bytes(b"(;SZ[9];B[ee])\n(;SZ[99])\n(;SZ[13])")

    first, fault, last = parse_each(path.read_bytes())

    assert (first.width, last.width, read_record(path).width) == (9, 13, 9)
    assert str(fault).startswith("game 2: ")
    with pytest.raises(GoError, match="game 2"):
        read_records(path)


def test_a_missing_file_is_an_error_of_ours(tmp_path):
    with pytest.raises(GoError, match="cannot read"):
        read_record(tmp_path / "absent.sgf")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (lambda: b" " * (limits.MAX_BYTES + 1), "larger than"),
        (lambda: b"(;C[]" * (limits.MAX_DEPTH + 1), "nested"),
        (lambda: b"(;C[]" + b";" * limits.MAX_NODES, "nodes"),
        (lambda: b"(;" + b";B[]" * (limits.MAX_MOVES + 1) + b")", "moves"),
        (lambda: b"(;AB" + b"[aa:ss]" * 30 + b")", "sets up"),
        (lambda: b"(;)" * (limits.MAX_GAMES + 1), "games"),
    ],
)
def test_limits_are_enforced(text, problem):
    with pytest.raises(GoError, match=problem):
        parse_records(text())


@pytest.mark.parametrize(
    ("encoding", "black", "comment"),
    [
        ("utf-8", "李世乭", "Café"),
        ("utf-8-sig", "이세돌", "흑 불계승"),
        ("utf-16", "古力", "嵝屝"),
        ("utf-16-be", "古力", "好手"),
        ("utf-16-le", "Ann", "plain"),
        ("utf-32", "古力", "好手"),
        ("gbk", "柯洁", "黑中盘胜"),
        ("big5", "林海峰", "黑中盤勝"),
        ("euc-kr", "이창호", "흑 불계승"),
        ("shift_jis", "井山裕太", "表"),  # Its second byte is a backslash,
        ("shift_jis", "山下敬吾", "江"),  # and this one's is a closing bracket.
        ("euc-jp", "井山裕太", "黒の勝ちです"),
        ("cp1252", "José Müller", "Très bien joué, mais Noir a déjà gagné la partie à gauche"),
        ("cp1251", "Илья Шикшин", "Чёрные выиграли эту партию после долгой борьбы в центре"),
    ],
)
@pytest.mark.parametrize("declaration", ["", "CA[{}]", "CA[UTF-8]", "CA[rot13]"])
def test_any_encoding_is_read_whatever_is_declared(encoding, black, comment, declaration):
    record = read(f"(;{declaration.format(encoding)}PB[{black}]C[{comment}];B[pd];W[dd])".encode(encoding))

    assert (record.info["PB"], record.tree().text("C"), moves(record)) == (black, comment, "B Q16, W D16")


def test_a_file_converted_to_utf8_may_keep_its_old_declaration():
    assert read("(;CA[GB2312]PB[古力])").info["PB"] == "古力"


@pytest.mark.parametrize("text", [b"CA[SJIS]C[\x95\x5c\x5c]", b"CA[GBK]C[\xb9\xc5\xc1]", b"C[\xe6\x9f\x90\xe6\x9f]"])
def test_half_a_character_does_not_swallow_a_move(text):
    assert moves(read(b"(;" + text + b";B[pd];W[dd])")) == "B Q16, W D16"


@pytest.mark.parametrize("declaration", [b"", b"CA[UTF-8]"])
@pytest.mark.parametrize("cut", [1, 2])
def test_a_name_cut_inside_a_character_leaves_the_rest_legible(declaration, cut):
    record = read(b"(;" + declaration + b"PB[" + "围棋迷".encode()[:-cut] + "]PW[某人]BR[3段];B[pd])".encode())

    assert [record.info[name] for name in ("PB", "PW", "BR")] == ["围棋\ufffd", "某人", "3段"]


@pytest.mark.parametrize(
    ("declared", "real", "name"), [("ISO-8859-2", "iso8859-2", "Łukasz"), ("SJIS", "cp932", "髙尾")]
)
def test_a_declaration_decides_what_no_guess_could(declared, real, name):
    record = read(f"(;CA[{declared}]PB[{name}]C[\\]];B[pd])".encode(real))

    assert (record.info["PB"], record.tree().text("C"), record.notes) == (name, "]", [])


def test_names_cannot_drive_a_terminal():
    assert read("(;PB[a\x1b[2J\nb\u202e])").info["PB"] == "a\ufffd[2J b\ufffd"


GIB = """\\HS
\\[GAMEBLACKNAME=Ann (3K)\\]
\\[GAMEINFOMAIN=GRLT:1,ZIPSU:25,DUM:0,GONGJE:5\\]
\\[GAMEINFOSUB=GDATE:2020- 3- 7-10-00-00\\]
\\HE
\\GS
INI 0 1 3 &4
STO 0 2 2 15 15
SKI 0 3
STO 0 4 2 0 1
\\GE
"""
NGF = (
    "Rated\n19\nBob  2D*\nAnn  3K\nsite\n3\n0\n0.5\n20200307 [10:00]\n5\nWhite wins by 2.5!\n3\n"
    "PMABWQQQQ\nPMACBAAAA\nPMADWBCCB\n"
)

UGF = """[Header]
Ver=UGF3,200
Lang=SJIS
Crypt=0,PLAIN_UGF_FILE,READ_WRITE
Date=2020/03/07,10:00:00,2020/03/07,11:00:00
Rule=JPN
Size=9
Hdcp=2,0.50
Winner=W,2.50
CoordinateType=IGS
PlayerB=江表,3k,,
[Data]
CD,B1,0,0
GG,B1,0,0
GC,W1,1,12
YA,B1,2,0
AH,W1,3,5 '00:00:17
[Figure]
.Fig,1,1,1,9,9,,1,0
EE,B1,1,0
.EndFig
"""


@pytest.mark.parametrize("text", [GIB, NGF, NGF.replace(" wins by ", "\xa0wins\xa0by\xa0")])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_tygem_and_wbaduk_place_their_own_handicap(text, line_end):
    record = read(text.replace("\n", line_end))

    assert (moves(record), record.komi, record.notes) == ("W Q4, B pass, W A18", 0.5, [])
    assert record.game(1).stones("b") == ["D16", "Q16", "D4"]
    assert [record.info[name] for name in ("PB", "BR", "RE", "DT")] == ["Ann", "3K", "W+2.5", "2020-03-07"]


@pytest.mark.parametrize("text", [GIB.replace("2 15 15", "2 15"), NGF.replace("PMACBAAAA", "PMAC?")])
def test_a_damaged_server_move_is_not_skipped(text):
    with pytest.raises(GoError, match=r"^line \d+: "):
        read(text)


def test_parsing_does_not_load_numba():
    script = "import sys, goengine.records.reading as r; r.parse_records(b'(;B[aa])'); print('numba' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
