"""The records that a command is given."""

import os
import sys
from collections.abc import Iterable, Iterator

import click

from goengine.board.rules import MAX_KOMI
from goengine.cli.options import Number
from goengine.errors import GoError
from goengine.records.reading import SUFFIXES, Record, parse_each, read_bytes
from goengine.records.tree import printable

STANDARD_INPUT = "-"

komi_option = click.option(
    "--komi", type=Number(float, -MAX_KOMI, MAX_KOMI), metavar="POINTS", help="Use this komi, whatever the record says."
)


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


def all_games(names: Iterable[str], leave_out: Iterable[str] = ()) -> Iterator[tuple[str, Record | GoError]]:
    """Yield the games of files and of folders, each with its file's name."""
    outputs = {os.path.realpath(path) for path in leave_out}
    for name in names:
        files = [name]
        if name != STANDARD_INPUT and os.path.isdir(name):
            errors: list[OSError] = []
            walk = os.walk(name, onerror=errors.append)
            found = (os.path.join(folder, file) for folder, _, files in walk for file in files)
            files = sorted(file for file in found if _is_record(file) and os.path.realpath(file) not in outputs)
            for error in errors:
                yield label(error.filename), GoError(f"cannot read the folder: {error.strerror}")
            if not files and not errors:
                yield label(name), GoError("the folder holds no SGF, GIB, NGF or UGF file")
        for file in files:
            for game in games_in(file):
                yield label(file), game


def _is_record(file: str) -> bool:
    """A broken link counts, so that it is reported. A pipe does not, since reading it might never end."""
    is_named_so = file.lower().endswith(SUFFIXES) and not os.path.basename(file).startswith(".")
    return is_named_so and (os.path.isfile(file) or not os.path.exists(file))
