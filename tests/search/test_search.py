import math
import time

import numpy as np
import pytest

from goengine.board.game import Game
from goengine.board.points import BLACK, Colour, to_vertex
from goengine.errors import GoError
from goengine.search import factory, presets
from goengine.search.analysis import Avoid
from goengine.search.cache import KEPT_MOVES, leaf_key, look_up
from goengine.search.evaluators import network as evaluators
from goengine.search.presets import PRESETS
from goengine.search.search import Limits
from tests.search.support import NETWORK, check_tree, edges_of, every_preset, new_search, run
from tests.support import game_from_diagram, play_moves


@every_preset
@pytest.mark.parametrize(("threads", "batch"), [(1, 1), (4, 1), (1, 8), (2, 5)])
def test_the_tree_stays_whole(preset, threads, batch):
    game = play_moves(Game(4, rules="chinese-kgs"), "b B2, w C3")
    search = new_search(preset, threads, batch=batch)

    analysis = run(search, game, 1500)

    assert analysis.visits == 1500 == 1 + sum(move.visits for move in analysis.candidates)
    assert check_tree(search.tree, game, exact=1 + (preset != "zero") * search.settings.expand_after) > 200
    assert search._leaves["depth"][:, -1].any()


@every_preset
def test_one_thread_and_a_seed_repeat_exactly(preset):
    game = Game(7)
    search = new_search(preset)
    first = run(search, game, 300)
    search.clear()

    assert first == run(search, game, 300) == run(new_search(preset), game, 300)
    assert first != run(new_search(preset, seed=1), game, 300)


@every_preset
@pytest.mark.parametrize("threads", [1, 3])
def test_search_goes_on_when_the_tree_is_full(preset, threads):
    game = Game(6, rules="chinese-kgs")
    search = new_search(preset, threads, size=0)
    visits = 3 * len(search.tree.nodes)

    analysis = run(search, game, visits)

    assert analysis.visits == visits == 1 + sum(move.visits for move in analysis.candidates)
    assert len(analysis.best.pv) > 1
    check_tree(search.tree, game, exact=0)


@every_preset
def test_the_subtree_of_the_moves_played_is_kept(preset):
    game = Game(5, rules="chinese-kgs")
    search = new_search(preset)
    best = run(search, game, 3000).best

    after = run(search, play_moves(game, f"b {best.pv[0]}, w {best.pv[1]}"), 1)

    assert after.visits == best.pv_visits[1] + 1 > 3
    assert check_tree(search.tree, game, exact=0) > 1


@every_preset
def test_a_kept_subtree_keeps_its_ownership(preset):
    game = Game(5, rules="chinese-kgs")
    search = new_search(preset)
    best = search.run(game, game.to_move, Limits(2000, details=True)).best

    after = run(search, play_moves(game, f"b {best.vertex}"), 1)

    assert after.ownership == pytest.approx([-owner for owner in best.details.ownership], abs=0.02)


@pytest.mark.parametrize("preset", ["zero", "rave"])
def test_a_kept_root_gets_the_moves_that_it_was_cut_to(preset):
    game = Game(13)
    search = new_search(preset)
    best = next(move for move in run(search, game, 400).candidates if move.vertex != "pass")

    after = run(search, play_moves(game, f"b {best.vertex}"), 1)
    edges = edges_of(search.tree, search.tree.nodes[0])

    assert after.visits == best.visits + 1
    assert {to_vertex(move) for move in edges["move"]} == {*game.vertices(), "pass"} - {best.vertex}
    assert edges["prior"].min() > 0 and edges["prior"].sum() < 1.02
    assert run(search, game, 600).visits == 600
    check_tree(search.tree, game, exact=0)


@pytest.mark.parametrize(
    "change",
    [
        lambda game: setattr(game, "komi", 20),
        lambda game: setattr(game, "rules", "japanese"),
        lambda game: game.undo(),
        lambda game: game.play("b", "B2"),
        lambda game: game.set_up(white=["B2"]),
    ],
)
def test_nothing_is_kept_when_the_game_does_not_simply_go_on(change):
    game = play_moves(Game(5), "b C3")
    search = new_search("uct")
    run(search, game, 500)

    change(game)

    assert run(search, game, 1).visits == 1


