"""Reading a configuration file: TOML whose keys are the long names of options."""

import codecs
import difflib
import io
import tomllib
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from goengine.errors import GoError

FORMAT_VERSION = 1
MAX_BYTES = 64 * 1024


def read_config(path: Path, keys: Collection[str]) -> dict[str, Any]:
    """Return a file's values by key, in small letters and with "-" for any "_". The values are not checked."""
    try:
        text = _read_text(path)
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "; it has a no-break space, as text pasted from a web page may" if "\xa0" in text else ""
        raise GoError(f"{path} is not valid TOML: {error}{hint}") from error
    except (ValueError, RecursionError) as error:
        raise GoError(f"{path}: {error}") from error
    table = _in_small_letters(path, table)
    version = table.pop("version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise GoError(f"{path}: format version {version!r} is not supported; this goengine reads {FORMAT_VERSION}")
    values = {}
    for written, value in table.items():
        key = written.replace("_", "-")
        if key not in keys:
            close = difflib.get_close_matches(key, keys, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(keys)}"
            raise GoError(f"{path}: unknown key {written!r}; {hint}")
        if key in values:
            raise GoError(f"{path}: {key} is given twice")
        values[key] = _in_small_letters(path, value) if isinstance(value, dict) else value
    return values


def _in_small_letters(path: Path, table: dict[str, Any]) -> dict[str, Any]:
    for key, count in Counter(map(str.lower, table)).items():
        if count > 1:
            raise GoError(f"{path}: {key} is given twice")
    return {key.lower(): value for key, value in table.items()}


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GoError(f"cannot read it: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise GoError(f"a configuration file may hold at most {MAX_BYTES // 1024} KB")
    # Notepad writes a byte-order mark, and PowerShell's ">" writes UTF-16.
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read()  # This takes any line ending.
    except UnicodeDecodeError as error:
        raise GoError("the file is not UTF-8 text; save it as UTF-8") from error
