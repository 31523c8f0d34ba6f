"""From a record's bytes to its text, whatever the file says about its encoding."""

import codecs
import re

from goengine.records.tree import one_line

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DECLARATION = re.compile(rb"(?<![A-Z])CA\s*+\[\s*+([\w .:-]{1,40})\]")
# Files that name a national standard are written in Microsoft's extension of it.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
    "iso8859-1": "cp1252",
}
_ALIASES = {"windows-31j": "cp932", "x-sjis": "cp932", "windows-949": "cp949", "windows-936": "gbk"}
_ASCII_SAFE = re.compile(r"utf-8|gb18030|big5hkscs|cp(9\d\d|125\d|866|874)|euc_j\w+|iso8859-\d+|koi8-.|mac-\w+|tis-620")
_SAMPLE = 20_000  # bytes that a guess looks at

# The two-byte encodings accept each other's text, and a record may hold only two names: too little for statistics.
# So each is judged by how much falls in its range of everyday characters, and by the words and surnames of Go.
_CHINESE = "黑白段级級胜勝负負棋围圍局盘盤手目子的是不了王李张張刘劉陈陳杨楊黄赵周吴吳古柯常马林"
_EAST_ASIAN = {
    "gb18030": (rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]", _CHINESE),
    "cp949": (rb"[\xa1\xb0-\xc8][\xa1-\xfe]", "흑백단급승패집바둑대국수김이박최정조신강세돌호는다의을"),
    "cp932": (rb"[\x81-\x83\x88-\x97].", "黒白段級勝碁局手目山田井藤本のはにをがでした"),
    "cp950": (rb"[\xa1\xa4-\xc5].", _CHINESE),
    "euc_jp": (rb"[\xa1\xa4\xa5\xb0-\xcf].", "黒白段級勝碁局手目山田井藤本のはにをがでした"),
}


def decode(data: bytes) -> tuple[str, list[str]]:
    """Return the text, with "\\n" for every line break, and notes on what was assumed. It never fails."""
    encoding, notes = _choose(data)
    text = data.decode(encoding, errors="replace")
    if "\ufffd" in text:
        notes.append("Some characters are damaged, and are shown as \ufffd.")
    return text.replace("\r\n", "\n").replace("\r", "\n"), notes


def _choose(data: bytes) -> tuple[str, list[str]]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding, []
    head = data[:400]
    if head.count(0) > len(head) // 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be", []
    if data.isascii():
        return "ascii", []

    declaration = _DECLARATION.search(data)
    name = declaration[1].decode() if declaration else ""
    declared = _codec(name)
    # Editors convert files to UTF-8 and leave CA as it was; servers cut names in the middle of a character.
    text = data.decode(errors="replace")
    faults = text.count("\ufffd") - data.count("\ufffd".encode())
    wide = len(re.findall("[\u0800-\ufffc]", text))
    if not faults and (wide or declared not in _EAST_ASIAN or not _decodes(data, declared)):
        return "utf-8", []
    if wide > 2 * faults or (declared == "utf-8" and faults == text.count("\ufffd]")):
        return "utf-8", []
    if declared and declared != "utf-8" and _decodes(data, declared):
        return declared, []
    guess = _guess(data)
    reason = f"is not in {one_line(name)}, as it claims" if name else "does not name its encoding"
    return guess, [f"The file {reason}; it was read as {guess}."]


def _codec(name: str) -> str:
    """Return Python's name for a declared encoding, or "" if it is not one that the file could be in."""
    try:
        name = codecs.lookup(_ALIASES.get(name.strip().lower(), name)).name
    except LookupError:
        return ""
    name = _SUPERSETS.get(name, name)
    return name if _ASCII_SAFE.fullmatch(name) else ""


def _decodes(data: bytes, encoding: str) -> bool:
    return data.decode(encoding, errors="replace").count("\ufffd") <= len(data) // 2000


def _guess(data: bytes) -> str:
    sample = b" ".join(re.findall(rb"[A-Za-z ]{0,12}+[\x80-\xff][^\n\[]{0,400}+", data[: 50 * _SAMPLE]))[:_SAMPLE]
    high = len(re.findall(rb"[\x80-\xff]", sample))
    accents = len(re.findall(rb"(?<=[A-Za-z \[])[\xc0-\xff](?=[a-z \]])|(?<=[a-z])[\x80-\xff](?![\x80-\xff])", sample))
    if accents >= 0.7 * high:
        return "cp1252"
    scores = {encoding: _likeness(sample, encoding) for encoding in _EAST_ASIAN}
    best = max(scores, key=scores.__getitem__)
    if scores[best] >= 0.7:
        return best
    from charset_normalizer import from_bytes  # It is slow to import, and seldom needed.

    match = from_bytes(sample, cp_isolation=[*_EAST_ASIAN, "cp1251", "koi8_r", "cp1250", "cp1252"]).best()
    return match.encoding if match else best if scores[best] > 0.3 else "cp1252"


def _likeness(sample: bytes, encoding: str) -> float:
    everyday, telling = _EAST_ASIAN[encoding]
    letters = [letter for letter in sample.decode(encoding, errors="replace") if not letter.isascii()]
    pattern = re.compile(everyday, re.DOTALL)
    score = sum(
        -1 if letter == "\ufffd" else bool(pattern.fullmatch(letter.encode(encoding, "replace"))) + (letter in telling)
        for letter in letters
    )
    return score / max(1, len(letters))
