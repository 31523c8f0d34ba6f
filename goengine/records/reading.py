"""The one way in for game records. The format is told from the content, not from the file's name."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from goengine.errors import GoError
from goengine.records.encoding import decode
from goengine.records.limits import MAX_BYTES
from goengine.records.pandanet import UGF_START, ugf_to_sgf
from goengine.records.record import Record
from goengine.records.servers import GIB_START, NGF_MOVE, gib_to_sgf, ngf_to_sgf
from goengine.records.sgf import read_sgf
from goengine.records.syntax import GAME_START

__all__ = ["SUFFIXES", "Record", "parse_each", "parse_records", "read_bytes", "read_record", "read_records"]

SUFFIXES = (".sgf", ".sgfs", ".gib", ".ngf", ".ugf", ".ugi")
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"BZh")


def read_records(path: str | Path) -> list[Record]:
    """Return every game in a file. Raise GoError, without the file's name, if any cannot be read."""
    return parse_records(read_bytes(path))


def read_record(path: str | Path) -> Record:
    """Return the first game in a file, whatever state the others are in."""
    return _checked(next(parse_each(read_bytes(path))))


def parse_records(data: bytes) -> list[Record]:
    """Return one or more games, or raise GoError."""
    return [_checked(record) for record in parse_each(data)]


def parse_each(data: bytes) -> Iterator[Record | GoError]:
    """Yield each game or its fault, at least one in all, so that a bad game does not hide the rest of a collection."""
    try:
        if len(data) > MAX_BYTES:
            raise GoError(f"the file is larger than {MAX_BYTES // 1_000_000} MB")
        if not data.strip():
            raise GoError("the file is empty")
        if data.startswith(_PACKED):
            raise GoError("the file is compressed; unpack it first")
        text, notes = decode(data)
        sgf = GAME_START.search(text)
        before_sgf = sgf.start() if sgf and ";" in sgf[0] else len(text)
        if GIB_START.search(text, 0, before_sgf):
            text = gib_to_sgf(text, notes)
        elif UGF_START.search(text, 0, before_sgf):
            text = ugf_to_sgf(text)
        elif NGF_MOVE.search(text, 0, before_sgf):
            text = ngf_to_sgf(text, notes)
        yield from read_sgf(text, notes)
    except GoError as error:
        yield error


def read_bytes(source: str | Path | BinaryIO) -> bytes:
    """Read a file or a stream, but only just enough of an endless one to refuse it."""
    if not isinstance(source, str | Path):
        return source.read(MAX_BYTES + 1)
    try:
        with open(source, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise GoError(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from error


def _checked(record: Record | GoError) -> Record:
    if isinstance(record, GoError):
        raise record
    return record
