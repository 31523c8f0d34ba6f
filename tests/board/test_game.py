import doctest
import pickle

import pytest

from goengine.board import game as module
from goengine.board.game import Game
from goengine.board.handicap import fixed_handicap, free_handicap
from goengine.board.points import Colour
from goengine.errors import GoError
from tests.support import game_from_diagram, play_moves, random_game


def test_the_example_in_the_docstring():
    assert doctest.testmod(module) == (0, 3)


def test_undo_restores_every_earlier_position():
    states = []
    for game in random_game(3, 4, 60, rules="tromp-taylor"):
        states.append(game.position().tobytes())

    for expected in reversed(states[:-1]):
        game.undo()
        assert game.position().tobytes() == expected


def test_undo_replays_only_the_last_few_moves(monkeypatch):
    *_, game = random_game(1, 9, 100)
    replayed = []
    monkeypatch.setattr(module, "_advance", lambda *move: replayed.append(move))

    game.copy().undo()

    assert len(replayed) < 16


def test_undo_agrees_with_playing_afresh_in_copies_and_after_a_set_up():
    *_, game = random_game(2, 9, 31)
    game.set_up(empty=game.stones("b")[:2])
    start = game.copy()
    for vertex in [vertex for vertex in game.vertices() if not game.stone_at(vertex)][:20]:
        game.play("b", vertex if game.is_legal("b", vertex) else "pass")

    for twin in (game.copy(), pickle.loads(pickle.dumps(game)), game):
        for _ in range(20):
            twin.undo()
        assert (twin.position().tobytes(), twin.history) == (start.position().tobytes(), start.history)
        play_moves(twin, ", ".join(["w pass"] * 20))


def test_the_player_to_move_equals_its_names():
    black = Game(9).to_move

    assert [black == name for name in ("black", "b", "B", 1, Colour.BLACK)] == [True] * 5
    assert [black != name for name in ("black", "white", "w", "", None, Colour.WHITE)] == [False] + [True] * 5
    assert (str(black), f"{black.opponent}", {1: "found"}[black]) == ("black", "white", "found")


def test_handicap_stones_are_never_taken_back():
    game = Game(9)
    game.place_handicap(["C3", "G7"])

    with pytest.raises(GoError, match="no move"):
        game.undo()
    assert (game.handicap, game.to_move) == (2, Colour.WHITE)


@pytest.mark.parametrize(
    ("moves", "handicap"),
    [
        ("b D4, b Q16, b D16, w C3", 3),
        ("b D4, w Q16, b C3, b C4", 0),
        ("b A1, b A2", 2),
        ("b C4, w pass, b G6, w pass, b E3, w D4, b D5", 3),
        ("b C4, w pass, b pass", 0),
        ("b D4, b Q16, w C3, w C4", 0),
        ("w C3, b D4, b Q16", 0),
    ],
)
def test_opening_moves_by_black_are_a_handicap(moves, handicap):
    assert play_moves(Game(), moves).handicap == handicap


@pytest.mark.parametrize(
    "action",
    [
        lambda game: game.play("b", "A2"),
        lambda game: game.play("b", "F1"),
        lambda game: game.play("b", "I1"),
        lambda game: game.play("red", "C3"),
        lambda game: game.set_up(black=["C3", "A1"]),
        lambda game: game.set_up(white=["pass"]),
        lambda game: game.place_handicap(["C3", "D4"]),
        lambda game: setattr(game, "komi", float("nan")),
        lambda game: setattr(game, "rules", "go"),
    ],
)
def test_a_refusal_changes_nothing(action):
    game = play_moves(Game(5), "w A2, w B1")
    before = game.position().tobytes(), game.history

    with pytest.raises(GoError):
        action(game)

    assert (game.position().tobytes(), game.history) == before


@pytest.mark.parametrize("size", [1, 26, (9, 1), (26, 9)])
def test_sizes_run_from_2_to_25(size):
    with pytest.raises(GoError, match="from 2 to 25"):
        Game(size)


def test_a_copy_is_independent_and_a_diagram_reads_back():
    game = play_moves(Game((4, 3)), "b A1, w D3")
    play_moves(game.copy(), "b B2")

    assert str(game) == " 3 . . . O\n 2 . . . .\n 1 X . . .\n   A B C D"
    assert str(game_from_diagram(str(game))) == str(game)


@pytest.mark.parametrize(
    ("count", "size", "vertices"),
    [
        (2, 19, "D4 Q16"),
        (3, 19, "D4 Q16 D16"),
        (5, 13, "D4 K10 D10 K4 G7"),
        (6, 9, "C3 G7 C7 G3 C5 G5"),
        (4, 7, "C3 E5 C5 E3"),
    ],
)
def test_fixed_handicap_follows_gtp(count, size, vertices):
    assert fixed_handicap(count, size, size) == vertices.split()


@pytest.mark.parametrize(("count", "size"), [(1, 19), (10, 19), (5, 7), (5, 10), (2, 6)])
def test_some_boards_lack_some_fixed_handicaps(count, size):
    with pytest.raises(GoError, match="no fixed handicap"):
        fixed_handicap(count, size, size)


@pytest.mark.parametrize(("count", "size"), [(3, (2, 2)), (24, (5, 5)), (17, (19, 19)), (6, (4, 25))])
def test_any_free_handicap_can_be_placed(count, size):
    game = Game(size)

    game.place_handicap(free_handicap(count, *size))

    assert len(game.stones("b")) == count
