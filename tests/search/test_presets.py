"""What the presets with rollouts, and ensembles, add to the search."""

import math
import subprocess
import sys

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.board.points import BLACK, PASS, Colour
from goengine.search.analysis import Avoid
from goengine.search.ensemble import Ensemble, combine
from goengine.search.search import Limits
from tests.search.support import edges_of, new_search, run
from tests.support import game_from_diagram, play_moves

RACE = ". . . . . . .\n" * 2 + "X X X X O O O\nO O O O X X O\nX X X O X X O\n. . X O X X O\n. . X . X O O"


def slow_rave(tree, settings):
    root = tree.nodes[0]
    edges = edges_of(tree, tree.nodes[0])
    sign = 1 if root["to_move"] == BLACK else -1
    scores = []
    untried = sign * root["utility"] - settings.first_play
    exploration = settings.puct * math.sqrt(root["visits"] - 0.99)
    for edge, shared in zip(edges, tree.amaf[root["first_edge"] :], strict=False):
        child = tree.nodes[edge["child"]]
        own, visits = (sign * child["utility"], child["visits"]) if edge["child"] else (untried, 0)
        count = shared["visits"] + 10
        beta = 0 if edge["move"] == PASS else count / (count + visits + count * visits / settings.rave_visits)
        value = (1 - beta) * own + beta * (sign * shared["total"] + 10 * untried) / count
        scores.append(value + exploration * edge["prior"] / (1 + visits))
    return scores


def test_each_visit_takes_the_move_that_rave_prefers():
    game = play_moves(Game(5), "b B2")
    search = new_search("rave", puct_variance=0, rave_visits=20)
    tree = search.tree
    run(search, game, 1)
    for visits in range(2, 150):
        edge = edges_of(tree, tree.nodes[0])[np.argmax(slow_rave(tree, search.settings))]
        before = tree.nodes[edge["child"]]["visits"] if edge["child"] else 0

        run(search, game, visits)

        assert edge["child"] and tree.nodes[edge["child"]]["visits"] == before + 1


@pytest.mark.parametrize("size", [8 << 20, 0])
def test_a_move_shares_the_outcomes_of_its_own_visits_and_more_even_after_pruning(size):
    game = Game(6)
    search = new_search("rave", size=size)
    run(search, play_moves(game, f"b {run(search, game, 4000).best.vertex}"), 4000)
    tree = search.tree
    own = 0
    shared = 0

    for node in tree.nodes[: tree.header.node_count]:
        edges = edges_of(tree, node)
        visits = tree.nodes["visits"][edges["child"]] * (edges["child"] > 0) * (edges["move"] != PASS)
        counts = tree.amaf["visits"][node["first_edge"] :][: len(edges)]
        assert (visits <= counts).all() and (counts <= node["visits"]).all()
        own = own + visits.sum()
        shared = shared + counts.sum()
    assert shared > 5 * own


@pytest.mark.parametrize("mix", [0, 0.3, 1])
@pytest.mark.parametrize("threads", [1, 3])
def test_alphago_mixes_the_network_with_rollouts_and_takes_its_priors_when_they_come(mix, threads):
    game = Game(7)
    search = new_search("alphago", threads, mix=mix, rollouts=20)
    no_pass = [Avoid(colour, frozenset({"pass"}), 99) for colour in Colour]
    run(search, game, 600, avoid=no_pass)
    run(search, game, 601, avoid=no_pass)  # on one thread, which leaves the root's mixture up to date
    tree = search.tree
    nodes, sources = (array[: tree.header.node_count] for array in (tree.nodes, tree.sources))
    network = sources[0]["network"]
    rollouts = sources[0]["rollouts"]

    assert rollouts["visits"] == 601 and 25 < network["visits"] == sources["is_seen"].sum() < 40
    assert (nodes["edge_count"] > 0).sum() > 2 * network["visits"]
    assert nodes[0]["mean"]["lead"] == pytest.approx(
        (1 - mix) * network["mean"]["lead"] + mix * rollouts["mean"]["lead"]
    )
    edges = edges_of(tree, nodes[0])
    policies = [search.evaluator.prediction(game.position(), symmetry)[0].policy for symmetry in range(8)]
    assert any(np.allclose(edges["prior"] * (1 - policy[PASS]), policy[edges["move"]]) for policy in policies)


@pytest.mark.parametrize("komi", [-70, 70])
def test_rave_plays_for_points_when_the_result_is_certain(komi):
    game = game_from_diagram(RACE, komi=komi)

    assert Engine(preset="rave", visits=2000, threads=1, seed=0, resign=False).choose_move(game).vertex == "D1"


@pytest.mark.parametrize("preset", ["zero", "rave"])
def test_an_ensemble_is_the_sum_of_independent_searches(preset):
    game = Game(5)
    alone = [run(new_search(preset, seed=seed), game, visits) for seed, visits in enumerate((101, 100, 100))]

    together = run(Ensemble([new_search(preset, seed=seed) for seed in range(3)]), game, 301)

    assert together == combine(alone) and together.visits == 301 and alone[1] != alone[2]
    votes = [move for each in alone for move in each.candidates if move.vertex == together.best.vertex]
    assert together.best.visits == sum(move.visits for move in votes) >= together.candidates[1].visits
    assert together.best.winrate == pytest.approx(sum(m.winrate * m.visits for m in votes) / together.best.visits)
    assert together.ownership[0] == pytest.approx(sum(each.ownership[0] * each.visits for each in alone) / 301)


def test_an_ensemble_forgets_a_slow_first_timing_as_its_members_do():
    members = [new_search("zero", seed=seed) for seed in range(2)]
    together = Ensemble(members)
    for member in members:
        member.evaluation_seconds = 7200
    before = together.evaluation_seconds

    run(together, Game(5), 40)

    assert together.evaluation_seconds < before == 14400


def test_an_ensemble_reports_for_all_and_stops_when_its_first_member_does():
    members = [new_search("uct", seed=seed) for seed in range(2)]
    reports = []

    def has_heard_from_both(root):
        return bool(reports) and reports[-1].visits > root.visits

    final = Ensemble(members).run(Game(9), Colour.BLACK, Limits(is_enough=has_heard_from_both), (), reports.append, 0)

    assert final.visits == sum(member.tree.nodes[0]["visits"] for member in members)


def test_an_engine_with_a_seed_repeats_its_ensemble():
    first, second = (Engine(preset="rave", ensemble=3, visits=300, threads=2, seed=4).analyze(Game(7)) for _ in "ab")

    assert first == second and any(move.visits % 3 for move in first.candidates)


def test_starting_zero_does_not_compile_the_rollouts():
    script = (
        "from goengine import Engine, Game; from goengine.playout import learned, state, vocabulary;"
        "from goengine.search.loop import run_loop;"
        "engine = Engine(visits=5); engine.choose_move(Game(5));"
        "print([len(kernel.units) for kernel in (run_loop, learned.roll_out, state.start, vocabulary._insert)])"
    )

    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stdout.strip() == b"[1, 0, 0, 0]"
