"""The records that a command is given, and the files that it may write beside them."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from goengine.errors import GoError
from goengine.records.reading import SUFFIXES, Record, parse_each, read_bytes
from goengine.records.tree import printable

STANDARD_INPUT = "-"


def label(name: str) -> str:
    return "standard input" if name == STANDARD_INPUT else printable(name).replace("\n", " ")


def games_in(name: str) -> Iterator[Record | GoError]:
    """Yield each game of a file or of standard input, or what is wrong with it."""
    try:
        data = read_bytes(sys.stdin.buffer if name == STANDARD_INPUT else name)
    except GoError as error:
        yield error
    else:
        yield from parse_each(data)


def all_games(names: Iterable[str], leave_out: Iterable[Path] = ()) -> Iterator[tuple[str, Record | GoError]]:
    """Yield the games of files and of folders, each with its file's name."""
    outputs = {os.path.realpath(path) for path in leave_out}
    for name in names:
        files = [name]
        if name != STANDARD_INPUT and os.path.isdir(name):
            found = (os.path.join(folder, file) for folder, _, files in os.walk(name) for file in files)
            files = sorted(file for file in found if _is_record(file) and os.path.realpath(file) not in outputs)
            if not files:
                yield label(name), GoError("the folder holds no SGF, GIB or NGF file")
        for file in files:
            for game in games_in(file):
                yield label(file), game


def _is_record(file: str) -> bool:
    return file.lower().endswith(SUFFIXES) and not os.path.basename(file).startswith(".") and os.path.isfile(file)


def check_output(path: Path, inputs: Iterable[str], our_mark: str) -> None:
    """Raise GoError, before any work is done, if a file cannot be written or if writing it would destroy a record."""
    name = label(str(path))
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise GoError(f"{name}: its folder does not exist or cannot be written to")
    if not path.exists():
        return
    if not path.is_file():
        raise GoError(f"{name} is not a plain file")
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.stat(sys.stdin.fileno() if source == STANDARD_INPUT else source)):
                raise GoError(f"{name} is also an input; choose another name for the review")
    # As after `--sgf *.sgf`, where the shell has made the first game the output.
    game = next(games_in(str(path)))
    if isinstance(game, Record) and our_mark not in game.tree().properties and path.suffix.lower() in SUFFIXES:
        raise GoError(f"{name} holds a game that is not a review; choose another name, or delete it first")
