import json
from contextlib import closing

import pytest
from sgfmill import sgf

from goengine.arena.clock import MatchTime
from goengine.arena.runner import GameRunner, Pairing
from goengine.arena.settings import MatchSettings
from goengine.board.rules import RULE_SETS
from goengine.errors import GoError
from tests.arena.support import fake, logs

# On 5x5, Black walls off 15 points and White 10. White's A3 is dead; counted as alive, it spoils Black's area.
BLACK_WALL = "C1 C2 C3 C4 C5"
WHITE_WALL = "D1 D2 D3 D4 D5 A3"


def play(a, b, games=1, opening=(), **settings):
    with closing(GameRunner(MatchSettings((a, b), **{"size": 5, "komi": 0.5} | settings))) as runner:
        return [runner.play(Pairing(number, opening)) for number in range(1, games + 1)]


def outcome_of(a, b, **settings):
    return play(a, b, **settings)[0][0]


def test_colours_swap_and_the_engines_stay_alive(tmp_path):
    games = play(fake(black="resign", white="resign", log=tmp_path), fake(log=tmp_path), 2, ("C3", "B2"))

    assert [(outcome.result, outcome.points) for outcome, _ in games] == [("W+R", 0), ("B+R", 0)]
    assert [commands.count("play W B2") for commands in logs(tmp_path).values()] == [2, 2]
    record = sgf.Sgf_game.from_bytes(games[1][1])
    assert (record.get_player_name("w"), record.get_winner()) == ("Fake (engine A)", "b")
    assert [node.get_move() for node in record.get_main_sequence()[1:]] == [("b", (2, 2)), ("w", (1, 1)), ("b", None)]


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("crash", "crash"),
        ("garbage", "crash"),
        ("hang", "hang"),
        ("refuse", "refusal"),
        ("C3 C3", "illegal move"),
        ("Z9", "illegal move"),
        ("banana", "illegal move"),
    ],
)
def test_a_fault_loses_that_game_and_not_the_next(script, ending):
    timeout = 1 if script == "hang" else 60
    (first, _), (second, _) = play(fake(black=script), fake(white="A1"), 2, move_timeout=timeout)

    assert (first.result, first.ending, first.points) == ("W+F", ending, 0)
    assert "engine A" in first.detail
    assert (second.ending, second.points) == ("two passes", 1)


def test_refusing_a_legal_move_loses():
    outcome = outcome_of(fake(black="C3"), fake(replies={"play": "refuse"}))

    assert (outcome.result, outcome.ending) == ("B+F", "refusal")


@pytest.mark.parametrize(
    ("rules", "replies", "ending", "length"),
    [
        (None, {}, "two passes", 9),
        (None, {"play B B1": "refuse"}, "illegal move", 6),
        ("chinese", {}, "illegal move", 6),
        ("new-zealand", {"play B B1": "refuse"}, "refusal", 7),
    ],
)
def test_suicide_is_judged_by_the_rules_or_else_by_the_opponent(rules, replies, ending, length):
    black = fake(black="A1 pass pass B1")
    white = fake(white="A2 B2 C1", replies=replies)

    outcome = outcome_of(black, white, rules=RULE_SETS.get(rules))

    assert (outcome.ending, outcome.length) == (ending, length)


@pytest.mark.parametrize(
    ("scores", "dead", "result", "detail"),
    [
        (("W+9", "w+2.5"), ("A3", "A3"), "W+2.5", "scored by the engines"),
        (("0", "0"), ("", ""), "0", "scored by the engines"),
        (("B+1", "W+1"), ("a3 D1 D2 D3 D4 D5", "A3 junk"), "B+4.5", "counted"),
        (("B+1", "0"), ("A3", ""), "W+6.5", "counted"),
        (("B+nan", "refuse"), ("A3", "refuse"), "W+6.5", "counted"),
    ],
)
def test_the_engines_score_if_they_agree_and_otherwise_the_board_is_counted(scores, dead, result, detail):
    a, b = (
        fake(black=BLACK_WALL, white=WHITE_WALL, replies={"final_score": score, "final_status_list": stones})
        for score, stones in zip(scores, dead, strict=True)
    )

    outcome = outcome_of(a, b)

    assert (outcome.result, outcome.detail, outcome.moves) == (result, detail, (7, 7))


def test_no_stone_is_dead_under_tromp_taylor():
    engine = fake(black=BLACK_WALL, white=WHITE_WALL, replies={"final_status_list": "A3"})

    assert outcome_of(engine, engine, rules=RULE_SETS["tromp-taylor"]).result == "W+6.5"


@pytest.mark.parametrize(("verdict", "result"), [("B+3", "B+3"), ("crash", "W+1"), ("refuse", "W+1")])
def test_a_referee_overrules_the_engines_if_it_can_score(verdict, result):
    engine = fake(replies={"final_score": "W+1"})

    outcome = outcome_of(engine, engine, referee=fake(replies={"final_score": verdict}))

    assert outcome.result == result
    assert "referee" in outcome.detail


def test_an_endless_game_is_capped_at_three_moves_a_point():
    # On 2x2 each side in turn captures all the other's stones, for ever.
    engine = fake(black="A1 A2 A1 A1 A2 A1", white="B2 B1 A2 B2 B1 A2")

    outcome = outcome_of(engine, engine, size=2)

    assert (outcome.ending, outcome.length) == ("move cap", 12)


def test_rules_and_clock_reach_the_engine(tmp_path):
    play(fake(log=tmp_path, black="C3"), fake(), rules=RULE_SETS["japanese"], time=MatchTime(0, 600, 5))

    (commands,) = logs(tmp_path).values()
    (rules,) = (command.split()[1] for command in commands if command.startswith("kata-set-rules"))
    assert json.loads(rules)["scoring"] == "TERRITORY"
    assert {"boardsize 5", "komi 0.5", "time_settings 0 600 5", "time_left B 600 5"} <= set(commands)
    assert [command[-1] for command in commands if command.startswith("time_left")] == ["5", "4"]


def test_engines_can_be_left_to_keep_their_own_clocks(tmp_path):
    play(fake(log=tmp_path, black="C3"), fake(), time=MatchTime(600), time_left=False)

    (commands,) = logs(tmp_path).values()
    assert [command for command in commands if command.startswith("time")] == ["time_settings 600 0 0"]


def test_running_out_of_time_loses():
    outcome = outcome_of(fake(black="hang"), fake(), time=MatchTime(1))

    assert (outcome.result, outcome.ending) == ("W+T", "time")


@pytest.mark.parametrize("misdeed", ["refuse", "crash"])
def test_an_engine_that_cannot_set_up_the_board_stops_the_match(misdeed):
    with pytest.raises(GoError, match=r"engine B .* 'boardsize 5'"):
        play(fake(), fake(replies={"boardsize": misdeed}))
