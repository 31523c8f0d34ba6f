from itertools import islice

import numpy as np
import pytest

from goengine import Game
from goengine.board.points import BLACK, EMPTY, WHITE
from goengine.network.move_features import levels_network
from goengine.training.fights import FightExplorer, corner_of
from goengine.training.games import Games, Theme
from goengine.training.labelling import encode_order

STRAIGHT_THREE = ["...OX", "OOOOX", "XXXXX"]
TWO_EYES = [".O.OX", "OOOOX", "XXXXX"]


def corner(rows):
    colours = np.full((8, 8), EMPTY)
    colours[: len(rows), : len(rows[0])] = [[{".": EMPTY, "X": BLACK, "O": WHITE}[c] for c in row] for row in rows]
    return colours


@pytest.fixture
def explorer():
    """Its student's weights never change, unlike the built-in ones."""
    return FightExplorer(levels_network(), 12, np.random.default_rng(0))


def test_each_corner_is_mirrored_to_the_first_point():
    game = Game(19)
    game.set_up(black=["A1", "T1", "A19", "T19"], white=["B1", "R1", "A17", "T18"])
    random = np.random.default_rng(0)

    corners = [corner_of(game, 8, random) for _ in range(30)]

    assert all(each[0, 0] == BLACK and (each != EMPTY).sum() == 2 for each in corners)
    assert {tuple(np.argwhere(each == WHITE)[0]) for each in corners} == {(0, 1), (0, 2), (2, 0), (1, 0)}


def test_an_unsettled_corner_is_kept_whole_and_komi_pays_for_the_rest_of_the_board(explorer):
    fight = explorer._unsettled(corner(STRAIGHT_THREE))

    assert {*fight.stones("w")} == {"D1", "A2", "B2", "C2", "D2"}
    assert len(fight.stones("b")) > 7 and fight.komi > 60


def test_a_settled_corner_loses_stones_or_is_left_out(explorer, monkeypatch):
    monkeypatch.setattr("goengine.training.fights._MOST_REMOVED", 0)
    assert explorer._unsettled(corner(TWO_EYES)) is None

    monkeypatch.undo()
    fights = [fight for _ in range(10) if (fight := explorer._unsettled(corner(TWO_EYES)))]
    assert fights and all(2 <= len(fight.stones("w")) < 6 for fight in fights)


def test_the_usual_mix_cuts_fights_from_full_size_records_and_named_sizes_do_not(tmp_path):
    path = tmp_path / "games.sgfs"
    texts = [f"(;SZ[19];B[{x}{y}])" for x in "abcdefghij" for y in "abcdefghij"]
    path.write_text("\n".join(texts))

    def fight_orders(*sizes, **options):
        games = Games([path], 1000, sizes, 0, **options)
        return [order for number in range(100) if (order := games.order(number, 144 * 30)).theme is Theme.FIGHTS]

    orders = fight_orders()
    assert 9 <= len(orders) <= 12 and {order.size for order in orders} == {12}
    assert not fight_orders(12, 19) and not fight_orders(all_sizes=False)
    # These records have no fights, so the student's own games fill the order.
    student = levels_network()
    assert encode_order(student, student.inputs, student.inputs, orders[0])[1]["planes"].shape == (30, 12, 12)


def test_fights_start_from_a_records_stones_with_either_player_to_move(explorer, monkeypatch):
    monkeypatch.setattr("goengine.training.fights.corner_of", lambda *_: corner(STRAIGHT_THREE))
    monkeypatch.setattr("goengine.training.fights._LEAST_COVER", 0)

    positions = [example.position for example in islice(explorer.examples([b"(;SZ[19])"]), 26)]

    assert [position.to_move for position in positions if not position.turn] == [BLACK, WHITE]
    assert len({int(position.board.hash) for position in positions}) > 15
