from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from goengine import Game
from goengine.board.points import BLACK, EMPTY, WHITE
from goengine.errors import GoError
from goengine.network.move_features import levels_network
from goengine.training.distill import FightDistillation
from goengine.training.fights import FightExplorer, cut_at
from goengine.training.games import Games, Order
from goengine.training.labelling import encode_order, label_order
from goengine.training.recipe import DistillRecipe
from goengine.training.teacher import with_hints
from tests.training.support import open_and_close

STRAIGHT_THREE = ["...OX", "OOOOX", "XXXXX"]
TWO_EYES = [".O.OX", "OOOOX", "XXXXX"]


def corner(rows):
    colours = np.full((12, 12), EMPTY)
    colours[: len(rows), : len(rows[0])] = [[{".": EMPTY, "X": BLACK, "O": WHITE}[c] for c in row] for row in rows]
    return colours


@pytest.fixture
def explorer():
    """Its student's weights never change, unlike the built-in ones."""
    return FightExplorer(levels_network(), 12, np.random.default_rng(0))


@pytest.mark.parametrize(("black", "white"), [("C2", "A1"), ("S3", "T1"), ("B17", "A19"), ("R18", "T19")])
def test_a_cut_at_a_corner_is_turned_so_that_the_corner_is_first_and_its_nearest_edge_the_first_row(black, white):
    game = Game(19)
    game.set_up(black=[black], white=[white, "K10"])

    cut = cut_at(game, game.point(black), 12, np.random.default_rng(0))

    assert (np.argwhere(cut == BLACK).tolist(), np.argwhere(cut == WHITE).tolist()) == ([[1, 2]], [[0, 0]])


def test_a_cut_at_a_side_keeps_its_distance_from_the_edge_and_stays_clear_of_the_corners():
    game = Game(19)
    game.set_up(black=[f"S{row}" for row in range(1, 20)])
    random = np.random.default_rng(0)

    for _ in range(20):
        rows, columns = np.nonzero(cut_at(game, game.point("R10"), 12, random) == BLACK)
        assert {*rows} == {1} and len(columns) >= 6 and 0 < min(columns) < max(columns) < 11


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
        return [order for number in range(100) if (order := games.order(number, 144 * 30)).is_fights]

    orders = fight_orders()
    assert 9 <= len(orders) <= 12 and {order.size for order in orders} == {12}
    assert not fight_orders(12, 19) and not fight_orders(all_sizes=False)
    # These records have no fights, so the student's own games fill the order.
    student = levels_network()
    assert encode_order(student, student, orders[0])[1]["planes"].shape == (30, 12, 12)


def test_a_run_for_fights_learns_mostly_from_them_and_needs_full_size_records(inputs, tmp_path):
    path = tmp_path / "games.sgfs"
    path.write_text("\n".join(f"(;SZ[19];B[{x}{y}])" for x in "abcdefghij" for y in "abcdefghij"))
    recipe = DistillRecipe(run=tmp_path / "run", games=(path,), teacher="builtin", minutes=1, validation=10, threads=1)

    run = open_and_close(FightDistillation(replace(recipe, start="builtin")))

    orders = [run._games.order(number, 1000) for number in range(100)]
    assert 88 <= sum(order.is_fights for order in orders) <= 94 and 19 in {order.size for order in orders}
    assert run._validation["planes"].shape == (10, 12, 12)
    for wrong in (replace(recipe, games=(inputs,)), replace(recipe, sizes=(19,))):
        with pytest.raises(GoError, match="cut from 19x19 records"):
            FightDistillation(wrong)


def test_a_job_of_fights_follows_up_its_own_follow_ups(monkeypatch):
    student = levels_network()
    teacher = with_hints(student, encode_order(student, student, Order(0, 0, 9, 20, []))[1])
    followed = []
    made = []
    after = FightExplorer.after

    def watched(explorer, example, move):
        followed.append(any(example is each for each in made))
        made.extend(after(explorer, example, move))
        return made[-2:]

    monkeypatch.setattr(FightExplorer, "after", watched)

    _, samples = label_order(student, teacher, None, 0, Order(0, 0, 9, 30, [], is_fights=True))

    assert followed == [False] * 3 + [True] * 3 and len(samples["planes"]) == 30


def test_fights_start_from_a_records_stones_with_either_player_to_move(explorer, monkeypatch):
    monkeypatch.setattr("goengine.training.fights.cut_at", lambda *_: corner(STRAIGHT_THREE))

    positions = [example.position for example in islice(explorer.examples([b"(;SZ[19])"]), 10)]

    assert [position.to_move for position in positions if not position.turn] == [BLACK, WHITE]
    assert len({int(position.board.hash) for position in positions}) > 6
