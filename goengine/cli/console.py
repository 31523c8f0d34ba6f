"""The terminal, for the commands that show a game."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


def new_console(stream: TextIO) -> Console:
    """Return a console that writes plain text on a pipe or under NO_COLOR."""
    plain = not stream.isatty() or bool(os.environ.get("NO_COLOR"))
    width = None if stream.isatty() else 80
    return Console(file=stream, color_system=None if plain else "auto", width=width, markup=False, highlight=False)


@contextmanager
def progress_bar(stage: str) -> Iterator[Callable[[str, float], None]]:
    """Show a bar on standard error, if that is a terminal. Yield what to call with the stage and the share done."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    console = new_console(sys.stderr)
    hidden = not sys.stderr.isatty()
    with Progress(*columns, console=console, transient=True, disable=hidden, refresh_per_second=4) as bar:
        task = bar.add_task(stage, total=None)
        yield lambda stage, done: bar.update(task, description=stage, total=1, completed=done)
