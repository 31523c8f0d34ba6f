import io
from dataclasses import replace

import pytest
from rich.console import Console

from goengine.review.diagram import draw_board, draw_graph
from goengine.review.request import Line
from goengine.review.terminal import show_review
from tests.review.support import GAME, ScriptedEngine, review_of


def shown(review, colours=None, width=80):
    console = Console(file=io.StringIO(), color_system=colours, width=width)
    show_review(console, review)
    return console.file.getvalue()


@pytest.mark.parametrize("size", [9, 19, 25])
@pytest.mark.parametrize(
    "moves", [{}, {"first": 3, "last": 3}, {"first": 9}, {"tries": (Line(3, ("D4", "E4", "F4")),)}]
)
@pytest.mark.parametrize("width", [50, 80])
def test_plain_output_is_ascii_and_fits(size, moves, width):
    text = shown(review_of(GAME.replace("SZ[9]", f"SZ[{size}]").replace("Ann", "Ann " * 30), **moves), width=width)

    assert text.isascii() and "\x1b" not in text and max(map(len, text.splitlines())) <= width


def test_the_key_moves_are_tabled_and_drawn():
    lines = [" ".join(line.split()) for line in shown(review_of()).splitlines()]

    assert "3 B A9 F5 10.0 50% to 10% the loss is largest in the upper left" in lines
    assert "9 # . . . . . . . . Black 3 (A9), at #" in lines
    assert "Turning point: Black 3 (A9) took Black's chances from 50% to 10%." in lines


def test_a_mistake_in_win_rate_says_so_and_is_drawn_among_larger_losses():
    review = review_of(engine=ScriptedEngine([0, -20, -20, -30, -30, -40, -40, -50, -50]))
    review.record.info["RE"] = "B+R"
    for move in review.moves:
        for snapshot in (move.before, move.after):
            winrate = snapshot.colour.view(0.9 if len(snapshot.game.moves) >= 4 else 0.2)
            snapshot.analysis = replace(snapshot.search, candidates=(replace(snapshot.search.best, winrate=winrate),))
            snapshot.deep = True

    text = " ".join(shown(review, width=200).split())

    assert "4 W G3 F5 win rate 20% to 90%" in text and "White 4 (G3), at #" in text
    assert "Loses win rate rather than points against F5" in text and " 0.0 points" not in text


def test_a_list_of_moves_gets_a_graph_for_each_range_and_the_alternatives_for_each_number():
    text = shown(review_of(moves=((1, 1), (3, 4), (6, 8))))

    assert (text.count("B wins"), text.count("to play.")) == (2, 1)


def test_a_tried_line_is_drawn_beside_the_games_move_and_the_best():
    review = review_of(moves=((3, 3),), tries=(Line(3, ("A1", "B1", "pass", "A2", "pass", "A1")),))

    lines = [" ".join(line.split()) for line in shown(review, width=120).splitlines()]

    assert "1 1 2 . . . . . . ." in lines and any("3 passes. 5 passes. 6 at 1." in line for line in lines)
    assert [line.split("%")[0] for line in lines[-3:]] == [
        "Tried A1 B1 ... 7.0 W+7.0 22",
        "Game A9 10.0 W+10.0 10",
        "Best F5 0.0 even 50",
    ]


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
