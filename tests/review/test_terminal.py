import io
from dataclasses import replace

import pytest
from rich.console import Console

from goengine.board.points import Colour
from goengine.review.diagram import draw_board, draw_graph, number_line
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


def test_a_lesson_is_drawn_with_its_punishment_and_the_better_line():
    lines = [" ".join(line.split()) for line in shown(review_of()).splitlines()]
    start = lines.index("Lesson 1: Black 3 (A9), the turning point")

    assert "Turning point: Black 3 (A9) took Black's chances from 50% to 10%." in lines
    assert lines[start + 1].startswith("Loses 10.0 points against F5. It is small while F5 waits")
    assert lines[start + 4] == "9 1 . . . . . . . . 9 . . . . . . . . ."
    assert lines[start + 8] == "5 . . . . X 2 . . . 5 . . . . X 1 . . ."
    assert lines[start + 14] == "What A9 allows Better: F5"


def test_a_line_notes_its_captures_and_the_moves_that_cannot_be_drawn():
    game = review_of("(;SZ[5]AB[ac][bd]AW[ad][be])").start.game

    marks, notes = number_line(game, Colour.BLACK, ["A1", "pass", "E2", "A2", "E3", "E4", "A1"])

    assert {vertex: mark.plain for vertex, mark in marks.items()} == {"A1": "1", "E2": "3", "E3": "5", "E4": "6"}
    assert notes == ["1 captures A2.", "2 passes.", "4 at A2.", "4 captures A1.", "7 at 1.", "7 captures A2."]


def test_a_mistake_in_win_rate_says_so_and_is_drawn_among_larger_losses():
    bests = {0: "B5", 2: "H8", 4: "B2", 6: "H2"}
    review = review_of(engine=ScriptedEngine([0, -20, -20, -30, -30, -40, -40, -50, -50], bests=bests))
    review.record.info["RE"] = "B+R"
    for move in review.moves:
        for snapshot in (move.before, move.after):
            winrate = snapshot.colour.view(0.9 if len(snapshot.game.moves) >= 4 else 0.2)
            snapshot.analysis = replace(snapshot.search, candidates=(replace(snapshot.search.best, winrate=winrate),))
            snapshot.deep = True

    text = " ".join(shown(review, width=200).split())

    assert "White 4 (G3), the turning point" in text and "What G3 allows" in text
    assert "Loses win rate rather than points against F5" in text and " 0.0 points" not in text


def test_a_list_of_moves_gets_a_graph_for_each_range_and_the_alternatives_for_each_number():
    text = shown(review_of(moves=((1, 1), (3, 4), (6, 8))))

    assert (text.count("\nchance "), text.count("to play.")) == (2, 1)


def test_a_tried_line_is_drawn_beside_the_games_move_and_the_best():
    review = review_of(moves=((3, 3),), tries=(Line(3, ("A1", "B1", "pass", "A2", "pass", "A1")),))

    lines = [" ".join(line.split()) for line in shown(review, width=120).splitlines()]

    assert "1 1 2 . . . . . . ." in lines and any("3 passes. 4 captures A1." in line for line in lines)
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

    assert (lines[0][:2], lines[-2][:2], lines[-1].split()) == ("19", "12", list("MNOPQRST"))


def test_the_graph_rises_for_black_and_falls_for_white():
    lines = draw_graph(1, [2, 1, -1, -2], [1, 0.6, 0.4, 0], [3], 4, coloured=False).plain.splitlines()

    assert lines[:6] == ["   B+2 #   ", "   B+1 ##  ", "  even --!-", "   W+1   ##", "   W+2    #", "chance 9640"]
