import numpy as np
import pytest

from goengine.board.game import Game
from goengine.board.points import POINTS, coordinates, reading_order
from goengine.board.position import fill_legality
from goengine.features.encoder import encode, fill_grid, new_encoder
from goengine.features.inspect import liberty_counts, planes_of
from goengine.features.planes import KATAGO_PLANES, PLANES
from goengine.features.scalars import SCALARS, fill_scalars
from tests import slow
from tests.support import game_from_diagram, play_moves, random_game


def expected_counts(game, limit):
    """Return each counted feature, as a dict from point to count, by playing every move."""
    board = slow.board_of(game)
    counts = {"liberties": {point: len(slow.liberties(board, point)) for point in board if board[point] != "."}}
    for prefix, colour in (("", game.to_move), ("enemy_", game.to_move.opponent)):
        mark = slow.MARKS[colour]
        taken = {}
        atari = {}
        liberties = {}
        for vertex in game.vertices():
            if game.is_legal(colour, vertex):
                after = slow.played(board, point := coordinates(vertex), mark)
                taken[point] = sum(after[other] == "." != board[other] for other in board)
                liberties[point] = len(slow.liberties(after, point))
                atari[point] = len(slow.chain(after, point)) * (liberties[point] == 1)
        counts |= {
            f"{prefix}capture_size": taken,
            f"{prefix}self_atari_size": atari,
            f"{prefix}liberties_after": liberties,
        }
    planes = {}
    for name, values in counts.items():
        for count in range(1, limit):
            planes[f"{name}_{count}"] = slow.names(point for point in values if values[point] == count)
        planes[f"{name}_{limit}_or_more"] = slow.names(point for point in values if values[point] >= limit)
    return planes


@pytest.mark.parametrize(("seed", "size", "limit"), [(0, 5, 8), (1, 7, 8), (2, (9, 4), 4), (3, 6, 2), (4, 7, 3)])
def test_counted_planes_agree_with_playing_every_move(seed, size, limit):
    for turn, game in enumerate(random_game(seed, size, 120, rules="chinese")):
        if turn % 4 == 0:
            expected = expected_counts(game, limit)
            assert {name: set(found) for name, found in planes_of(game, list(expected)).items()} == expected, game


def test_liberty_counts_are_exact():
    *_, game = random_game(5, 9, 70)
    board = slow.board_of(game)

    assert liberty_counts(game) == {
        vertex: len(slow.liberties(board, coordinates(vertex))) for vertex in game.stones("b") + game.stones("w")
    }


def test_history_planes_show_earlier_boards_and_moves():
    past = [Game(5)]
    for game in random_game(6, 5, 40, rules="tromp-taylor"):
        planes = planes_of(game, [name for name in PLANES if name.endswith("_ago")])
        for age in range(1, min(len(past), 8) + 1):
            assert planes[f"own_stones_{age}_ago"] == past[-age].stones(game.to_move)
            assert planes[f"enemy_stones_{age}_ago"] == past[-age].stones(game.to_move.opponent)
            if game.passes < 2 and not any(each.passes == 2 for each in past[len(past) - age + 1 :]):
                assert planes[f"move_{age}_ago"] == [game.moves[-age].vertex] * (game.moves[-age].vertex != "pass")
                if age < 3:
                    assert planes[f"laddered_{age}_ago"] == planes_of(past[-age], ["laddered"])["laddered"]
        past.append(game.copy())


def test_history_stops_where_the_colours_do_not_alternate():
    planes = planes_of(play_moves(Game(9), "b C3, b D4, w E5"), ["move_1_ago", "move_2_ago", "move_3_ago"])

    assert list(planes.values()) == [["E5"], ["D4"], []]


def test_a_sensible_move_is_legal_and_fills_no_true_eye():
    game = game_from_diagram("""
        3 . X . X O .
        2 X X X O O O
        1 . X X O . O
    """)

    planes = planes_of(game, ["legal", "sensible"])

    assert planes == {"legal": ["A3", "C3", "A1"], "sensible": ["C3"]}


def test_the_ko_plane_covers_superko():
    game = play_moves(Game(5), "b C2, w A2, b D1, w B2, b B1, w E5, b A1, w C1")

    assert planes_of(game, ["ko"]) == {"ko": ["B1"]}


def test_remembered_ladders_give_the_same_planes_as_a_new_encoder():
    kept = new_encoder(KATAGO_PLANES, ())
    grid = np.array(reading_order(6, 6))
    legality = np.zeros(POINTS, np.uint8)
    for game in random_game(7, 6, 150):
        position = game.position()
        results = np.zeros((2, 36), np.int64)
        fill_legality(position, legality)
        for encoder, planes in zip((kept, new_encoder(KATAGO_PLANES, ())), results, strict=True):
            encode(position, legality, grid, encoder, planes, np.zeros(1, np.float32))
        assert (results[0] == results[1]).all()


@pytest.mark.parametrize("symmetry", range(8))
def test_symmetries_flip_rows_then_columns_then_transpose(symmetry):
    expected = np.reshape(reading_order(4, 4), (4, 4))
    grid = np.zeros(16, np.int64)
    expected = expected[:: -1 if symmetry & 1 else 1, :: -1 if symmetry & 2 else 1]

    fill_grid(4, 4, symmetry, grid)

    assert grid.tolist() == (expected.T if symmetry & 4 else expected).ravel().tolist()


@pytest.mark.parametrize(
    ("rules", "komi", "moves", "expected"),
    [
        ("chinese", 7.5, "b E5", {"komi": 0.375, "komi_parity": 0.5}),
        ("chinese", 6.5, "b E5, w pass", {"komi": -0.325, "komi_parity": 0.5}),
        ("japanese", 6, "b E5", {"komi": 0.35, "territory_scoring": 1, "seki_tax": 1}),
        ("aga", 501, "b E5", {"komi": 5.05, "superko": 1, "superko_kind": -0.5}),
        ("cgos", 7, "b pass", {"komi": 0.35, "superko": 1, "superko_kind": 0.5, "pass_1_ago": 1, "pass_would_end": 1}),
    ],
)
def test_scalars(rules, komi, moves, expected):
    values = np.zeros(len(SCALARS), np.float32)

    fill_scalars(play_moves(Game(9, komi, rules), moves).position(), values)

    assert {name: value for name, value in zip(SCALARS, values, strict=True) if value} == pytest.approx(expected)
