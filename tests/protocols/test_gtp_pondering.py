import queue
import time

import pytest

from goengine.engine.decision import Decision
from tests.protocols.controller import PATIENCE, InThread


class Ponderer:
    """An engine that answers with a set move, and ponders by noting the position and waiting to be stopped."""

    def __init__(self, move="E5", tires=False):
        self.move = move
        self.tires = tires
        self.began = queue.Queue()

    def __call__(self, new_engine):
        def make():
            engine = new_engine()
            engine.choose_move = lambda *_, **__: Decision(self.move, None)
            engine.ponder = self.ponder
            return engine

        return make

    def ponder(self, game, should_stop, visits):
        self.began.put([move.vertex for move in game.moves])
        while not (self.tires or should_stop()):
            time.sleep(0.001)


def let_it_idle(gtp):
    """Return once the server has gone to wait for input, which it does only when it is not pondering."""
    source = gtp.session.input
    waits = queue.Queue()
    take = source.take
    source.take = lambda timeout: waits.put(None) or take(timeout)
    waits.get(timeout=PATIENCE)


def test_it_ponders_after_its_move_and_after_commands_that_leave_the_game_alone():
    engine = Ponderer()
    with InThread(wrap=engine, ponders=True) as gtp:
        for commands in ("boardsize 9 / genmove b", "time_left b 60 0", "showboard", "nonsense", "play w E5"):
            for command in commands.split(" / "):
                gtp.send(command)

            assert engine.began.get(timeout=PATIENCE) == ["E5"], commands


@pytest.mark.parametrize(
    "command",
    [
        *("play w C3", "undo", "clear_board", "boardsize 9", "set_position b E5", "gogui-play_sequence w C3 b C4"),
        *("kgs-game_over", "cgos-gameover B+Resign", "stop", "stop-ponder", "kata-set-param ponderingEnabled false"),
    ],
)
def test_it_stops_pondering_when_the_game_changes_or_ends(command):
    engine = Ponderer()
    with InThread(wrap=engine, ponders=True) as gtp:
        gtp.ok("boardsize 9 / genmove b")
        engine.began.get(timeout=PATIENCE)

        gtp.ok(command)

        let_it_idle(gtp)
    assert engine.began.empty()


@pytest.mark.parametrize(
    ("commands", "move", "ponders"),
    [
        ("genmove b", "E5", False),
        ("genmove b", "resign", True),
        ("play w pass / genmove b", "pass", True),
        ("reg_genmove b", "E5", True),
        ("play b E5", "E5", True),
    ],
)
def test_it_does_not_ponder_unasked_or_with_no_reply_to_wait_for(commands, move, ponders):
    engine = Ponderer(move)
    with InThread(wrap=engine, ponders=ponders) as gtp:
        gtp.ok(commands)

        let_it_idle(gtp)
    assert engine.began.empty()


def test_an_engine_that_has_thought_enough_is_left_alone():
    engine = Ponderer(tires=True)
    with InThread(wrap=engine, ponders=True) as gtp:
        gtp.ok("genmove b")
        engine.began.get(timeout=PATIENCE)
        let_it_idle(gtp)

        gtp.ok("name")

        let_it_idle(gtp)
    assert engine.began.empty()


def test_the_next_search_starts_from_what_pondering_found():
    with InThread(visits=500, ponders=True) as gtp:
        gtp.ok("boardsize 9 / genmove b")
        let_it_idle(gtp)

        report = gtp.ok("kata-set-param maxVisits 1 / kata-genmove_analyze w rootInfo true")

    assert int(report.split("rootInfo visits ")[1].split()[0]) > 500
