import math
import time
from concurrent.futures import Future

import pytest

from goengine import Engine, Game
from goengine.board.points import Colour
from goengine.engine import ending
from goengine.engine import judge as judging
from goengine.engine.dead_stones import dead_stones
from goengine.engine.judge import judge, judge_by
from goengine.search.analysis import Analysis, Candidate
from tests.support import game_from_diagram, play_moves

# Dead stones are in lower case.
FINISHED = {
    "a seki round three stones, with liberties outside": """
        . X X X . O . X .
        O O O O O O . X X
        X X X X X X X X .""",
    "a square four is dead": """
        . . o . X . X
        . . o . X X .
        o o o . X . X
        X X X X X X X""",
    "a straight four lives": """
        . . . . O X .
        O O O O O X X
        X X X X X X .""",
    "an eye that only dead stones make look false": """
        . X X O . O
        X o X O O O
        X o X O . O
        . . X O O O""",
    "stones in a territory": """
        . . . . X O . . .
        . o o . X O . x .
        . . . . X O . . .
        . . . . X O . . .
        . . X . X O . O .
        . . . . X O . . .""",
}


def finished(diagram, **settings):
    game = game_from_diagram(diagram.upper(), **settings)
    return game, {vertex for vertex, mark in zip(game.vertices(), diagram.split(), strict=True) if mark.islower()}


@pytest.mark.parametrize("name", FINISHED)
def test_the_dead_stones_are_found_whoever_is_to_move(name):
    for colour in "bw":
        game, dead = finished(FINISHED[name], to_move=colour)

        assert judge(game).counted.dead == dead


def test_every_preset_gets_the_same_judgement_whatever_the_order_of_the_moves():
    one, other = (play_moves(Game(5), moves) for moves in ("b C3, w A1, b D2, w B4", "b D2, w B4, b C3, w A1"))

    assert judge(one) == judge(other)
    assert Engine(preset="uct").judge(one) == Engine().judge(one) == judge(one).counted


def owned(game, doubtful, vitality):
    """Black has the left of the board and White the right, but some white stones are in doubt."""
    return {vertex: -vitality if vertex in doubtful else 1 if vertex < "F" else -1 for vertex in game.vertices()}


@pytest.mark.parametrize(("vitality", "dies"), [(-0.9, True), (0.4, True), (0.9, False)])
def test_a_doubtful_group_without_eyes_is_dead_if_it_stands_in_the_open(vitality, dies):
    game, dead = finished(FINISHED["stones in a territory"].replace("x", "."))

    assert {*dead_stones(game, owned(game, dead, vitality))} == (dead if dies else set())


def test_doubt_kills_nothing_in_an_unfinished_game_and_nothing_that_is_pass_alive():
    opening = play_moves(Game(9), "b E5, w C3")
    (game, _) = finished(". O . O X . X .\nO O O O X X X X")

    assert dead_stones(opening, dict.fromkeys(opening.vertices(), 0.1)) == []
    assert dead_stones(game, dict.fromkeys(game.vertices(), 1.0)) == []


def test_a_deadline_does_not_wait_for_the_judge(monkeypatch):
    assert judge_by(Game(5), math.inf) == judge(Game(5))
    assert judge_by(Game(5), time.monotonic()) is None

    monkeypatch.setattr(judging, "prepare_judge", Future)

    assert judge_by(Game(5), time.monotonic() + 0.05) is None


@pytest.mark.parametrize(
    ("komi", "moves", "winrate", "lead", "expected"),
    [
        (0.5, ["A1", "pass"], 0.9, 20, "pass"),  # The count wins, and surely.
        (0.5, ["A1", "pass"], 0.6, 20, "A1"),  # It wins, but the search is not sure of what it sees.
        (30.5, ["A1", "pass"], 0.1, -25, "pass"),  # It loses, and nothing better is in sight.
        (30.5, ["A1", "pass"], 0.1, -5, "A1"),
        (30.5, ["pass", "A1"], 0.9, 5, "A1"),  # The search would pass into a loss by the count.
    ],
)
def test_a_pass_agrees_with_the_count(komi, moves, winrate, lead, expected):
    game = play_moves(finished(FINISHED["stones in a territory"], komi=komi)[0], "w pass")
    ownership = tuple(owned(game, (), 0).values())
    candidates = tuple(Candidate(vertex, 10, winrate, lead, 1, 0.5, 0, (vertex,), (10,)) for vertex in moves)

    assert ending.choose_vertex(game, Analysis(Colour.BLACK, 21, winrate, lead, 1, candidates, ownership)) == expected
