"""The files that a review is written to."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from goengine.cli.record_files import STANDARD_INPUT, label
from goengine.errors import GoError
from goengine.files import writable_status, write_atomically
from goengine.review import html_form, sgf_form, wording
from goengine.review.review import Review, game_key

STANDARD_OUTPUT = "-"
# A page ends with a line for each game, which lists the moves that it covers.
_COVERED = re.compile(rb"^<!-- goengine game (\w+) moves ([\d ]*)-->\r?$", re.MULTILINE)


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


def check_page(name: str, reviews: Sequence[Review]) -> None:
    """Raise if a page of partial reviews would take the place of a fuller review."""
    path = _earlier_file(name)
    if not path:
        return
    earlier = {key.decode(): set(numbers.split()) for key, numbers in _COVERED.findall(path.read_bytes())}
    new = {game_key(review.record): {b"%d" % number for number in review.numbers()} for review in reviews}
    # A page about a single move is the answer to one question, and may give way to the next.
    loses_moves = any(len(numbers) > 1 and numbers - new.get(key, set()) for key, numbers in earlier.items())
    is_whole = all(len(review.numbers()) == len(review.record.moves) for review in reviews)
    # A file without such lines, as from the first release, is taken to cover whole games.
    if (loses_moves and earlier.keys() & new.keys()) or not (earlier or is_whole):
        raise GoError(_fuller_review(name))


def check_mergeable(name: str) -> None:
    """Raise if partial reviews in SGF would take the place of a page."""
    path = _earlier_file(name)
    if path and html_form.is_review(path):
        raise GoError(_fuller_review(name))


def write_page(name: str, reviews: Sequence[Review], keep_fuller: bool) -> None:
    try:
        if keep_fuller:
            check_page(name, reviews)
    except GoError:  # The review was cut short, and whatever did that is the error to end with.
        click.echo(f"{label(name)} holds a fuller review, so it was left as it was.", err=True)
        return
    with_tries = [replace(each, notes=[*each.notes, *map(wording.try_summary, each.tries)]) for each in reviews]
    covered = [(game_key(each.record), "".join(f"{number} " for number in each.numbers())) for each in reviews]
    ending = "".join(f"\n<!-- goengine game {key} moves {numbers}-->" for key, numbers in covered)
    _write(name, html_form.to_html(with_tries) + f"{ending}\n".encode())


def write_sgf(name: str, reviews: Sequence[Review], merge: bool) -> None:
    path = _earlier_file(name) if merge else None
    _write(name, sgf_form.merged(reviews, sgf_form.reviewed_games(path) if path else []))


def _fuller_review(name: str) -> str:
    return f"{label(name)} holds a fuller review, and a page cannot be merged; choose another name, or give --force"


def _earlier_file(name: str) -> Path | None:
    """Return the file that an output would replace, if it holds anything."""
    path = Path(name)
    return path if not is_standard_output(name) and path.is_file() and path.stat().st_size else None


def _write(name: str, content: bytes) -> None:
    if is_standard_output(name):
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        write_atomically(Path(name), content)
