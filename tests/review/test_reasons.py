"""Each reason is given where the board and the search both show it, and not where only one does."""

import pytest

from goengine.records.reading import read_record
from goengine.review.reasons import find_reason
from goengine.review.review import ReviewedMove, Snapshot
from tests.review.support import opinion
from tests.support import ROOT, game_from_diagram, play_moves


def sample(name):
    return read_record(ROOT / "sgf_samples" / f"{name}.sgf").game()


def reason(game, vertex, best, lost="", reply="pass"):
    """Explain a move by which the vertices in `lost` go from the mover to the opponent."""
    colour, after = game.to_move, game.copy()
    after.play(colour, vertex)
    snapshots = [
        Snapshot(each, side, opinion(each, side, 0, choice, dict.fromkeys(lost.split(), side.sign)))
        for each, side, choice in ((game, colour, best), (after, colour.opponent, reply))
    ]
    return find_reason(ReviewedMove(1, colour, vertex, *snapshots))


@pytest.mark.parametrize(("name", "words"), [("ladder-works", "runs a ladder that fails"), ("ladder-broken", "")])
def test_running_from_a_ladder(name, words):
    assert reason(play_moves(sample(name), "b D7"), "C6", "E3") == words


def test_chasing_a_broken_ladder():
    assert reason(sample("ladder-broken"), "D7", "E3", "C7") == "chases C7 in a ladder that is broken"
    assert "ladder" not in reason(sample("ladder-works"), "D7", "E3", "C7")


def test_missing_a_ladder():
    assert reason(sample("ladder-works"), "J1", "D7", "C7") == "misses the capture of 1 stone at C7 in a ladder"
    assert "capture" not in reason(sample("ladder-broken"), "J1", "D7", "C7")


CAPTURE = """
    . . . . .
    . X X . .
    X O O . .
    . X X . O
    . . . O .
"""


def test_missing_a_capture_matters_only_if_the_stones_get_away():
    assert reason(game_from_diagram(CAPTURE), "A5", "D3", "B3 C3") == "misses the capture of 2 stones with D3"
    assert reason(game_from_diagram(CAPTURE), "A5", "D3") == ""


def test_self_atari_is_a_reason_only_if_the_engine_would_capture():
    game = game_from_diagram(CAPTURE, to_move="w")

    assert reason(game, "A2", "D3", reply="A1") == "self-atari: A1 captures 1 stone"
    assert reason(game, "A2", "D3", reply="D3") == ""


@pytest.mark.parametrize("point", ["B13", "M13", "A1", "M1"])
def test_missing_a_vital_point(point):
    assert reason(sample("nakade"), "G7", point, point) == f"misses the vital point of the nakade at {point}"
    assert reason(sample("nakade"), "G7", point) == ""


def test_a_group_dies_or_lives_by_the_change_in_ownership():
    game, group = sample("nakade"), "D13 A12 B12 C12 D12"

    assert reason(game, "G7", "G8", group) == "lets White's group at D13 live"
    assert reason(play_moves(game, "b pass"), "G7", "G8", group) == "White's group at D13 dies"


@pytest.mark.parametrize(("lost", "area"), [("H8 J7", "in the upper right"), ("E1", "on the lower side")])
def test_otherwise_only_the_area_is_named(lost, area):
    assert reason(sample("ladder-works"), "pass", "E5", lost) == f"the loss is largest {area}"
