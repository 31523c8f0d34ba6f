import numpy as np
import pytest

from goengine.board.points import to_vertex
from goengine.network.design import Design, new_network
from goengine.playout.policies import BUILTIN_POLICIES, load_policies
from goengine.search import factory
from goengine.search.presets import PRESETS
from goengine.search.search import Limits
from tests.support import play_moves

NETWORK = new_network(Design(1, 16))
POLICIES = load_policies(BUILTIN_POLICIES)
every_preset = pytest.mark.parametrize("preset", PRESETS)


def new_search(name, threads=1, size=16 << 20, seed=0, **settings):
    preset = PRESETS[name]
    weights = NETWORK if preset.uses_network else None, POLICIES if preset.uses_rollouts else None
    return factory.new_search(*weights, preset.settings.changed(settings), threads, size, seed)


def run(search, game, visits, **keywords):
    return search.run(game, game.to_move, Limits(visits), **keywords)


def edges_of(tree, node):
    return tree.edges[node["first_edge"] :][: node["edge_count"]]


def check_tree(tree, game, exact):
    """Walk every path, and return how many nodes there are.

    Every edge is a legal move, a node stands for one position, nothing is left in flight, and the visits add up.
    """
    stack = [(0, game)]
    boards = {}
    while stack:
        index, game = stack.pop()
        assert boards.setdefault(index, str(game)) == str(game)
        node = tree.nodes[index]
        edges = edges_of(tree, node)
        assert (node["virtual_loss"], node["claimed"], node["to_move"]) == (0, 0, game.to_move)
        assert len(set(edges["move"])) == len(edges)
        assert (np.diff(edges["prior"]) <= 0).all() or len(tree.sources) or (len(tree.amaf) and not index)
        tried = edges[edges["child"] > 0]
        assert (tree.nodes["visits"][tried["child"]] == tried["visits"]).all() or tree.header.settings["transpositions"]
        own_visits = node["visits"] - tried["visits"].sum()
        assert own_visits >= 1
        if exact and len(edges):  # the visits that a node had as a leaf
            assert own_visits == (exact if index else 1)
        for edge in tried:
            stack.append((edge["child"], play_moves(game.copy(), f"{game.to_move.letter} {to_vertex(edge['move'])}")))
    return len(boards)
