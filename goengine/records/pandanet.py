"""Pandanet's UGF, also called UGI, translated into SGF. Its comments and variations are left out."""

import re

from goengine.errors import GoError
from goengine.records.servers import ServerMove, iso_date, translate
from goengine.records.settings import read_size
from goengine.records.tree import one_line

UGF_START = re.compile(r"^[ \t]*+\[Header\][ \t]*+$", re.MULTILINE | re.IGNORECASE)

# The column and the row, the colour and which of a pair of players, the move's number or 0 for set-up, and its time.
_STONE = re.compile(r"([A-Z])([A-Z]), *+(?:([BW])\d?|MK), *+(\d{1,6}), *+\d.*")
_NO_POINT = ("Y", "Z")  # A pass has one of these columns.
_ENDINGS = {"C": "R", "T": "T", "F": "F"}  # C is for chuoshi, a win by resignation.


def ugf_to_sgf(text: str) -> str:
    header, data = _sections(text)
    if header.get("crypt", "0").partition(",")[0].strip() not in ("", "0"):
        raise GoError("the UGF file is encrypted; save it as a plain file or as SGF")
    if data is None:
        raise GoError("the UGF file ends before its moves")
    facts = _facts(header)
    _, height = read_size(facts)
    counts_from_bottom = header.get("coordinatetype", "").upper() == "IGS"
    setup: list[ServerMove] = []
    moves: list[ServerMove] = []
    for number, line in data:
        stone = _STONE.fullmatch(line.upper())
        if not stone or not (stone[3] or stone[1] in _NO_POINT):
            raise GoError(f"line {number}: {one_line(line, 30)!r} is not a UGF move")
        colour = stone[3] or ("W" if moves and moves[-1][0] == "B" else "B")
        column, row = (ord(letter) - ord("A") for letter in stone.group(1, 2))
        place = () if stone[1] in _NO_POINT else (column, height - 1 - row if counts_from_bottom else row)
        if int(stone[4]) == len(moves) + 1:
            moves.append((colour, place))
        elif int(stone[4]) == 0 and not moves:
            setup.append((colour, place))
        else:
            raise GoError(f"line {number}: move {stone[4]} comes after move {len(moves)}")
    return translate(facts, 0, moves, setup)


def _sections(text: str) -> tuple[dict[str, str], list[tuple[int, str]] | None]:
    """Return the header's values by their keys in small letters, and each line of moves with its number."""
    header: dict[str, str] = {}
    data: list[tuple[int, str]] | None = None
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if re.fullmatch(r"\[\w+\]", line):
            section = line.lower()
            if section == "[data]" and data is not None:
                raise GoError(f"line {number}: a UGF file can hold only one game")
            data = [] if section == "[data]" else data
        elif section == "[header]":
            key, _, value = line.partition("=")
            header[key.strip().lower()] = value.strip()
        elif section == "[data]" and data is not None and line and not line.startswith("."):  # A dot starts a comment.
            data.append((number, line))
    return header, data


def _facts(header: dict[str, str]) -> dict[str, str]:
    def parts(key: str) -> list[str]:
        return [part.strip() for part in (header.get(key, "") + ",").split(",")]

    facts = {"SZ": header.get("size") or "19", "DT": iso_date(header.get("date", "")), "PC": header.get("place", "")}
    facts["EV"] = ", ".join(filter(None, parts("title")))
    facts["HA"], facts["KM"] = parts("hdcp")[:2]
    rules = header.get("rule") or "JPN"
    facts["RU"] = {"JPN": "Japanese", "CH": "Chinese"}.get(rules.upper(), rules)
    for side in "BW":
        facts[f"P{side}"], facts[f"{side}R"] = parts(f"player{side.lower()}")[:2]
    winner, margin = (part.upper() for part in parts("winner")[:2])
    if winner in ("B", "W"):
        is_counted = re.fullmatch(r"\d{1,4}(\.\d{1,6})?", margin)
        facts["RE"] = f"{winner}+{float(margin):g}" if is_counted else f"{winner}+{_ENDINGS.get(margin[:1], '')}"
    return facts
