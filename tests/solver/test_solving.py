"""Solving through the Python API."""

from dataclasses import replace

import pytest

from benchmarks.cases import read_cases
from goengine import Engine, Game, read_record
from goengine.board.points import Colour
from goengine.network.move_features import levels_network
from goengine.solver.allowance import Allowance
from goengine.solver.group_reader import Findings, GroupReader
from goengine.solver.opinion import Adviser
from goengine.solver.problem import Problem
from goengine.solver.prover import Prover
from goengine.solver.solution import Fate, Variation
from goengine.solver.whole_board import WholeBoardSearch
from tests.solver.textbook import EYE_SPACES, shape
from tests.support import ROOT, game_from_diagram, shared


@pytest.fixture(scope="module")
def engine():
    return Engine(threads=1, seed=1, memory=16, visits=200)


def textbook(name):
    return shape(EYE_SPACES[name][0])[0]


def test_the_group_the_region_and_the_attacker_are_worked_out(engine):
    game = textbook("bulky five")
    before = str(game)

    solution = engine.solve(game, "b")

    assert (solution.status, solution.moves, solution.proven, solution.is_complete) == ("dead", ("E1",), True, True)
    assert (solution.defender, len(solution.target), solution.region) == (Colour.WHITE, 9, ("A1", "J5"))
    assert (solution.otherwise.status, solution.otherwise.first) == ("alive", Colour.WHITE)
    assert str(game) == before


def test_every_move_that_works_is_given(engine):
    assert {*engine.solve(textbook("bulky five"), "w").moves} == {"E1", "E2", "D1"}


def test_a_clean_kill_is_preferred_to_a_ko_and_a_ko_names_who_takes_it_first(engine):
    clean = engine.solve(textbook("rectangular six in the corner, no outside liberty"), "b", tried=["B1"])
    ko = engine.solve(textbook("rectangular six in the corner, one outside liberty"), "b")

    assert (clean.status, clean.moves, clean.tried.status, clean.works(clean.tried)) == ("dead", ("B2",), "ko", False)
    assert (ko.status, ko.move, ko.takes_ko_first(ko.best)) == ("ko", "B1", Colour.BLACK)


RACE = """
    . . . . . . . . . . .
    . . . . . . . . . . .
    . . . . . . . . . . .
    . . . . . . . . . . .
    . . . . . . . . . . .
    . . . . . . . . . . .
    . . . . . . . . . . .
    O O O O O X X X X X X
    . . O O O X X X . . .
    . . O . X O . X . . .
    . . O . X O . X . . .
"""


@pytest.mark.parametrize(("mover", "status", "moves"), [("b", "dead", {"G1", "G2"}), ("w", "alive", {"D1", "D2"})])
def test_an_even_capturing_race_goes_to_whoever_starts(engine, mover, status, moves):
    solution = engine.solve(game_from_diagram(RACE), mover, target="F1")

    assert (solution.status, {*solution.moves}, solution.proven) == (status, moves, True)


def test_an_attempt_is_confirmed_or_refuted(engine):
    right, wrong = (engine.solve(textbook("straight three"), "b", tried=[move]) for move in ("E1", "D1"))

    assert right.works(right.tried) and right.tried.fate == Fate.DEAD
    assert (wrong.works(wrong.tried), wrong.tried.line[:2], wrong.tried.proven) == (False, ("D1", "E1"), True)


def test_an_open_position_gets_an_opinion_inside_the_region(engine):
    game = Game(13)
    game.set_up(["D4", "F4"], ["C3", "E3"])

    solution = engine.solve(game, "b", region="G5:A1", visits=50)

    assert not solution.proven and solution.enclosure == () and solution.region == ("A1", "G5")
    assert all(vertex == "pass" or (vertex[0] <= "G" and int(vertex[1:]) <= 5) for vertex in solution.line)


