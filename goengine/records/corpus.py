"""Large collections of games, read as text and parsed only when a game is wanted."""

import lzma
import os
import re
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from goengine.errors import GoError
from goengine.records.limits import MAX_BYTES

MAX_CORPUS_BYTES = 2 << 30  # unpacked
HELD_OUT = 25  # One game in this many is never trained on.

_SUFFIXES = (".sgf", ".sgfs", ".sgfs.xz")
_SIZE = re.compile(rb"\bSZ\[(\d{1,2})\]")


def read_corpus(source: Path, most: int | None = None) -> list[bytes]:
    """Return the text of each .sgf file, and the first `most` lines of each .sgfs or .sgfs.xz, at or under `source`."""
    paths = [source]
    if source.is_dir():
        found = (Path(folder, name) for folder, _, names in os.walk(source, onerror=_raise) for name in names)
        paths = sorted(path for path in found if path.name.lower().endswith(_SUFFIXES) and path.is_file())
    texts = []
    room = MAX_CORPUS_BYTES
    for path in paths:
        try:
            for text in islice(_texts(path), most):
                if len(text) > MAX_BYTES:
                    raise GoError(f"{path} holds a game of more than {MAX_BYTES // 1_000_000} MB")
                if (room := room - len(text)) < 0:
                    raise GoError(f"{source} holds more than {MAX_CORPUS_BYTES >> 20} MB of games")
                texts.append(text)
        except (lzma.LZMAError, EOFError) as error:
            raise GoError(f"{path} is cut short, damaged or not an xz file") from error
    return texts


def _raise(error: OSError) -> None:
    raise error


def _texts(path: Path) -> Iterator[bytes]:
    name = path.name.lower()
    with lzma.open(path) if name.endswith(".xz") else path.open("rb") as file:
        read = file.readline if name.endswith((".sgfs", ".sgfs.xz")) else file.read
        while text := read(MAX_BYTES + 1):
            if text.strip():
                yield text


def is_held_out(text: bytes) -> bool:
    """This depends on the game alone, so every run holds out the same ones."""
    return zlib.crc32(text.strip()) % HELD_OUT == 0


def stated_sizes(text: bytes) -> list[int]:
    """Return the square board sizes that a text names, without parsing it."""
    return [int(number) for number in _SIZE.findall(text)]
