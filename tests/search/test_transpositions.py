import numpy as np
import pytest

from goengine.board.game import Game
from goengine.board.points import to_vertex
from goengine.network.catalogue import BUILTIN
from goengine.network.loading import load_network
from goengine.search import factory
from goengine.search.pruning import nodes_under
from goengine.search.settings import Settings
from goengine.search.transpositions import position_key
from tests.search.support import check_tree, edges_of, run
from tests.support import game_from_diagram, play_moves

NETWORK = load_network(BUILTIN)


def graph_search(threads=1, size=16 << 20):
    return factory.new_search(NETWORK, None, Settings(transpositions=1), threads, size, 0)


def key_after(game, moves):
    game = play_moves(game.copy(), moves)
    return position_key(game.position(), game.point(game.moves[-1].vertex))


def shared_nodes(tree):
    children = np.concatenate([edges_of(tree, tree.nodes[index])["child"] for index in nodes_under(tree, 0)])
    return (np.bincount(children)[1:] > 1).sum()


def test_the_same_moves_in_another_order_have_one_key_and_a_later_turn_another():
    key = key_after(Game(9), "b C3, w G7, b C7")

    assert 0 != key == key_after(Game(9), "b C7, w G7, b C3")
    assert key != key_after(Game(9), "b C3, w pass, b pass, w G7, b C7")


@pytest.mark.parametrize(
    ("diagram", "move"),
    [
        (". . . . .\n. . . . .\n. X O . .\nX O . O .\n. X O . .", "b C2"),  # taking a ko
        (". . . . .\n. . . . .\nO O O X .\nO O O X .\n. X . O X", "b A1"),  # sending two
        (". . . . .\n" * 5, "b pass"),
    ],
)
def test_a_position_that_may_begin_a_cycle_is_not_shared(diagram, move):
    assert key_after(game_from_diagram(diagram), move) == 0


@pytest.mark.parametrize(("threads", "size"), [(1, 16 << 20), (3, 16 << 20), (1, 0)])
@pytest.mark.parametrize("rules", ["chinese-kgs", "japanese"])
def test_every_path_through_the_graph_is_legal_in_a_fight_with_kos(threads, size, rules):
    game = game_from_diagram(
        ". . . . . .\n. . . . . .\n. . . . . .\n. X O . . .\nX O . O . .\n. X O . . .", rules=rules
    )
    search = graph_search(threads, size)

    analysis = run(search, game, 700)

    assert analysis.visits == 700 == 1 + sum(move.visits for move in analysis.candidates)
    assert shared_nodes(search.tree) > 0 or size == 0
    check_tree(search.tree, game, exact=0)


def test_a_shared_node_can_become_the_root():
    game = Game(7, rules="chinese-kgs")
    search = graph_search()
    best = run(search, game, 1000).best

    after = run(search, play_moves(game, f"b {best.pv[0]}, w {best.pv[1]}"), 1)
    kept = shared_nodes(search.tree)
    run(search, game, after.visits + 500)

    assert after.visits > best.pv_visits[1]
    assert 0 < kept < shared_nodes(search.tree)
    check_tree(search.tree, game, exact=0)


def test_a_kept_root_loses_a_move_that_only_the_games_own_past_forbids():
    game = play_moves(Game(5, rules="chinese-kgs"), "b C2, w A2, b D1, w B2, b B1, w E5, b A1")
    search = graph_search()
    run(search, game, 1, noise=lambda priors: priors)
    edges = edges_of(search.tree, search.tree.nodes[0])
    edges["prior"] = edges["move"] == game.point("C1")
    edges[:] = edges[np.argsort(-edges["prior"])]
    run(search, game, 2)
    child = search.tree.nodes[edges[0]["child"]]
    edges_of(search.tree, child)[-1]["move"] = game.point("B1")  # as if another past had allowed it

    assert run(search, play_moves(game, "w C1"), 1).visits == 2
    assert "B1" not in {to_vertex(move) for move in edges_of(search.tree, search.tree.nodes[0])["move"]}
