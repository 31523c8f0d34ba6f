"""The screen that fills a terminal: the board, text beside it and a line to type on, with arrow keys and the mouse.

It runs on a thread of its own, so that it answers keys while the caller thinks.
"""

import _thread
import math
import queue
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples, to_formatted_text
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, VSplit, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from rich.console import Console
from rich.text import Text

from goengine.board.game import Game
from goengine.board.points import coordinates, vertex_at
from goengine.records.tree import printable
from goengine.terminal.board import draw_board, drawn_size, vertex_under
from goengine.terminal.screen import View

_STEPS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
_GAP = 2
_TEXT_WIDTH = 60  # at most
_POLL_SECONDS = 0.1  # A wait on a queue does not notice Ctrl-C by itself.


class FullScreen:
    def __init__(self, game: Game, keys: Mapping[str, str]) -> None:
        self._view = View(game.copy())
        self._cursor: str | None = None
        self._commands: queue.SimpleQueue[str | None] = queue.SimpleQueue()  # None is the end of input
        self._console = Console(force_terminal=True, color_system="256", width=200)
        self._line = Buffer(multiline=False, accept_handler=self._accept)
        board = Window(FormattedTextControl(self._board), width=lambda: drawn_size(self._view.game)[0])
        prompt = BufferControl(self._line, [BeforeInput(lambda: printable(self._view.prompt), "bold")])
        top = VSplit([board, Window(FormattedTextControl(self._text))], padding=_GAP)
        layout = Layout(HSplit([top, Window(prompt, height=1)]), prompt)
        self._application: Application[None] = Application(
            layout, key_bindings=self._bindings(keys), full_screen=True, mouse_support=True
        )
        self._has_started = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._has_started.wait()
        return self

    def __exit__(self, *_: object) -> None:
        if loop := self._application.loop:
            with suppress(RuntimeError):  # The loop has just closed.
                loop.call_soon_threadsafe(self._application.exit)
        self._thread.join()

    def show(self, view: View) -> None:
        self._view = replace(view, game=view.game.copy())
        self._application.invalidate()

    def ask(self, timeout: float | None = None) -> str | None:
        end = math.inf if timeout is None else time.monotonic() + timeout
        while time.monotonic() < end:
            with suppress(queue.Empty):
                command = self._commands.get(timeout=_POLL_SECONDS)
                if command is None:
                    self._commands.put(None)
                    raise EOFError
                return command
        return None

    def _run(self) -> None:
        try:
            with suppress(EOFError, OSError):  # The terminal was closed.
                self._application.run(self._has_started.set, handle_sigint=False)
        finally:
            self._has_started.set()
            self._commands.put(None)

    def _bindings(self, keys: Mapping[str, str]) -> KeyBindings:
        bindings = KeyBindings()
        is_blank = Condition(lambda: not self._line.text)
        for key, step in _STEPS.items():
            bindings.add(key, filter=is_blank)(partial(self._move_cursor, step))
        for key, command in {"c-d": None, **keys}.items():  # Of two bindings, the later wins.
            bindings.add(key, filter=is_blank)(partial(self._send, command))
        bindings.add("c-c")(lambda _: _thread.interrupt_main())
        return bindings

    def _send(self, command: str | None, _: KeyPressEvent) -> None:
        self._commands.put(command)

    def _accept(self, line: Buffer) -> bool:
        self._commands.put(line.text.strip() or self._cursor or "")
        if line.text:
            self._cursor = None
        return False

    def _move_cursor(self, step: tuple[int, int], _: KeyPressEvent) -> None:
        """The cursor starts from the last stone played, or else from the centre."""
        game = self._view.game
        stones = [move.vertex for move in game.moves if move.vertex != "pass"]
        start = self._cursor or (stones[-1] if stones else vertex_at(game.width // 2, game.height // 2))
        column, row = coordinates(start)
        self._cursor = vertex_at(
            min(max(column + step[0], 0), game.width - 1), min(max(row + step[1], 0), game.height - 1)
        )

    def _click(self, event: MouseEvent) -> None:
        is_click = event.event_type == MouseEventType.MOUSE_DOWN and event.button == MouseButton.LEFT
        if is_click and (vertex := vertex_under(self._view.game, event.position.x, event.position.y)):
            self._cursor = None
            self._commands.put(vertex)

    def _board(self) -> StyleAndTextTuples:
        view = self._view
        with self._console.capture() as capture:
            self._console.print(draw_board(view.game, True, view.marks, self._cursor), end="")
        return [(style, text, self._click) for style, text, *_ in to_formatted_text(ANSI(capture.get()))]

    def _text(self) -> str:
        view = self._view
        room = self._application.output.get_size().columns - drawn_size(view.game)[0] - _GAP
        text = Text(printable("\n".join([*view.status, "", view.message]).strip("\n")))
        return "\n".join(line.plain for line in text.wrap(self._console, max(min(room, _TEXT_WIDTH), 1)))
