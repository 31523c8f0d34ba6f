import io
import sys

import pytest

from goengine.board.game import Game
from goengine.terminal.board import draw_board, drawn_size, letter_mark, vertex_under
from goengine.terminal.screen import LineScreen, View
from tests.support import play_moves
from tests.terminal.pseudo_terminal import LEFT, UP, on_terminal

ECHO = """
from goengine.board.game import Game
from goengine.terminal.screen import View, open_screen
game, command = Game(19), "nothing"
try:
    with open_screen(game, {"pageup": "back"}) as screen:
        while True:
            screen.show(View(game, status=["[bold]Ann"], message=f"got {command}."))
            command = screen.ask()
except (EOFError, KeyboardInterrupt) as error:
    print("ended by", type(error).__name__)
"""


def test_a_plain_board_shows_stones_marks_and_the_last_move():
    game = play_moves(Game((5, 3)), "b A1, w E2")

    assert draw_board(game, False, {"C3": letter_mark("A")}).plain.splitlines() == [
        "    A B C D E",
        " 3  . . A . .  3",
        " 2  . . . .(O) 2",
        " 1  X . . . .  1",
        "    A B C D E",
    ]


@pytest.mark.parametrize("size", [(2, 2), (9, 13), (25, 25)])
def test_every_vertex_is_found_where_it_is_drawn(size):
    game = Game(size)
    marks = {vertex: letter_mark(chr(0x100 + index)) for index, vertex in enumerate(game.vertices())}
    lines = draw_board(game, True, marks).plain.splitlines()
    places = {each: (x, y) for y, line in enumerate(lines) for x, each in enumerate(line)}

    assert [vertex_under(game, *places[mark.coloured]) for mark in marks.values()] == game.vertices()
    assert vertex_under(game, 1, 1) is vertex_under(game, 4, 0) is None
    assert len(lines) == drawn_size(game)[1] and max(map(len, lines)) <= drawn_size(game)[0]


def test_a_pipe_gets_plain_text_and_each_board_once():
    output = io.StringIO()
    screen = LineScreen(io.StringIO(" d4 \n"), output)

    screen.show(View(Game(5), status=["[red]Ann :smile: \x1b[2J"], message="first"))
    screen.show(View(Game(5), message="second"))

    assert screen.ask() == "d4"
    with pytest.raises(EOFError):
        screen.ask()
    text = output.getvalue()
    assert text.count("A B C D E") == 2 and "[red]Ann :smile:" in text and "\x1b" not in text
    assert text.endswith("first\nsecond\n")


def test_a_terminal_takes_words_arrows_keys_and_clicks():
    with on_terminal([sys.executable, "-c", ECHO]) as terminal:
        terminal.wait_for("got nothing.")
        assert "[bold]Ann" in terminal.text and "┼" in terminal.text
        for keys, command in [("hinx\x7ft\r", "hint"), (UP + LEFT + LEFT + "\r", "H11"), ("\x1b[5~", "back")]:
            terminal.send(keys)
            terminal.wait_for(f"got {command}.")
        terminal.click(10, 16)
        terminal.wait_for("got D4.")
        terminal.send("\x03")
        terminal.wait_for("ended by KeyboardInterrupt")
        assert terminal.exit_status() == 0


def test_a_terminal_that_is_too_small_goes_line_by_line():
    with on_terminal([sys.executable, "-c", ECHO], lines=12) as terminal:
        terminal.wait_for("got nothing.")
        terminal.send("pass\r\x04")
        terminal.wait_for("ended by EOFError")
        assert "got pass." in terminal.text
