import threading
import time
from unittest.mock import Mock

import pytest

import goengine
from goengine import Engine, Game
from goengine.board.points import Colour
from goengine.engine import engine as module
from goengine.engine.fallback import fallback_move
from goengine.errors import GoError
from goengine.search.evaluators.playouts import PlayoutEvaluator
from goengine.timing.budget import Budget
from tests.support import game_from_diagram, katago_network, play_moves, random_game

WALLS = ". . . X O . .\n" * 6 + "O . . X O . ."


@pytest.fixture(scope="module", params=["uct", "rave", "alphago", "builtin", "b6c96"])
def engine(request):
    if request.param == "uct":
        return Engine(preset="uct", visits=20_000, threads=1, seed=0)
    if request.param in ("rave", "alphago"):
        return Engine(preset=request.param, visits=3000, threads=1, seed=0)
    if request.param == "builtin":
        return Engine(visits=1000, threads=1, seed=0)
    return Engine(katago_network("g170-b6c96*.bin.gz"), visits=300, threads=1, seed=0)


@pytest.fixture(autouse=True)
def forget(request):
    if "engine" in request.fixturenames:
        request.getfixturevalue("engine").clear()


def test_the_public_api_is_what_it_lists():
    assert {"Engine", "Game"} <= set(goengine.__all__)
    assert all(getattr(goengine, name) for name in goengine.__all__)
    assert not hasattr(goengine, "Search")


def test_it_wins_a_race_to_capture(engine):
    game = game_from_diagram(
        """
        7 . . . . . . .
        6 . . . . . . .
        5 X X X X O O O
        4 O O O O X X O
        3 X X X O X X O
        2 . . X O X X O
        1 . . X . X O O
        """,
        komi=0.5,
    )

    assert engine.choose_move(game).vertex == "D1"


@pytest.mark.parametrize("rules", ["chinese", "japanese"])
def test_it_agrees_to_end_a_finished_game(engine, rules):
    game = play_moves(
        game_from_diagram(". X . X O . O\n. X X X O O O\nO X . X O . O\n" + ". X X X O O O\n", komi=0.5, rules=rules),
        "w pass",
    )

    assert engine.choose_move(game).vertex == "pass"
    assert engine.judge(game).dead == {"A2"}


def test_it_does_not_pass_into_a_loss_where_every_stone_counts(engine):
    game = play_moves(game_from_diagram(WALLS, komi=0.5, rules="tromp-taylor"), "w pass")

    assert engine.choose_move(game).vertex not in ("pass", "resign")


def test_it_does_not_pass_with_the_borders_open(engine):
    assert engine.choose_move(play_moves(Game(9), "b E5, w C3, b pass")).vertex != "pass"


def test_it_judges_alike_every_time(engine):
    game = play_moves(game_from_diagram(WALLS, komi=0.5), "b pass, w pass")

    assert [(counted.dead, counted.result) for counted in map(engine.judge, [game] * 3)] == [({"A1"}, "B+6.5")] * 3


def test_it_resigns_a_hopeless_game_but_not_at_its_start(engine):
    game = Game(7, komi=60)
    early = engine.choose_move(game).vertex
    play_moves(game, ", ".join(f"b B{row}, w F{row}" for row in range(1, 8)))  # On a settled board it may pass instead.

    assert early != "resign"
    assert engine.choose_move(game).vertex == "resign"
    assert engine.choose_move(game, "w").vertex != "resign"


def test_resigning_can_be_switched_off():
    game = play_moves(Game(7, komi=60), ", ".join(f"b C{row}, w D{row}" for row in range(1, 8)))

    assert Engine(preset="uct", visits=500, resign=False).choose_move(game).vertex != "resign"


def test_values_are_from_the_view_of_the_player_named(engine):
    game = game_from_diagram(WALLS, komi=-20)

    black = engine.analyze(game, "b")
    white = engine.analyze(game, "w")

    assert black.winrate > 0.8 > 0.2 > white.winrate
    assert black.score_lead > 10 > -10 > white.score_lead
    assert black.ownership[3] > 0.3 > -0.3 > white.ownership[3]


@pytest.mark.parametrize("size", [2, (25, 2), (3, 8), 25])
def test_it_plays_on_any_board(engine, size):
    game = Game(size)

    assert game.is_legal("b", engine.choose_move(game, visits=20).vertex)


def test_a_deadline_is_kept_while_the_search_is_still_compiling(monkeypatch):
    finished = threading.Event()
    monkeypatch.setattr(module, "compile_preset", lambda *_: finished.wait())

    decision = Engine(preset="uct").choose_move(Game(9), deadline=time.monotonic())
    finished.set()

    assert decision.analysis is None
    assert decision.vertex[0] in "CDEFG"


def test_a_network_too_slow_for_the_clock_is_not_asked(monkeypatch):
    monkeypatch.setattr(PlayoutEvaluator, "prepare", lambda *_: 60.0)
    engine = Engine(preset="uct", visits=10)
    engine.warm_up()

    assert engine.choose_move(Game(9), deadline=time.monotonic() + 50).analysis is None
    assert engine.choose_move(Game(9), deadline=time.monotonic() + 500).analysis.visits == 10


