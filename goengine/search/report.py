"""Reading an Analysis off the tree, while the search runs or after it. The root must have had a visit."""

import math

import numpy as np

from goengine.board.points import Colour, to_vertex
from goengine.jit.kernel import Array, kernel
from goengine.search.analysis import Analysis, Candidate, RootStandings
from goengine.search.ownership import read_details
from goengine.search.ranking import best_first, confidence_margin
from goengine.search.settings import Settings
from goengine.search.tree import Tree, edges_of

MAX_LINE = 30
_RIVAL_SHARE = 0.3  # of the leader's visits


@kernel
def _follow_lines(tree: Tree, first_edges: Array, moves: Array, visits: Array) -> None:
    """Write a row for the line from each edge, by the most visited edge at each step. Its visits end in zeros."""
    for row in range(len(first_edges)):
        edge = tree.edges[first_edges[row]]
        for length in range(MAX_LINE):
            moves[row, length] = edge.move
            visits[row, length] = edge.visits
            node = tree.nodes[edge.child]
            most = 0
            for index in range(node.first_edge, node.first_edge + node.edge_count):
                if tree.edges[index].visits > most:
                    edge = tree.edges[index]
                    most = edge.visits
            if most == 0:
                break


def _values(mean: tuple[float, ...], sign: int) -> tuple[float, float, float]:
    """Return the win rate, the lead and the score's deviation."""
    result, score, score_squared, lead = mean
    return min(max((1 + sign * result) / 2, 0.0), 1.0), sign * lead, math.sqrt(max(score_squared - score**2, 0))


def read_standings(tree: Tree, kept: int) -> RootStandings:
    sign = Colour(tree.nodes[0]["to_move"]).sign
    edges = edges_of(tree, 0).copy()
    visits = edges["visits"]
    utility = sign * tree.nodes["utility"][edges["child"]]
    first = int(visits.argmax())
    most = int(visits[first])
    visits[first] = 0
    return RootStandings(
        visits=int(tree.nodes[0]["visits"]),
        kept=kept,
        choices=len(edges),
        leader=to_vertex(edges["move"][first]),
        leader_visits=most,
        leader_prior=float(edges["prior"][first]),
        runner_up_visits=int(visits.max()),
        winrate=_values(tree.nodes[edges["child"][first]]["mean"].item(), sign)[0],
        is_disputed=bool(((visits > _RIVAL_SHARE * most) & (utility > utility[first])).any()),
    )


def _candidates(tree: Tree, colour: Colour, settings: Settings, is_detailed: bool) -> list[Candidate]:
    edges = edges_of(tree, 0).copy()
    tried = np.flatnonzero(edges["visits"])
    moves, visits = np.zeros((2, len(tried), MAX_LINE), np.int64)
    _follow_lines(tree, tree.nodes[0]["first_edge"] + tried, moves, visits)

    # Whole columns are read at once, because reading the fields of one record is slow.
    children = edges["child"][tried]
    columns = [tree.nodes[name][children] for name in ("utility", "utility_squared", "mean")]
    columns += [children, edges["prior"][tried], moves, visits, np.count_nonzero(visits, 1)]
    candidates = []
    sign = colour.sign
    for mean, squared, means, child, prior, points, counts, length in zip(*(c.tolist() for c in columns), strict=True):
        line = tuple(map(to_vertex, points[:length]))
        margin = confidence_margin(counts[0], squared - mean**2, settings)
        winrate, lead, deviation = _values(means, sign)
        lcb = max(winrate - margin / 2, 0.0)
        candidates.append(
            Candidate(
                *(line[0], counts[0], winrate, lead, deviation, prior, lcb, line, tuple(counts[:length])),
                score_mean=sign * means[1],
                utility=sign * mean,
                utility_lcb=sign * mean - margin,
                details=read_details(tree, child, colour) if is_detailed else None,
            )
        )
    return candidates


def summarise(tree: Tree, settings: Settings, is_detailed: bool) -> Analysis:
    root = tree.nodes[0]
    colour = Colour(root["to_move"])
    candidates = _candidates(tree, colour, settings, is_detailed)
    values = _values(root["mean"].item(), colour.sign)
    score_mean = colour.sign * float(root["mean"]["score"])
    utility = colour.sign * float(root["utility"])
    means = read_details(tree, 0, colour)
    details = means if is_detailed else None
    if not candidates:
        edges = edges_of(tree, 0)
        vertex = to_vertex(edges["move"][edges["prior"].argmax()])
        prior = float(edges["prior"].max())
        untried = Candidate(vertex, 0, *values, prior, 0.0, (vertex,), (0,), score_mean, utility, utility - 2, details)
        candidates.append(untried)
    ranked = best_first(candidates, settings)
    return Analysis(colour, int(root["visits"]), *values, ranked, means.ownership, score_mean, utility, details)
