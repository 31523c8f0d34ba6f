"""Board size, komi, handicap and rules, from the many ways in which records state them."""

import re
import unicodedata
from collections.abc import Mapping

from goengine.board.points import MAX_SIZE, MIN_SIZE
from goengine.board.rules import MAX_KOMI, RULE_SETS, Rules, Scoring, parse_rules
from goengine.errors import GoError

_KOMI = re.compile(r"([+-]?(?:\d{1,6}(?:[.,]\d*)?|[.,]\d+)) ?(?:points?|pts?\.?|moku|[目点點집])? ?(半|반|1\u20442)?")
# The first that matches is taken.
_RULE_WORDS = {
    "ancient-territory": r"ancient.*territory|\btang\b",
    "ancient-area": r"(ancient|old|classical)\W*chin|stone\W*scoring|group\W*tax|还棋头|還棋頭|明清",
    "japanese": "japan|^jp|日本|日韩",
    "korean": "korea|한국|韩国",
    "chinese": "chin[ae]|^cn$|中国|中國",
    "aga-button": r"\baga\b.*button",
    "aga": r"\baga\b|american|french",
    "new-zealand": r"^nz\b|zealand",
    "tromp-taylor": "tromp",
    "goe": r"\b(goe|ing)\b|应氏|應氏",
}


def read_size(info: Mapping[str, str]) -> tuple[int, int]:
    text = info.get("SZ", "19")
    match = re.fullmatch(r"(\d{1,4})(?:\.0+)?(?: ?[:xX*] ?(\d{1,4}))?", text)
    if not match:
        raise GoError(f"the board size {text!r} is not a number")
    width, height = int(match[1]), int(match[2] or match[1])
    if not (MIN_SIZE <= width <= MAX_SIZE and MIN_SIZE <= height <= MAX_SIZE):
        raise GoError(f"a board's sides must be from {MIN_SIZE} to {MAX_SIZE}, not {width}x{height}")
    return width, height


def read_handicap(info: Mapping[str, str], notes: list[str]) -> int:
    match = re.match(r"\d{1,3}(?!\d)", info.get("HA", "0"))
    if not match:
        notes.append(f"The handicap {info['HA']!r} is not a number, and was ignored.")
    return int(match[0]) if match else 0


def read_rules(info: Mapping[str, str], notes: list[str]) -> Rules | None:
    text = info.get("RU", "")
    if not text:
        return None
    try:
        return parse_rules(text)
    except GoError:
        for name, words in _RULE_WORDS.items():
            if re.search(words, text.lower()):
                return RULE_SETS[name]
    notes.append(f"The rules {text!r} are unknown, and were ignored.")
    return None


def read_komi(info: Mapping[str, str], rules: Rules | None, handicap: int, notes: list[str]) -> float | None:
    """Return the komi in points. Fox writes hundredths, and Chinese records count stones, each worth two points."""
    text = info.get("KM") or info.get("KO", "")
    if not text:
        return None
    match = _KOMI.fullmatch(unicodedata.normalize("NFKC", text.replace("½", "半")).lower().replace("\u2212", "-"))
    written = float(match[1].replace(",", ".")) + 0.5 * bool(match[2]) if match else None
    if written is None or abs(written) > MAX_KOMI:
        notes.append(f"The komi {text!r} makes no sense, and was ignored.")
        return None
    fox = bool(re.search("foxwq|yuanyu", info.get("AP", "").lower()))
    by_area = rules is not None and rules.scoring == Scoring.AREA
    if fox and written == 0 and handicap == 0:
        komi = 7.5 if by_area else 6.5
        notes.append(f"Fox writes KM[0] for an even game; komi was taken as {komi}.")
        return komi
    komi = written
    if komi % 25 == 0 and abs(komi) >= (25 if fox else 275):
        komi /= 100
    if komi % 0.5 == 0.25 or (komi != written and by_area and 2 < komi <= 4):
        komi *= 2
    if komi != written:
        notes.append(f"KM[{text}] is not in points; komi was taken as {komi:g}.")
    return komi


def rules_name(rules: Rules) -> str:
    """Return what RU should say for these rules, or "" if they have no name."""
    names = {"chinese-kgs": "Chinese-KGS", "aga-button": "AGA-Button", "new-zealand": "NZ"}
    names |= {name: name.upper() for name in ("aga", "cgos", "goe")}
    if rules.lenient:
        return "Chinese"
    return next((names.get(name, name.title()) for name, known in RULE_SETS.items() if known == rules), "")
