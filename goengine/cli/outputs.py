"""The files that a review is written to."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goengine.cli.record_files import STANDARD_INPUT, label
from goengine.errors import GoError
from goengine.files import writable_status, write_atomically
from goengine.review import html_form, sgf_form

STANDARD_OUTPUT = "-"


def is_standard_output(name: str) -> bool:
    """Return whether a name is "-", or leads to where standard output already goes."""
    with suppress(OSError):
        return name == STANDARD_OUTPUT or os.path.samestat(os.stat(name), os.fstat(sys.stdout.fileno()))
    return False


def check_output(name: str, inputs: Iterable[str], force: bool) -> None:
    """Raise, before any work is done, if a file cannot be written or if writing it would destroy something."""
    if name == STANDARD_OUTPUT:
        return
    path = Path(name)
    status = writable_status(path)
    if status and stat.S_ISDIR(status.st_mode):
        raise GoError(f"{label(name)} is a folder")
    if status and not stat.S_ISREG(status.st_mode):
        return
    for source in inputs:
        with suppress(OSError):
            if status and os.path.samestat(status, os.stat(sys.stdin.fileno() if source == STANDARD_INPUT else source)):
                raise GoError(f"{label(name)} is also an input; choose another name for the review")
    if is_standard_output(name):
        return
    folder = Path(os.path.realpath(path)).parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise GoError(f"{label(name)}: its folder does not exist or cannot be written to")
    # As after `--sgf *.sgf`, where the shell has made the first game the output.
    if status and status.st_size and not (force or html_form.is_review(path) or sgf_form.is_review(path)):
        raise GoError(f"{label(name)} holds something other than a review; choose another name, or give --force")


def write_output(name: str, content: bytes) -> None:
    if is_standard_output(name):
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        write_atomically(Path(name), content)