def test_a_search_that_is_stopped_at_once_still_answers_with_a_legal_move(engine):
    game = textbook("rabbity six")

    solution = engine.solve(game, "b", should_stop=lambda: True)

    assert not solution.proven and game.is_legal("b", solution.move)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "E1"}, "no stone at E1"),
        ({"target": "pass"}, "no stone at PASS"),
        ({"target": "Z9"}, "Z9"),
        ({"target": 3}, "target"),
        ({"region": "A1"}, "two opposite corners"),
        ({"region": "A1:T19"}, "T19"),
        ({"region": "K10:M12"}, "no stones in the region"),
        ({"region": "A1:B2", "target": "G1"}, "outside the region"),
        ({"tried": ["C1"]}, "occupied"),
        ({"tried": "E1"}, "a list of vertices"),
        ({"seconds": -1}, "seconds"),
        ({"colour": "red"}, "red"),
    ],
)
def test_bad_input_is_named(engine, arguments, message):
    with pytest.raises(ValueError, match=message):
        engine.solve(textbook("straight three"), **arguments)


def test_death_is_not_proved_where_one_more_step_along_the_edge_gives_life(engine):
    game, _ = shape("..X...../..X...../XXX...../.OXX..../O.OXXXX./..O...../.O......")

    solution = engine.solve(game, "b", target="C3", visits=12_000)

    assert solution.status != "dead"


def test_death_is_not_proved_where_the_wall_may_be_captured(engine):
    game, _ = shape("..X...../..XO..../..OXOO../..OX..../..OX.X../........")

    solution = engine.solve(game, "w", target="C3", visits=1500)

    assert not (solution.proven and solution.status == "dead")


def test_a_group_on_a_crowded_board_is_walled_in_by_the_stones_that_the_network_is_sure_of(engine):
    game = read_record(ROOT / "tests" / "faults" / "seki-with-unequal-eyes.sgf").game()

    solution = engine.solve(game, "b", target="E9", visits=1000)

    assert (solution.status, solution.proven) == ("seki", True)


def test_stones_that_live_only_in_seki_with_the_target_are_no_wall_however_sure_the_network_is():
    game = read_record(ROOT / "tests" / "faults" / "seki-with-unequal-eyes.sgf").game()
    problem = Problem.posed(game, Colour.BLACK, "E9", None)
    all_alive = {game.point(vertex): colour.sign for colour in Colour for vertex in game.stones(colour)}

    enclosure = problem.enclosure(problem.target, [all_alive], is_wide=True)

    assert {*map(game.point, ("A8", "A9", "B9"))} <= enclosure.points and game.point("H9") in enclosure.wall


@pytest.mark.parametrize(
    ("read", "moves"), [(("E1", "E2"), ("E1", "E2")), (("D2", "E1"), ("E1", "D2")), (("D2",), ("E1",))]
)
def test_reading_without_a_proof_is_checked_by_the_network(engine, monkeypatch, read, moves):
    reading = replace(engine.solve(textbook("bulky five"), "b").as_opinion(), moves=read)
    monkeypatch.setattr(GroupReader, "read_likely_targets", lambda *_: Findings(reading, [], []))

    solution = engine.solve(textbook("bulky five"), "b", visits=1500)

    assert (solution.moves, solution.line[0], solution.status) == (moves, "E1", "dead")


def test_a_death_that_was_read_without_a_proof_is_dropped_if_the_network_sees_life(engine, monkeypatch):
    game = textbook("straight five")
    true = engine.solve(game, "b").as_opinion()
    reading = replace(true, best=replace(true.best, fate=Fate.DEAD), moves=("D1", "E1", "F1", "G1", "H1"))
    monkeypatch.setattr(GroupReader, "read_likely_targets", lambda *_: Findings(reading, [], []))

    assert engine.solve(game, "b", visits=500).status == "alive"


def test_a_ko_is_not_begun_by_wasting_a_threat(engine):
    cases = {case["id"]: (case, game) for case, game in read_cases(shared("positions/tactics.jsonl"))}
    case, game = cases["gogameguru/easy-112"]

    solution = engine.solve(game, region=":".join(case["region"]), visits=6000)

    assert (solution.status, solution.moves, solution.line[0]) == ("ko", ("S1", "T4"), "S1")


