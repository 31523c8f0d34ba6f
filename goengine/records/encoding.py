"""From a record's bytes to its text. chardet chooses among the encodings that the record's declaration leaves open."""

import re

# SGF's CA, or UGF's Lang.
_DECLARATION = re.compile(rb"(?:(?<![a-z])CA\s*+\[|^Lang=)\s*+([\w.:-]{1,40})", re.IGNORECASE | re.MULTILINE)
# Fox cuts a long name in the middle of a character, which would hide that the file is in UTF-8.
_CUT_CHARACTER = re.compile(rb"(?<=[\xe0-\xef][\x80-\xbf]{2})[\xe0-\xef][\x80-\xbf]?(?=\])")
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_NATIONAL = ("gb18030", "cp932", "cp949", "big5hkscs", "euc_jis_2004", "cp1252", "cp1251", "koi8-r")
# Files that name a national standard are written in Microsoft's extension of it.
_SUPERSETS = {"shift_jis_2004": "cp932", "euc_kr": "cp949", "iso8859-1": "cp1252"}


def decode(data: bytes) -> tuple[str, list[str]]:
    """Return the text, with "\\n" for every line break, and notes on what was assumed. It never fails."""
    encoding, is_guess = ("ascii", False) if data.isascii() and 0 not in data else _choose(data)
    text = data.decode(encoding, errors="replace")
    notes = [f"The file does not name its real encoding; it was read as {encoding}."] if is_guess else []
    if "\ufffd" in text:
        notes.append("Some characters are damaged, and are shown as \ufffd.")
    return text.replace("\r\n", "\n").replace("\r", "\n"), notes


def _choose(data: bytes) -> tuple[str, bool]:
    """Return an encoding, and whether it is a guess."""
    import chardet  # It is slow to import, and seldom needed.
    from chardet.registry import lookup_encoding

    declaration = _DECLARATION.search(data)
    declared = lookup_encoding(declaration[1].decode()) if declaration else None
    # Editors convert a file to Unicode and leave CA as it was, and some declare UTF-8 whatever they write.
    hint = () if declared is None or declared in _UNICODE else (_SUPERSETS.get(declared, declared),)
    encoding = chardet.detect(
        _CUT_CHARACTER.sub(b"", data),
        max_bytes=len(data),
        include_encodings=_UNICODE + (hint or _NATIONAL),
        no_match_encoding=hint[0] if hint else "utf-8",
        compat_names=False,
    )["encoding"]
    return encoding or "utf-8", bool(encoding) and encoding not in _UNICODE + hint
