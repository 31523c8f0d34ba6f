"""Tables and columns for a terminal. Everything is passed to rich as Text, so that no name is taken for markup."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

_LEAST_TEXT_WIDTH = 28
_MOST_TEXT_WIDTH = 100
_GAP = 2


def is_coloured(console: Console) -> bool:
    return console.color_system is not None and console.encoding.startswith("utf")


def show_heading(console: Console, heading: str) -> None:
    console.print(Text(f"\n{heading}", "bold"))


def show_paragraph(console: Console, text: str, indent: int = 0) -> None:
    for line in Text(text).wrap(console, min(console.width, _MOST_TEXT_WIDTH) - indent):
        console.print(Text(" " * indent + line.plain.rstrip()))


def show_beside(console: Console, board: Text, words: Text) -> None:
    """Show words to the right of a board, or above it if there is no room."""
    if console.width - _width(board) < _LEAST_TEXT_WIDTH:
        console.print(words, board, sep="\n")
        return
    grid = Table.grid(padding=(0, _GAP))
    grid.add_column(width=_width(board))
    grid.add_column(max_width=60)
    grid.add_row(board, words)
    console.print(grid)


def show_figures(console: Console, figures: Sequence[tuple[Text, Text]]) -> None:
    """Show boards with their captions, side by side if there is room."""
    widths = [max(_width(board), _LEAST_TEXT_WIDTH) for board, _ in figures]
    if sum(widths) + _GAP * len(figures) > console.width:
        for board, caption in figures:
            console.print()
            show_beside(console, board, caption)
        return
    grid = Table.grid(padding=(0, _GAP))
    for width in widths:
        grid.add_column(width=width)
    for row in zip(*figures, strict=True):
        grid.add_row(*row)
    console.print()
    console.print(grid)


def table(rows: Sequence[Sequence[str]], alignment: str) -> Table:
    """Return a table of a heading and rows. `alignment` has an "l" or an "r" for each column."""
    result = Table(box=None, pad_edge=False)
    for index, (heading, side) in enumerate(zip(rows[0], alignment, strict=True)):
        wraps = side == "l" and index in (0, len(alignment) - 1)
        result.add_column(heading, justify="left" if side == "l" else "right", no_wrap=not wraps, overflow="fold")
    for row in rows[1:]:
        result.add_row(*map(Text, row))
    return result


def _width(board: Text) -> int:
    return max(map(len, board.plain.splitlines()))