@pytest.mark.parametrize(
    ("diagram", "fate"),
    [("straight three", Fate.DEAD), ("an eye space of bent four in the corner", Fate.KO_FOR_ATTACKER)],
)
def test_the_networks_search_tells_a_ko_from_a_clean_result(diagram, fate):
    game, stones = shape(EYE_SPACES[diagram][0])
    problem = Problem.posed(game, Colour.BLACK, stones[-1], None)

    opinion = Adviser(levels_network(), 1, 1 << 24, 1, "float32").opinion(
        problem, Colour.BLACK, Allowance.of(1000, None, None)
    )

    assert problem.believed(Colour.BLACK, problem.target, opinion).fate == fate


def whole_board_shares(game, region, refuted=()):
    search = WholeBoardSearch(levels_network(), 1, 1 << 22, 1, "float32")
    problem = Problem.posed(game, game.to_move, None, region)
    return search.shares(problem, Allowance.of(100, None, None), [*map(game.point, refuted)])


def test_the_search_on_the_whole_board_keeps_to_the_legal_moves_of_the_region_that_are_not_refuted():
    game = Game(9)
    game.set_up(black=["A2", "B1", "B3"], white=["B2", "C1", "C3", "D2"])
    game.play("b", "C2")

    shares = whole_board_shares(game, "B2:D3", ["D3"])
    wider = whole_board_shares(game, "A2:D3")

    assert shares == {}
    assert wider.keys() <= {game.point("A3"), game.point("D3")} and sum(wider.values()) == pytest.approx(1, abs=0.02)


def test_the_search_on_the_whole_board_decides_between_moves_that_leave_every_stone_as_it_was(engine, monkeypatch):
    game = Game(9)
    game.set_up(black=["C3"], white=["G7"])
    for vertex in ("D5", "E4"):
        monkeypatch.setattr(WholeBoardSearch, "shares", lambda *_, vertex=vertex: {game.point(vertex): 1})

        assert engine.solve(game, "b", region="C3:E5", visits=600).move == vertex


def test_a_kill_in_a_narrow_enclosure_is_dropped_once_a_larger_one_has_refuted_it(engine):
    game = textbook("straight five")
    true = engine.solve(game, "b")
    problem = Problem.posed(game, Colour.BLACK, true.target[0], None)
    draft = replace(true, best=replace(true.best, fate=Fate.DEAD), is_settled=False)
    prover = Prover(game.position().board, problem.survey.enclose(problem.target, problem.survey.empty), 1 << 20)
    reader = GroupReader(problem, None, None, 0, 1, False)

    before = reader._unfinished(prover, draft)
    prover.reaches(prover.start(Colour.BLACK), Fate.SEKI, Allowance())
    after = reader._unfinished(prover, draft)

    assert (before.status, before.proven) == ("dead", False)
    assert (after.status, after.proven, after.is_settled) == ("alive", False, True)


@pytest.mark.parametrize(
    ("read", "believed", "status"),
    [
        (Fate.ALIVE, None, "alive"),
        (Fate.ALIVE, Fate.KO_FOR_ATTACKER, "alive"),
        (Fate.ALIVE, Fate.DEAD, "dead"),
        (Fate.DEAD, None, "unknown"),
    ],
)
def test_life_that_was_read_without_a_proof_stands_unless_the_network_kills(
    engine, monkeypatch, read, believed, status
):
    game = textbook("straight five")
    true = engine.solve(game, "b").as_opinion()
    reading = replace(true, best=replace(true.best, fate=read))
    monkeypatch.setattr(GroupReader, "read_likely_targets", lambda *_: Findings(None, [reading], []))
    monkeypatch.setattr(Problem, "believed", lambda _, first, *__: Variation(first, (), believed, False))

    solution = engine.solve(game, "b", target=true.target[0], visits=20)

    assert (solution.status, solution.proven) == (status, False)
