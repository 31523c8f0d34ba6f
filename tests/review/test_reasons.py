"""Each kind of reason, with a case that gives it and a near miss that does not. Black is the mover."""

from dataclasses import replace

import pytest

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.records.reading import read_record
from goengine.review.moves import Kind, ReviewedMove, Snapshot
from goengine.review.reasons import find_reason
from tests.review.support import opinion
from tests.support import ROOT, game_from_diagram, play_moves

LOSS = 4


def sample(name):
    return read_record(ROOT / "sgf_samples" / f"{name}.sgf").game()


def board(black="", white="", last=None):
    game = Game(19)
    game.set_up(black.split(), white.split(), to_move="w" if last else "b")
    return play_moves(game, f"w {last}") if last else game


def reason(game, played, better, owners=None, passing=None, loss=LOSS, seeming_loss=None, reply_share=1):
    """Explain the first move of `played`. `passing` is the mover's lead after a pass; after the move it is 0.

    `owners` gives some vertices the mover's ownership in the two lines. All other stones live.
    `seeming_loss` is the loss by the search before the move, if not that of the two lines.
    `reply_share` is the share of a search's visits that its line has.
    """
    us = game.to_move
    before = Snapshot(game, us, opinion(game, us, us.sign * (seeming_loss or loss), better.split()))

    def searched(line, lead, side):
        first, *rest = line.split()
        after = before.after(first)
        ownership = {stone: colour.sign for colour in Colour for stone in game.stones(colour)}
        for vertices, pair in (owners or {}).items():
            ownership |= dict.fromkeys(vertices.split(), us.sign * pair[side])
        after.analysis = opinion(after.game, after.colour, us.sign * lead, rest or ["pass"], ownership)
        after.analysis = replace(after.analysis, visits=round(after.analysis.visits / reply_share))
        return after

    move = ReviewedMove(1, us, played.split()[0], before, searched(played, 0, 0), better=searched(better, loss, 1))
    move.passed = None if passing is None else searched("pass", passing, 0)
    return find_reason(move)


def test_running_from_a_ladder():
    def running(name, fate):
        return reason(play_moves(sample(name), "b D7"), "C6", "E3", {"C7 C6": (fate, fate)})

    assert running("ladder-works", -1).text == "runs a ladder that fails, with White's stone C7"
    assert Kind.LADDER not in (running("ladder-broken", -1).kind, running("ladder-works", 1).kind)


def test_chasing_a_broken_ladder():
    assert reason(sample("ladder-broken"), "D7 C6", "E3").text == "chases White's stone C7 in a ladder that is broken"
    assert reason(sample("ladder-works"), "D7 C6", "E3").kind == Kind.UNKNOWN
    assert reason(sample("ladder-broken"), "D7 J1", "E3").kind == Kind.UNKNOWN


def test_a_missed_kill_is_a_ladder_only_if_the_ladder_works():
    works, broken = (reason(sample(name), "J1", "D7", {"C7": (-1, 1)}) for name in ("ladder-works", "ladder-broken"))

    assert works.text == "lets White's stone C7 live; D7 kills it in a ladder. That decides about 2 points there"
    assert broken.text == "lets White's stone C7 live; D7 kills it. That decides about 2 points there"


def test_self_atari_is_a_reason_only_if_the_engine_would_capture():
    game = board("A1", "A2 B2")

    assert reason(game, "B1 C1", "Q16", {"A1 B1": (-1, 0)}).text == "is self-atari: C1 captures Black's stones A1, B1"
    assert reason(game, "B1 Q16", "Q16", {"A1 B1": (-1, 0)}).kind != Kind.SELF_ATARI


def test_a_ko_is_lost_only_if_its_points_change_hands():
    game = board("C4 D5 D3", "D4 E5 E3 F4")

    assert reason(game, "Q16", "E4", {"D4 E4": (-1, 1)}).text == "loses the ko at E4, which Black wins after E4"
    assert reason(game, "Q16", "E4", {"D4 E4": (-1, 0)}).kind != Kind.KO
    assert reason(board("C4 D5 D3", "D4 E5 E3"), "Q16", "E4", {"D4 E4": (-1, 1)}).kind != Kind.KO


def test_a_capturing_race_needs_two_touching_groups_whose_fates_are_opposite():
    game = board("C1 C2 C3 E1 E2 E3", "D1 D2 D3 A1 A2 A3")
    race = reason(game, "Q16", "D4", {"C1 C2 C3 D1 D2 D3": (-1, 1)})

    assert (race.kind, set(race.vertices), set(race.others)) == (Kind.RACE, {"C1", "C2", "C3"}, {"D1", "D2", "D3"})
    assert reason(game, "Q16", "D4", {"C1 C2 C3": (-1, 1)}).kind == Kind.DIES
    assert reason(game, "Q16", "D4", {"E1 E2 E3 A1 A2 A3": (-1, 1)}).kind != Kind.RACE


GROUP = "C3 C4 D4 E4"


