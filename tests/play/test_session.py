import io
import json

import pytest

from goengine import Engine, Game
from goengine.arena.clock import MatchTime, RefereeClock
from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.play import display, session
from goengine.play.pairing import remembered_level, suggested_handicap
from goengine.play.saved_game import SavedGame, load_game
from goengine.terminal.screen import LineScreen
from tests.support import game_from_diagram, play_moves

FINISHED = """
. . X O . . .
. . X O . X .
X X X O . . .
. . X O O O O
. . X O . . .
. . X O . . .
. . X O . . .
"""
# Black's large chain lives by taking White's at A1, and dies otherwise.
RACE = """
. . . O X . . . .
O O O O X . . . .
X X X O X . . . .
X X X O X X X X X
X X X O O O O O O
X X X X X X X O .
O O O X X X X O .
O O O X X X X O .
. O O X X X . O .
"""


def talk(saved, commands):
    """Return what a session prints, and whether it ends by asking for the review."""
    output = io.StringIO()
    engine = Engine(level=saved.level, threads=1, visits=40, memory=4, seed=1)
    wants_review = session.PlaySession(saved, engine, LineScreen(io.StringIO(commands), output)).run()
    return output.getvalue(), wants_review


def new_game(game=None, level="10k", **settings):
    return SavedGame(game or Game(9), Colour.BLACK, level, **settings)


def test_a_typo_costs_nothing(data):
    saved = new_game()

    text, _ = talk(saved, "hnit\nI5\nK10\n\nresi\nundo\ne 5\nE5\n")

    for words in ("Did you mean hint?", "no column I", "off the 9x9 board", "no move to take back", "occupied"):
        assert words in text
    assert [move.colour for move in saved.game.moves] == ["b", "w"] and saved.game.moves[0].vertex == "E5"
    assert load_game(saved.path).game.history == saved.game.history


def test_undo_takes_back_the_reply_too_and_a_resignation_alone(data):
    saved = new_game()

    talk(saved, "E5\nA1\nundo\nresign\nundo\n")

    assert len(load_game(saved.path).game.moves) == 2 and load_game(saved.path).result == ""


def test_a_finished_game_is_counted_and_the_review_offered(data):
    saved = new_game(game_from_diagram(FINISHED, rules="japanese", komi=0.5))

    text, wants_review = talk(saved, "score\npass\nYes\n")

    assert "White leads by about" in text and "Dead stones, marked: 1 black, 0 white" in text
    assert "goengine wins by 7.5" in text and wants_review
    assert load_game(saved.path).result == "W+7.5"


def test_the_teacher_warns_of_a_lost_race_once_and_the_hint_wins_it(data):
    saved = new_game(game_from_diagram(RACE), has_teacher=True)

    text, _ = talk(saved, "H8\nwhat\nyes\nhint\nH8\n")

    assert text.count("H8 loses about") == 2 and "Took back H8" in text and "Try A1" in text
    assert saved.game.moves[0].vertex == "H8" and (len(saved.game.moves) == 2 or saved.result)


def test_a_clock_that_runs_out_loses_the_game(data, monkeypatch):
    control = MatchTime.parse("10+5x2")
    saved = new_game(control=control, clock=RefereeClock(control))
    ticks = iter([0, 16, 16, 100, 106])
    monkeypatch.setattr(session, "time", type("Time", (), {"monotonic": lambda: next(ticks, 200)}))

    text, _ = talk(saved, "E5\nA1\n")

    assert "0:10 + overtime" in text and "0:05 x 1" in text and "goengine wins on time" in text
    assert len(saved.game.moves) == 2 and load_game(saved.path).clock.count == 1


@pytest.mark.parametrize(
    ("control", "spent", "shown"),
    [("300", 61, "3:59"), ("60+30x3", 100, "0:20 x 2"), ("60+300/25", 70, "4:50 for 25"), ("60+5", 0, "1:00")],
)
def test_the_clock_runs_while_the_user_thinks(control, spent, shown):
    control = MatchTime.parse(control)

    assert f"  time {shown}" in display.status(new_game(control=control, clock=RefereeClock(control)), spent)


def test_level_auto_follows_each_result_once(data):
    opening = "b A1, w J9, b A2, w J8, b A3, w J7, b A4, w J6, b A5, w J5"
    saved = new_game(play_moves(Game(9), opening), level=remembered_level().name)

    talk(saved, "resign\nundo\nresign\n")

    assert (saved.level, remembered_level().name) == ("auto-12k", "auto-14k")
    (data / "play.json").write_text("[")
    assert remembered_level(-3).name == "auto-3k"


def test_save_moves_to_a_new_file_but_replaces_none(data):
    saved = new_game()
    (data / "other.sgf").write_text("mine")

    text, _ = talk(saved, f"save {data}/other.sgf\nsave {data}/no/x.sgf\nSave {data}/My Game.sgf\nE5\n")

    assert "exists already" in text and "Cannot write" in text and (data / "other.sgf").read_text() == "mine"
    assert len(load_game(data / "My Game.sgf").game.moves) == 2


def test_a_game_goes_on_when_it_cannot_be_saved(data):
    saved = new_game(path=data / "gone" / "game.sgf")

    assert "could not be saved" in talk(saved, "E5\n")[0] and len(saved.game.moves) == 2


def test_a_record_with_notes_is_never_written_back(data):
    saved = new_game(play_moves(Game(9), "b E5, w C3"), facts={"PB": "A]nn \\ 碁"})
    saved.save()
    assert load_game(saved.path).path == saved.path and load_game(saved.path).facts["PB"] == "A]nn \\ 碁"

    saved.path.write_bytes(saved.path.read_bytes().replace(b"B[ee]", b"B[ee]C[my note]"))

    assert load_game(saved.path).path is None


@pytest.mark.parametrize(
    ("state", "cause"), [("{", "damaged"), ("7", "damaged"), (json.dumps({"version": 2}), "newer")]
)
def test_a_damaged_state_is_refused(data, state, cause):
    (data / "x.sgf").write_text(f"(;SZ[9]GOENGINE[{state}])")

    with pytest.raises(GoError, match=cause):
        load_game(data / "x.sgf")


def test_a_stone_is_worth_more_ranks_on_a_small_board():
    assert [suggested_handicap(8, size) for size in (19, 13, 9)] == [8, 4, 2]
    assert suggested_handicap(-20, 19) == 9
