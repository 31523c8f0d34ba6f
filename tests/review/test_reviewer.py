import time

import pytest

from goengine.board.points import Colour
from goengine.errors import GoError
from tests.review.support import GAME, LEADS, ScriptedEngine, review_of


def numbers(moves):
    return [move.number for move in moves]


def test_points_are_lost_by_the_mover_and_values_are_blacks():
    review = review_of()

    assert [move.points_lost for move in review.moves] == [0, 0, 10, 0, 0, 3, 0, 0]
    assert (review.moves[2].after.score_lead, review.moves[2].after.winrate) == (-10, pytest.approx(0.1))
    assert (numbers(review.key_moves()), review.turning_point().number) == ([3, 6], 3)


def test_a_players_summary_is_split_by_phase():
    summary = review_of(GAME[:-1] + ";B[fe];W[];B[];W[];B[])", ScriptedEngine([0, 0, 0] + [-10] * 11)).summary(
        Colour.BLACK
    )

    assert summary.loss_by_phase == {"opening": pytest.approx(10 / 6), "middle game": 0, "endgame": None}
    assert (summary.agreement, numbers(summary.worst)) == (pytest.approx(1 / 7), [3])


def test_the_engines_own_choice_is_never_a_mistake():
    review = review_of(GAME.replace("B[aa]", "B[fe]"))

    assert (review.moves[2].points_lost, numbers(review.mistakes())) == (0, [6])


def test_the_deeper_pass_removes_noise_and_looks_only_where_it_matters():
    engine = ScriptedEngine(noise={1: -20})

    review = review_of(engine=engine)

    assert numbers(review.mistakes()) == [3, 6]
    assert {played for played, visits, _ in engine.calls if visits == 40} == {0, 1, 2, 3, 5, 6}


@pytest.mark.parametrize(("reply", "mistakes"), [("W[fe]", []), ("W[gg]", [3, 4])])
def test_a_loss_that_vanishes_after_the_best_reply_is_no_mistake(reply, mistakes):
    review = review_of(GAME.replace("W[gg]", reply), ScriptedEngine([0, 0, 0, -10, 0, 0, 0, 0, 0]))

    assert numbers(review.mistakes()) == mistakes


def test_handing_back_a_gift_is_not_the_turning_point():
    review = review_of(engine=ScriptedEngine([0, 0, 0, -6, -6, -6, 6, -6, -6], bests={5: "B5", 6: "H8"}))

    assert (numbers(review.key_moves()), review.turning_point().number) == ([3, 6, 7], 3)


@pytest.mark.parametrize(("length", "budget"), [(8, 4), (60, 15), (400, 45)])
def test_without_limits_the_review_fits_its_budget(monkeypatch, length, budget):
    engine = ScriptedEngine([0, -5, -5])
    monkeypatch.setattr(time, "monotonic", lambda: sum(seconds + 0.002 for _, _, seconds in engine.calls))

    review = review_of("(;SZ[9]" + ";B[];W[]" * (length // 2) + ")", engine, visits=None)

    assert 0.5 * budget < time.monotonic() < budget + 0.01
    assert review.mistakes() and all(move.confirmed for move in review.key_moves())


def test_a_range_searches_only_its_own_positions():
    engine = ScriptedEngine()

    assert numbers(review_of(engine=engine, first=3, last=4).moves) == [3, 4]
    assert {played for played, _, _ in engine.calls} == {2, 3, 4}


def test_the_position_after_the_last_move_can_be_reviewed_but_none_beyond():
    review = review_of(engine=ScriptedEngine([*LEADS, -7]), first=9, last=9)

    assert (review.moves, review.start.score_lead) == ([], -7)
    with pytest.raises(GoError, match="only 8 moves"):
        review_of(first=10)


@pytest.mark.parametrize("move", ["B[cc]", "B[zz]"])
def test_a_game_is_reviewed_up_to_an_illegal_move(move):
    review = review_of(GAME.replace("B[gc]", move))

    assert numbers(review.moves) == [1, 2, 3, 4] and review.fault.startswith("move 5: ")
    assert review_of(GAME.replace("B[gc]", move), last=4).fault is None


def test_an_illegal_last_move_is_named_too():
    assert review_of(GAME.replace("W[eg]", "W[ee]")).fault.startswith("move 8: ")


def test_assumptions_and_moves_against_the_games_own_rules_are_noted():
    notes = review_of("(;SZ[9]AB[aa]AW[ab][bb][ca];B[ba];W[ee])").notes

    assert ["suicide" in notes[0], "komi; 7.5" in notes[1], "Chinese" in notes[2]] == [True] * 3


def test_handicap_stones_and_set_up_cost_nobody_points():
    review = review_of("(;SZ[9]HA[2];B[cc];B[gg];W[ee];AE[ee];B[dd])", ScriptedEngine([0, -9, -18, -18, -18]))

    assert review.mistakes() == [] and review.summary(Colour.BLACK).moves == 1
    assert [move.before.game.stone_at("E5") for move in review.moves[2:]] == [None, None]
    assert review.moves[2].after.game.stone_at("E5") == Colour.WHITE


def test_an_interruption_keeps_the_finished_moves():
    review = review_of(engine=ScriptedEngine(interrupt_at=5))

    assert (review.interrupted, numbers(review.moves), numbers(review.mistakes())) == (True, [1, 2, 3, 4], [3])
