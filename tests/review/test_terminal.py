import io

import pytest
from rich.console import Console

from goengine.review.diagram import draw_board, draw_graph
from goengine.review.terminal import show_review
from tests.review.support import GAME, review_of


def shown(review, colours=None, width=80):
    console = Console(file=io.StringIO(), color_system=colours, width=width)
    show_review(console, review)
    return console.file.getvalue()


@pytest.mark.parametrize("size", [9, 19, 25])
@pytest.mark.parametrize("moves", [{}, {"first": 3, "last": 3}, {"first": 9}])
@pytest.mark.parametrize("width", [50, 80])
def test_plain_output_is_ascii_and_fits(size, moves, width):
    text = shown(review_of(GAME.replace("SZ[9]", f"SZ[{size}]").replace("Ann", "Ann " * 30), **moves), width=width)

    assert text.isascii() and "\x1b" not in text and max(map(len, text.splitlines())) <= width


def test_the_key_moves_are_tabled_and_drawn():
    lines = [" ".join(line.split()) for line in shown(review_of()).splitlines()]

    assert "3 B A9 F5 10.0 50% > 10% the loss is largest in the upper left" in lines
    assert "9 # . . . . . . . . Black 3 (A9), at #" in lines
    assert "Turning point: Black 3 (A9) took Black's chances from 50% to 10%." in lines


def test_names_are_not_markup():
    text = shown(review_of(GAME.replace("Ann", "[/bold\\] :smile:\x1b[2J")), "256")

    assert "[/bold] :smile:" in text and "\x1b[2J" not in text and "●" in text


def test_a_large_board_is_cut_down_to_the_fight():
    game = review_of("(;SZ[19])").start.game

    lines = draw_board(game, False, {}, around=["R17", "Q15"]).plain.splitlines()

    assert (lines[0][:2], lines[-2][:2], lines[-1].split()) == ("19", "11", list("MNOPQRST"))


def test_the_graph_rises_for_black_and_falls_for_white():
    lines = draw_graph(1, [2, 1, -1, -2], [1, 0.6, 0.4, 0], [3], 4, coloured=False).plain.splitlines()

    assert lines[:6] == ["   B+2 #   ", "   B+1 ##  ", "  even --!-", "   W+1   ##", "   W+2    #", "B wins 9640"]