def slow_ucb1(tree, node, settings):
    edges = edges_of(tree, node)
    sign = 1 if node["to_move"] == BLACK else -1
    return [
        (1 + sign * child["utility"]) / 2 + settings.ucb * math.sqrt(math.log(node["visits"] + 1) / child["visits"])
        if edge["child"]
        else math.inf
        for edge, child in zip(edges, tree.nodes[edges["child"]], strict=True)
    ]


def slow_puct(tree, node, settings):
    edges = edges_of(tree, node)
    sign = 1 if node["to_move"] == BLACK else -1
    total = node["visits"] - 1
    c = settings.puct + settings.puct_growth * math.log(1 + total / 500)
    variance = node["utility_squared"] - node["utility"] ** 2
    deviation = (
        math.sqrt((2 * 0.4**2 + variance * node["visits"] + node["utility"] ** 2) / (2 + total)) if total else 0.4
    )
    exploration = c * math.sqrt(total + 0.01) * (1 + settings.puct_variance * (deviation / 0.4 - 1))
    untried = sign * node["utility"] - settings.root_first_play * math.sqrt(edges["prior"][edges["child"] > 0].sum())
    return [
        (sign * child["utility"] if edge["child"] else untried) + exploration * edge["prior"] / (1 + edge["visits"])
        for edge, child in zip(edges, tree.nodes[edges["child"]], strict=True)
    ]


@pytest.mark.parametrize(("preset", "scores"), [("uct", slow_ucb1), ("zero", slow_puct)])
def test_each_visit_takes_the_move_that_the_formula_prefers(preset, scores):
    game = play_moves(Game(4), "b B2")
    search = new_search(preset)
    tree = search.tree
    run(search, game, 1)
    for visits in range(2, 120):
        edge = edges_of(tree, tree.nodes[0])[np.argmax(scores(tree, tree.nodes[0], search.settings))]
        before = tree.nodes[edge["child"]]["visits"] if edge["child"] else 0

        run(search, game, visits)

        assert edge["child"]
        assert tree.nodes[edge["child"]]["visits"] == before + 1


def test_recomputed_backup_is_the_plain_mean_when_its_refinements_are_off():
    search = new_search("zero", value_weighting=0, bias_correction=0)
    run(search, Game(9), 200)
    nodes = search.tree.nodes[: search.tree.header.node_count]
    evaluations = np.where(nodes["edge_count"], 1, nodes["visits"])  # A finished game is evaluated on every visit.

    for name in ("result", "score", "lead"):
        assert nodes[0]["mean"][name] == pytest.approx(np.average(nodes["own"][name], weights=evaluations))


def test_the_bias_table_holds_what_the_nodes_put_in():
    search = new_search("zero", threads=3)
    run(search, Game(5), 1000)
    nodes = search.tree.nodes[: search.tree.header.node_count]
    bias = search.tree.bias

    for name in ("error", "weight"):
        assert bias[name].any()
        np.testing.assert_allclose(
            bias[name], np.bincount(nodes["bias_slot"], nodes[f"bias_{name}"], len(bias)), atol=1e-6
        )


def test_the_cache_returns_what_was_evaluated_and_tells_komi_apart():
    search = new_search("zero")
    run(search, Game(13), 2)
    leaf = search._leaves.view(np.recarray)[0, 0]
    cache = search.evaluator._cache
    expected = leaf.evaluation.copy()
    leaf.evaluation = 0

    assert look_up(cache, leaf_key(leaf), leaf)
    assert leaf.evaluation["values"] == expected["values"]
    assert leaf.evaluation.move_count == KEPT_MOVES + 1
    assert (leaf.evaluation.moves[:KEPT_MOVES] == expected["moves"][:KEPT_MOVES]).all()
    np.testing.assert_allclose(leaf.evaluation.ownership, expected["ownership"], atol=0.01)
    leaf.position.komi += 0.5
    assert not look_up(cache, leaf_key(leaf), leaf)