def test_on_a_clock_the_only_move_needs_no_search():
    game = game_from_diagram(". X . X\nX X X X")
    budget = Budget(600, 0, 600, True)

    decision = Engine(preset="uct").choose_move(game, seconds=600, budget=budget)

    assert (decision.vertex, decision.analysis.visits) == ("pass", 1)


def test_pondering_leaves_a_tree_for_the_next_move():
    engine = Engine(preset="uct", visits=300, threads=1, seed=0)
    game = play_moves(Game(5), "b C3")

    engine.ponder(game, lambda: False, 300)
    reply = engine.analyze(game, visits=1).best
    game.play("w", reply.vertex)

    assert engine.analyze(game, visits=1).visits == reply.visits + 1 > 100


def test_a_move_without_search_is_legal_captures_and_fills_no_eye():
    for game in random_game(0, 5, 80, rules="chinese-kgs"):
        assert game.is_legal(game.to_move, fallback_move(game, game.to_move))
    capture = play_moves(Game(9), "w A1, b A2")
    assert fallback_move(capture, Colour.BLACK) == "B1" != fallback_move(capture, Colour.BLACK, {"B1"})
    assert fallback_move(game_from_diagram(". X . X\nX X X X"), Colour.BLACK) == "pass"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"preset": "alpha"}, "unknown preset"),
        ({"preset": "uct", "network": "b10c128"}, "takes no network"),
        ({"rollouts": "mine.npz"}, "takes no rollout policy"),
        ({"preset": "rave", "rollouts": "mine.npz"}, "cannot load the rollout policy mine.npz"),
        ({"ensemble": 0}, "ensemble"),
        ({"network": "no-such-network"}, "no-such-network"),
        ({"threads": 0}, "threads"),
        ({"visits": 0}, "visits"),
        ({"seconds": float("nan")}, "seconds"),
        ({"memory": 0}, "memory"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(GoError, match=cause):
        Engine(**arguments)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Game("9"), "size"),
        (lambda: Game(9.5), "size"),
        (lambda: Game([9, 9]), "size"),
        (lambda: Game((9, 9, 9)), "size"),
        (lambda: Game(9, "7.5"), "komi"),
        (lambda: Game(9, None), "komi"),
        (lambda: Game(9, rules=5), "rules"),
        (lambda: Game(9).play("b", 5), "vertex"),
        (lambda: Game(9).play(None, "D4"), "colour"),
        (lambda: Game(9).is_legal("b", (3, 3)), "vertex"),
        (lambda: Game(9).stones([]), "colour"),
        (lambda: Game(9).set_up(black=None), "stones"),
        (lambda: Game(9).set_up(white="D4"), "stones"),
        (lambda: Game(9).set_up(empty=[4]), "vertex"),
        (lambda: Game(9).place_handicap(4), "stones"),
        (lambda: Engine(5), "network"),
        (lambda: Engine(value_network=5), "value_network"),
        (lambda: Engine(preset=["uct"]), "preset"),
        (lambda: Engine(preset="rave", rollouts=5), "rollouts"),
        (lambda: Engine(threads="2"), "threads"),
        (lambda: Engine(threads=1.5), "threads"),
        (lambda: Engine(visits="many"), "visits"),
        (lambda: Engine(seconds="1"), "seconds"),
        (lambda: Engine(memory=0.5), "memory"),
        (lambda: Engine(seed="one"), "seed"),
        (lambda: Engine(settings=["puct"]), "settings"),
        (lambda: Engine(settings={"puct": None}), "puct"),
        (lambda: Engine(device=0.5), "device"),
        (lambda: Engine(cluster=5), "cluster"),
        (lambda: Engine().analyze("a game"), "game"),
        (lambda: Engine().analyze(Game(9), visits="5"), "visits"),
        (lambda: Engine().choose_move(None), "game"),
        (lambda: Engine().choose_move(Game(9), 5), "colour"),
        (lambda: Engine().choose_move(Game(9), seconds=[1]), "seconds"),
        (lambda: Engine().evaluate(Game(9), symmetry="0"), "symmetry"),
        (lambda: Engine().evaluate(Game(9), profile=5), "profile"),
        (lambda: Engine().judge(None), "game"),
    ],
)
def test_an_argument_of_the_wrong_type_is_a_value_error_that_names_it(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("earlier_searches", [0, 1])
def test_a_preparation_that_failed_is_tried_again(monkeypatch, earlier_searches):
    engine = Engine(preset="uct", visits=10)
    for _ in range(earlier_searches):
        engine.analyze(Game(5))
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(PlayoutEvaluator, "prepare", Mock(side_effect=MemoryError))
        engine.analyze(Game(7))

    assert [engine.analyze(Game(size)).visits for size in (7, 5)] == [10, 10]
