"""The line for each move, the record of each game, and the words for the chat."""

import re

import pytest
from sgfmill import sgf as sgfmill

from goengine.protocols.gtp.journal import Manners
from tests.protocols.controller import WALLS, InThread

FIGURES = r"win rate ([\d.]+)%, lead ([+-][\d.]+), 50 visits, \d+\.\d\d s"
HELLO = "DISCUSSION:Have fun\n"
GOODBYE = "DISCUSSION:Thanks\n"


@pytest.fixture
def gtp(tmp_path):
    (folder := tmp_path / "games").mkdir()
    with InThread(manners=Manners(True, folder, "Have\nfun", "Thanks")) as controller:
        yield controller


def saved(gtp, tmp_path):
    gtp.ok("name")  # A record is written after the response.
    return [sgfmill.Sgf_game.from_bytes(path.read_bytes()) for path in sorted((tmp_path / "games").iterdir())]


def commented(record):
    return [node.has_property("C") for node in record.get_main_sequence()[1:]]


def chat(gtp):
    return [line for line in gtp.remarks if line.startswith("DISCUSSION")]


def test_a_moves_figures_are_in_its_line_and_in_the_record(gtp, tmp_path):
    move = gtp.ok("boardsize 9 / cgos-opponent_name A]B / set_free_handicap C3 G7 / genmove w")
    gtp.ok("play b pass / cgos-gameover W+Resign")

    (record,) = saved(gtp, tmp_path)
    root, ours, theirs = record.get_main_sequence()
    winrate, lead = map(float, re.fullmatch(FIGURES, ours.get("C")).groups())
    assert f"move 1: White {move}, {ours.get('C')}\n" in gtp.remarks
    assert (float(ours.get("SBKV")), float(ours.get("SBKS"))) == pytest.approx((100 - winrate, -lead), abs=0.06)
    assert [root.get(name) for name in ("PB", "PW", "RE", "HA")] == ["A]B", "goengine", "W+Resign", 2]
    assert theirs.get_move() == ("b", None) and not theirs.has_property("C")


def test_a_finished_game_is_counted_and_greeted_and_bidden_farewell_once(gtp, tmp_path, sgf):
    gtp.ok(f"loadsgf {sgf(WALLS)} / genmove b / play w pass / play b pass")
    result = gtp.ok("final_score")
    gtp.ok("kgs-game_over")

    assert [record.get_root().get("RE") for record in saved(gtp, tmp_path)] == [result]
    assert chat(gtp) == [HELLO, GOODBYE]
    assert gtp.ok("version").endswith(" - Have fun")


def test_a_resignation_is_recorded_and_the_farewell_comes_before_it(gtp, tmp_path):
    moves = " / ".join(f"play b {column}3 / play w {column}2" for column in "ABCDE")

    assert gtp.ok(f"boardsize 5 / komi -60 / {moves} / genmove w") == "resign"

    assert chat(gtp) == [GOODBYE]  # A game that is joined late gets no greeting.
    assert saved(gtp, tmp_path)[0].get_root().get("RE") == "B+R"


def test_games_that_a_pool_replays_by_turns_get_one_record_and_one_greeting_each(gtp, tmp_path):
    games = [["play b C3"], ["play b D4"]]
    for _ in range(3):
        for moves in games:
            move = gtp.ok(" / ".join(["boardsize 9", "clear_board", *moves, "genmove w"]))
            moves += [
                f"play w {move}",
                "play b " + next(v for v in gtp.session.game.vertices()[20:] if is_free(gtp, v)),
            ]

    assert [commented(record) for record in saved(gtp, tmp_path)] == [[False, True] * 3] * 2
    assert chat(gtp) == [HELLO] * 2


def is_free(gtp, vertex):
    return gtp.session.game.is_legal("b", vertex)


def test_an_undo_keeps_the_old_record_and_starts_another(gtp, tmp_path):
    gtp.ok("boardsize 9 / genmove b / genmove w / genmove b / undo / undo / play w pass / genmove b")

    assert [commented(record) for record in saved(gtp, tmp_path)] == [[True] * 3, [True, False, True]]
    assert chat(gtp) == [HELLO]


def test_a_searched_move_is_recorded_only_if_it_is_played(gtp, tmp_path):
    gtp.ok("boardsize 9 / kata-search b / play b pass")
    assert saved(gtp, tmp_path) == []

    gtp.ok("play w " + gtp.ok("kata-search w"))

    assert [commented(record) for record in saved(gtp, tmp_path)] == [[False, True]]
    assert gtp.session.game.history == gtp.session.player.awaited


def test_a_record_that_cannot_be_saved_does_not_cost_the_game(gtp, tmp_path):
    (tmp_path / "games").rmdir()

    gtp.ok("boardsize 9 / genmove b / name")

    assert "the game could not be saved" in gtp.remarks[-1]