@every_preset
def test_avoided_moves_are_left_out_to_the_given_depth(preset):
    game = Game(5)
    search = new_search(preset)
    others = frozenset({*game.vertices(), "pass"} - {"A1", "B1"})

    limited = run(search, game, 400, avoid=[Avoid(Colour.BLACK, others), Avoid(Colour.WHITE, others, 2)])

    assert {move.pv[:2] for move in limited.candidates if move.visits > 2} <= {("A1", "B1"), ("B1", "A1")}
    assert {move.vertex for move in limited.candidates} <= {"A1", "B1"}
    assert len(run(search, game, 400).candidates) > 2
    assert run(search, game, 5, avoid=[Avoid(Colour.BLACK, others | {"A1", "B1"})]).best.vertex == "pass"


@every_preset
def test_a_move_that_repeats_a_position_is_never_tried(preset):
    game = play_moves(Game(5), "b C2, w A2, b D1, w B2, b B1, w E5, b A1, w C1")
    search = new_search(preset)
    run(search, game, 1)

    moves = {to_vertex(move) for move in edges_of(search.tree, search.tree.nodes[0])["move"]}

    assert moves & {"B1", "C3"} == {"C3"}


@every_preset
@pytest.mark.parametrize(("komi", "winrate"), [(2.5, 1), (3, 0.5), (3.5, 0)])
def test_two_passes_are_counted_exactly_where_every_stone_counts(preset, komi, winrate):
    game = play_moves(game_from_diagram(". . X O .\n" * 3, komi=komi, rules="cgos"), "w pass")

    best = run(new_search(preset), game, 20, avoid=[Avoid(Colour.BLACK, frozenset(game.vertices()))]).best

    assert (best.pv, best.winrate, best.score_lead) == (("pass",), winrate, 3 - komi)


def test_a_search_reports_as_it_goes_and_stops_when_told():
    reports = []

    final = new_search("uct", 2).run(
        Game(9), Colour.BLACK, Limits(should_stop=lambda: len(reports) == 3), (), reports.append, 0
    )

    assert len(reports) == 3
    assert reports[0].visits <= reports[2].visits <= final.visits


@pytest.mark.parametrize("change", [{"cpuct": 1}, {"puct": "much"}, {"puct": -1}, {"ucb": "nan"}])
def test_bad_settings_are_refused(change):
    with pytest.raises(GoError, match=next(iter(change))):
        PRESETS["zero"].settings.changed(change)


def test_noise_starts_a_new_tree_with_other_priors():
    game = Game(5, rules="chinese-kgs")
    search = new_search("zero")
    run(search, game, 200)

    analysis = run(search, game, 20, noise=lambda priors: np.arange(len(priors)) == len(priors) - 1)

    assert (analysis.visits, analysis.best.prior) == (20, 1)
    assert analysis.best.visits > 15
    assert check_tree(search.tree, game, exact=1) > 1


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_share_the_evaluations_of_a_young_tree_and_all_end(monkeypatch, threads):
    monkeypatch.setattr(evaluators, "LEAST_SHARED_WEIGHTS", 0)
    game = Game(5)
    search = factory.new_search(NETWORK, None, PRESETS["zero"].settings, threads, 8 << 20, 0)

    young = run(search, game, 15)
    older = run(search, game, 400)

    assert (young.visits, older.visits) == (15, 400)
    assert search.tree.nodes[0]["virtual_loss"] == 0
    assert any(job["done"] for job in search.evaluator._runners[0].team.jobs)


def test_a_slow_first_timing_does_not_cut_later_searches_short():
    search = new_search("zero")
    search.evaluation_seconds = 7200

    analysis = search.run(Game(5), Colour.BLACK, Limits(20, until=time.monotonic() + 3600))

    assert analysis.visits == 20


def test_a_visit_that_may_need_no_evaluation_is_not_taken_for_one():
    game = Game(5)
    search = new_search("zero")
    run(search, game, 20)
    search.evaluation_seconds = 7200

    run(search, game, 30)

    assert search.evaluation_seconds == 7200


def test_a_setting_that_the_preset_ignores_is_a_warning(caplog):
    presets._warn_once.cache_clear()
    for name, changes in (("zero", {"rave_visits": 5, "puct": 2, "mix": 0.5}), ("uct", {"puct": 2, "variety": 0.1})):
        PRESETS[name].changed(PRESETS[name].settings, changes)

    assert caplog.messages == [
        "Warning: preset zero ignores the setting rave_visits.",
        "Warning: preset uct ignores the setting puct.",
    ]