@pytest.mark.parametrize(
    ("black", "white", "fates", "kind"),
    [
        (GROUP, "", (-0.9, 0.9), Kind.DIES),
        (GROUP, "", (-0.1, 0.9), Kind.DANGER),
        (GROUP, "", (0.7, 1), Kind.UNKNOWN),
        (GROUP, "", (-1, -0.9), Kind.UNKNOWN),
        ("", GROUP, (-0.9, 0.9), Kind.LIVES),
        ("", GROUP, (-0.9, 0.1), Kind.ATTACK),
        ("", GROUP, (-1, -0.7), Kind.UNKNOWN),
    ],
)
def test_a_group_dies_lives_or_is_shaken_by_how_far_its_fate_differs(black, white, fates, kind):
    assert reason(board(black, white), "Q16", "D2", {GROUP: fates}).kind == kind


def test_the_chances_of_a_stone_or_two_are_no_reason():
    assert reason(board(white="C3 C4"), "F7", "C5", {"C3 C4 B3 B4 D3 D4": (-0.3, 0.3)}).kind == Kind.UNKNOWN


def test_a_capture_is_named_if_the_reply_makes_it_and_is_not_called_a_cut():
    game = board("C4 E4 F4", "B4 C3 C5")
    owners = {"C4 D3 D4 D5": (-1, 1)}

    assert reason(game, "Q16 D4", "D4", owners).text.startswith(
        "lets White capture Black's stone C4 at D4; D4 saves it"
    )
    assert reason(game, "Q16 Q4", "D4", owners).text.startswith("lets Black's stone C4 die; D4 saves it")


def test_stones_that_are_a_small_part_of_the_loss_are_not_its_cause():
    assert reason(board(GROUP), "Q16", "D2", {GROUP: (-1, 1)}, loss=40).kind == Kind.UNKNOWN


def test_a_death_names_the_stones_and_the_move_that_was_not_answered():
    ignored, answered = (reason(board(GROUP, last="E2"), move, "D2", {GROUP: (-1, 1)}) for move in ("Q16", "B2"))

    assert ignored.text == "does not answer White's E2, and lets Black's 4 stones around C4 die; D2 saves them"
    assert answered.text == "lets Black's 4 stones around C4 die; D2 saves them"


def test_a_kill_names_the_vital_point_of_a_nakade():
    game = sample("nakade")
    owners = {"D13 A12 B12 C12 D12": (-1, 1)}

    assert reason(game, "G7", "B13", owners).text.endswith("live; B13, the vital point, kills them")
    assert "kills" not in reason(game, "G7", "A13", owners).text  # The solver proves that it does not.


CUTTING_POINT = """
    . . . . . . .
    . . . . . . .
    . X X . X X .
    . . . . . . .
    . . . . . . .
"""


def test_a_cut_needs_a_stone_that_lives_between_chains_that_the_better_line_joins():
    game = game_from_diagram(CUTTING_POINT)
    owners = {"D2 D3 D4 D1 D5": (-0.8, 0.8), "B3 C3": (0.5, 1)}

    assert reason(game, "G5 D3", "D3", owners).text == "lets White cut at D3, which parts Black's stones B3, C3 from E3"
    assert reason(game, "G5 D3", "D3", owners | {"C2 D2 E2": (0.8, 0.8)}).kind != Kind.CUT
    assert reason(game, "G5 A1", "D3", owners).kind != Kind.CUT


def test_a_missed_cut_needs_chains_that_the_played_line_joins():
    game = game_from_diagram(CUTTING_POINT.replace("X", "O"))
    owners = {"D2 D3 D4 D1 D5": (-0.8, 0.8), "B3 C3": (-1, -0.5)}

    found = reason(game, "G5 D3", "D3", owners)

    assert found.text == "lets White's stones B3, C3 connect to E3; the better line cuts at D3"
    assert reason(game, "G5 D3", "D3", owners | {"D2 D3 D4": (0, 0.8)}).kind != Kind.CONNECTS


def test_a_threat_is_unanswered_only_if_the_follow_up_comes_and_gains():
    game = board(last="C6")
    owners = {"B3 B4 B5": (-1, 1)}

    found = reason(game, "Q16 B4", "C4", owners)

    assert found.text.startswith("does not answer White's C6: White follows up at B4, and gains about 6 points there")
    near_misses = (
        reason(game, "Q16 Q4", "C4", owners),
        reason(game, "Q16 B4", "C4"),
        reason(game, "D5 B4", "C4", owners),
    )
    assert Kind.THREAT not in [each.kind for each in near_misses]


@pytest.mark.parametrize(
    ("black", "white", "kind"), [("C3 C4", "", Kind.SMALL_RESCUE), ("", "C3 C4", Kind.SMALL_CAPTURE)]
)
def test_stones_are_not_worth_a_move_if_the_better_line_does_without_them(black, white, kind):
    assert reason(board(black, white), "C2", "Q16", {"C3 C4": (1, -1)}).kind == kind
    assert reason(board(black, white), "C2", "Q16", {"C3 C4": (1, 0.2)}).kind == Kind.UNKNOWN
    assert reason(board(black, white), "K10", "Q16", {"C3 C4": (1, -1)}).kind == Kind.UNKNOWN


