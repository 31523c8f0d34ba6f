"""Tygem's GIB and WBaduk's NGF, translated into SGF. Both servers count territory and fix the handicap points."""

import re
from collections.abc import Sequence
from string import ascii_lowercase as LETTERS

from goengine.board.handicap import fixed_handicap
from goengine.errors import GoError
from goengine.records.limits import MAX_MOVES
from goengine.records.settings import read_size
from goengine.records.tree import Node, one_line
from goengine.records.writing import sgf_point, tree_to_sgf

GIB_START = re.compile(r"^[ \t]*+\\[HG]S[ \t]*+$", re.MULTILINE)
NGF_MOVE = re.compile(r"^[ \t]*+PM..([BW])([A-Z])([A-Z])[A-Z]{2}[ \t]*+$", re.MULTILINE)

_GIB_RESULTS = {"0": "B+", "1": "W+", "3": "B+R", "4": "W+R", "7": "B+T", "8": "W+T"}
_STONE = re.compile(r"STO \d+ \d+ ([12]) (-?\d{1,3}) (-?\d{1,3})(?: .*)?")
_NUMBER = r"-?\d{1,4}(?:\.\d{1,6})?"

ServerMove = tuple[str, tuple[int, ...]]  # "B" or "W", and the column and row from the top, or () for a pass


def gib_to_sgf(text: str, notes: list[str]) -> str:
    def field(pattern: str) -> str:
        match = re.search(pattern, text)
        return match[1].strip() if match else ""

    handicap = 0
    moves = list[ServerMove]()
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        if words[:1] == ["INI"] and len(words) > 3 and re.fullmatch(r"\d{1,2}", words[3]):
            handicap = int(words[3])
        elif words[:1] == ["SKI"]:
            after_black = moves[-1][0] == "B" if moves else handicap >= 2
            moves.append(("W" if after_black else "B", ()))
        elif stone := _STONE.fullmatch(" ".join(words)):
            moves.append(("B" if stone[1] == "1" else "W", (int(stone[2]), int(stone[3]))))
        elif words[:1] in (["STO"], ["INI"]):
            raise GoError(f"line {number}: {one_line(line, 30)!r} is not a line of a GIB file")
    if not field(r"(\\GS)"):
        raise GoError("the GIB file ends before its moves")
    if not field(r"(\\GE)"):
        notes.append("The file is cut short, so the game may have gone on.")
        if not text.endswith("\n"):
            del moves[-1:]  # Its last number may have lost a digit.

    facts = {"SZ": field(r"\bLINE:(\d+)") or "19"}
    if komi := field(rf"GONGJE[:=]({_NUMBER})"):
        facts["KM"] = f"{float(komi) / 10:g}"
    if float(field(rf"DUM[:=]({_NUMBER})") or 0):
        notes.append("The file's DUM value, a second kind of komi, was ignored.")
    for side, word in (("B", "BLACK"), ("W", "WHITE")):
        name = field(rf"GAME{word}NAME=(.{{0,200}}?)\\\]") or field(rf"\b{side}NICK:([^,\\]*)")
        ranked = re.fullmatch(r"(.*?) ?\(([^()]*)\)", name)
        facts[f"P{side}"], facts[f"{side}R"] = ranked.groups() if ranked else (name, "")
    facts["RE"] = _GIB_RESULTS.get(field(r"GRLT:(\d+)"), "")
    if facts["RE"].endswith("+") and (margin := field(rf"ZIPSU[:=]({_NUMBER})")):
        facts["RE"] += f"{float(margin) / 10:g}"
    facts["DT"] = iso_date(field(r"DATE[:=]([\d :-]{8,12})"))
    return translate(facts, handicap, moves)


def ngf_to_sgf(text: str, notes: list[str]) -> str:
    first = NGF_MOVE.search(text)
    assert first
    header = [line.strip() for line in text[: first.start()].rstrip().split("\n")]
    if len(header) >= 11 and all(line.startswith("GI") for line in header[-11:]):
        event, white, black, _, _, date, size, handicap, _, komi, length = (line[2:] for line in header[-11:])
        result = ""
    elif len(header) >= 11:
        event, size, white, black, _, handicap, _, komi, date, _, result, length = ["", *header][-12:]
    else:
        raise GoError("the NGF file's header is incomplete")
    if not (re.fullmatch(r"\d{1,2}", handicap) and re.fullmatch(_NUMBER, komi)):
        raise GoError("the NGF file's header lacks the handicap or the komi")

    moves: list[ServerMove] = []
    for number, line in enumerate(text[first.start() :].split("\n"), text.count("\n", 0, first.start()) + 1):
        if move := NGF_MOVE.match(line):
            column, row = (ord(letter) - ord("B") for letter in move.groups()[1:])
            moves.append((move[1], () if column == row == -1 else (column, row)))
        elif line.lstrip().startswith("PM"):
            raise GoError(f"line {number}: {one_line(line, 30)!r} is not an NGF move")
    if re.fullmatch(r"\d{1,6}", length) and int(length) != len(moves):
        notes.append(f"The file announces {length} moves but holds {len(moves)}.")

    points = float(komi)
    if points > 0 and points.is_integer() and int(handicap) == 0:
        points += 0.5
        notes.append(f"NGF leaves out the half point; komi was taken as {points:g}.")
    facts = {"SZ": one_line(size), "KM": f"{points:g}", "EV": event, "DT": iso_date(date), "RE": _ngf_result(result)}
    for side, player in (("B", black), ("W", white)):
        name, _, rank = one_line(player).rpartition(" ")
        facts[f"P{side}"], facts[f"{side}R"] = (name, rank.rstrip("*")) if name else (rank, "")
    return translate(facts, int(handicap), moves)


def _ngf_result(text: str) -> str:
    match = re.match(r"(black|white) (win|lose)", text := one_line(text).lower())
    if not match:
        return ""
    margin = re.search(rf"by ({_NUMBER})", text)
    how = "R" if "resign" in text else "T" if "time" in text else margin[1] if margin else ""
    return f"{'B' if (match[1] == 'black') == (match[2] == 'win') else 'W'}+{how}"


def iso_date(text: str) -> str:
    match = re.match(r"(\d{4})[-:/ ]*(\d\d?)[-:/ ]*(\d\d?)", text[:20])
    return f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}" if match else ""


def translate(facts: dict[str, str], handicap: int, moves: list[ServerMove], setup: Sequence[ServerMove] = ()) -> str:
    """Write a game as SGF. `handicap` stones go on the fixed points, and those of `setup` where they say."""
    if len(moves) > MAX_MOVES:
        raise GoError(f"the game has more than {MAX_MOVES:,} moves")
    width, height = read_size(facts)
    root = node = Node()
    for name, value in {"GM": "1", "FF": "4", "RU": "Korean", "HA": str(handicap or ""), **facts}.items():
        root.set_text(name, one_line(value).replace("[", "("))
    if handicap >= 2:
        root.properties["AB"] = [sgf_point(vertex, height) for vertex in fixed_handicap(handicap, width, height)]
    for colour, place in setup:
        root.properties.setdefault(f"A{colour}", []).append(_point(place, width, height))
    for colour, place in moves:
        node = node.add_child({colour: [_point(place, width, height)]})
    return tree_to_sgf(root).decode()


def _point(place: tuple[int, ...], width: int, height: int) -> str:
    on_board = all(0 <= index < side for index, side in zip(place, (width, height), strict=False))
    return "".join(LETTERS[index] for index in place) if on_board else ",".join(map(str, place))
