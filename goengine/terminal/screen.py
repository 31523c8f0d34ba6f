"""What an interactive command shows and asks, and the screen that does so line by line."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol, TextIO

from rich.console import Console

from goengine.board.game import Game
from goengine.records.tree import printable
from goengine.terminal.board import Mark, draw_board, drawn_size

_LEAST_TEXT_WIDTH = 26
_MOST_LINE = 4096  # characters read at a time, so that an endless line cannot fill the memory


@dataclass(frozen=True)
class View:
    """A board with some text. The text is never taken for markup."""

    game: Game
    marks: Mapping[str, Mark] = field(default_factory=dict)
    status: Sequence[str] = ()  # lines that go with the board, such as the prisoners
    message: str = ""  # the answer to the last command
    prompt: str = "> "
    is_interim: bool = False  # If so, it is not worth printing where it cannot be drawn over.


class Screen(Protocol):
    def show(self, view: View) -> None:
        """Show a view in place of the last. The game may be changed afterwards."""

    def ask(self, timeout: float | None = None) -> str | None:
        """Return the next command without spaces around it; a point that is picked on the board comes as its vertex.

        A screen that can redraw itself returns None after `timeout` seconds. Raise EOFError at the end of input.
        """


def is_coloured(stream: TextIO) -> bool:
    is_capable = stream.isatty() and os.environ.get("TERM") != "dumb" and stream.encoding.lower().startswith("utf")
    return is_capable and not os.environ.get("NO_COLOR")


class LineScreen:
    """Reads a command a line, and prints the board whenever it has changed. On a pipe it is plain text."""

    def __init__(self, commands: TextIO, output: TextIO) -> None:
        self._commands = commands
        self._is_coloured = is_coloured(output)
        self._console = Console(
            file=output, color_system="auto" if self._is_coloured else None, markup=False, highlight=False, emoji=False
        )
        self._board = ""
        self._prompt = ""

    def show(self, view: View) -> None:
        if view.is_interim:
            return
        board = draw_board(view.game, self._is_coloured, view.marks)
        if board.markup != self._board:
            self._board = board.markup
            self._console.print("", board, *map(printable, view.status), sep="\n", soft_wrap=True)
        if view.message:
            self._console.print(printable(view.message), soft_wrap=True)
        self._prompt = printable(view.prompt)

    def ask(self, timeout: float | None = None) -> str:
        if self._commands.isatty():
            self._console.print(self._prompt, end="")
        if line := self._commands.readline(_MOST_LINE):
            return line.strip()
        raise EOFError


@contextmanager
def open_screen(game: Game, keys: Mapping[str, str] | None = None) -> Iterator[Screen]:
    """Take over the terminal if it has colour and room for the game's board, and otherwise go line by line.

    `keys` makes commands of keys, by prompt_toolkit's names, as in {"pageup": "back"}. They act on an empty line only.
    """
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty() and is_coloured(sys.stdout) and _fits(game):
        from goengine.terminal.full_screen import FullScreen

        with FullScreen(game, keys or {}) as screen:
            yield screen
    else:
        yield LineScreen(sys.stdin, sys.stdout)


def _fits(game: Game) -> bool:
    width, height = drawn_size(game)
    size = os.get_terminal_size(sys.stdout.fileno())
    return size.columns >= width + _LEAST_TEXT_WIDTH and size.lines > height