def test_a_move_is_wasted_on_stones_only_if_they_are_dead_in_both_lines():
    theirs = reason(board(white="C3 C4"), "C2", "Q16", {"C3 C4": (1, 1)})
    ours = reason(board("C3 C4"), "C2", "Q16", {"C2 C3 C4": (-1, -1)})

    assert theirs.text == "spends a move on White's stones C3, C4, which are dead already"
    assert ours.text == "adds to Black's stones C3, C4, which die all the same"
    assert reason(board(white="C3 C4"), "C2", "Q16", {"C3 C4": (1, 0.3)}).kind == Kind.UNKNOWN


def test_an_answer_is_needless_only_if_the_opponent_would_not_follow_up():
    game = board(last="C6")

    assert reason(game, "C5", "Q16 Q4").text == "answers White's C6, which can wait: Q16 comes first"
    assert reason(game, "C5", "Q16 C5").kind == reason(game, "K10", "Q16 Q4").kind == Kind.UNKNOWN


def test_sente_is_lost_only_if_the_better_move_is_answered_and_the_mover_gets_the_point():
    found = reason(board(), "C3 Q16", "C4 D3 Q17")

    assert found.text == "gives up sente: White turns to Q16. C4 is answered at D3, and Black gets to Q17 first"
    assert reason(board(), "C3 Q16", "C4 D3 D4 Q16").kind == reason(board(), "C3 Q16", "C4 Q16").kind == Kind.UNKNOWN


def test_a_move_is_small_by_what_it_gains_over_a_pass():
    found = reason(board(), "C3", "Q16", passing=-2)

    assert found.text == (
        "is small while Q16 waits in the upper right. Against a pass, Q16 gains about 6 points, and C3 only 2"
    )
    assert (
        reason(board(), "C3", "Q16", passing=-12).kind == reason(board(), "C3", "D4", passing=-2).kind == Kind.UNKNOWN
    )


@pytest.mark.parametrize(
    ("played", "better", "owned", "kind"),
    [
        ("F3 C3", "F4", (-0.5, 0.9), Kind.ENTERED),
        ("F3 K10", "F4", (-0.5, 0.9), Kind.UNKNOWN),
        ("F3 C3", "F4", (-0.9, 0.1), Kind.UNKNOWN),
        ("F3", "C3", (-0.9, 0.5), Kind.NOT_ENTERED),
        ("F3", "F4", (-0.9, 0.5), Kind.UNKNOWN),
    ],
)
def test_territory_is_entered_only_by_a_move_that_is_played_there(played, better, owned, kind):
    assert reason(board(), played, better, {"B2 B3 C2 C3": owned}).kind == kind


def test_a_key_point_is_one_that_the_opponent_takes_at_once_and_gains_by():
    owners = {"C3 C4 D3 D4": (-0.3, 0.3)}

    found = reason(board(), "E3 C4", "C4", owners)

    assert found.text == "leaves White the key point C4, which both players want: that costs about 2 points there"
    capture = reason(board("C3", "B3 C2 D3"), "K10 C4", "C4", {"B4 B5 C3 C4": (-0.3, 0.3)})
    assert capture.text.startswith("leaves White the key point C4, which captures Black's stone C3: ")
    assert reason(board(), "E3 C5", "C4", owners).kind == reason(board(), "E3 C4", "C4").kind == Kind.UNKNOWN
    assert reason(board(), "E3 C4", "C4", owners, reply_share=0.5).kind == Kind.UNKNOWN


def test_an_exchange_is_bad_only_if_the_better_move_follows_it_and_does_without_it():
    found = reason(board(), "C3 D3 C5", "C5 D5")

    assert found.text == (
        "is a bad exchange: White answers at D3, and Black still has to play C5, which is better played at once"
    )
    near_misses = [("C3 D3 C4", "C5 D5"), ("C3 Q16 C5", "C5 D5"), ("C3 D3 C5", "C5 D5 C3")]
    assert {reason(board(), *lines).kind for lines in near_misses} == {Kind.UNKNOWN}
    assert reason(board(), "C3 D3 C5", "C5 D5", reply_share=0.5).kind == Kind.UNKNOWN


def test_no_reason_is_given_for_a_loss_that_the_better_moves_own_search_denies():
    game = board(last="C6")

    assert reason(game, "C5", "Q16 Q4", seeming_loss=2 * LOSS).kind == Kind.NEEDLESS_ANSWER
    assert reason(game, "C5", "Q16 Q4", seeming_loss=4 * LOSS).kind == Kind.UNKNOWN


def test_where_no_reason_holds_it_says_so():
    assert reason(board(), "K10", "K11").text == "no single cause was found"
    assert reason(board(), "K10", "K11", {"R17 S18": (-0.5, 0.5)}).text.endswith("differ most in the upper right")
