"""Reading an Analysis off the tree, while the search runs or after it."""

import math
from collections.abc import Sequence

import numpy as np

from goengine.board.points import Colour, reading_order, to_vertex
from goengine.jit.kernel import Array, Record, kernel
from goengine.search.analysis import Analysis, Candidate, Race
from goengine.search.details import read_details
from goengine.search.settings import Settings
from goengine.search.tree import Tree

MAX_LINE = 30
_RIVAL_SHARE = 0.3  # of the leader's visits


@kernel
def _follow(tree: Tree, first: int, moves: Array, visits: Array) -> int:
    """Write the line from an edge, by the most visited child at each step, and return its length."""
    index = first
    for length in range(len(moves)):
        node = tree.nodes[tree.edges[index].child]
        moves[length], visits[length] = tree.edges[index].move, node.visits
        most = 0
        for other in range(node.first_edge, node.first_edge + node.edge_count):
            if tree.edges[other].child and tree.nodes[tree.edges[other].child].visits > most:
                index, most = other, tree.nodes[tree.edges[other].child].visits
        if most == 0:
            return length + 1
    return len(moves)


@kernel
def _follow_all(tree: Tree, edges: Array, moves: Array, visits: Array, lengths: Array) -> None:
    for row in range(len(edges)):
        lengths[row] = _follow(tree, edges[row], moves[row], visits[row])


def _margin(visits: int, mean: float, mean_square: float, settings: Settings) -> float:
    """Return how far below its mean a move's utility might be. A few visits are assumed to vary widely."""
    widest = 1 + settings.static_score + settings.dynamic_score
    variance = max(mean_square - mean**2, 0) + widest**2 / (visits**3 + 1)
    return settings.lcb_deviations * math.sqrt(variance / visits)


def _values(mean: tuple[float, ...], sign: int) -> tuple[float, float, float]:
    """Return the win rate, the lead and the score's deviation."""
    result, score, score_squared, lead = mean
    return min(max((1 + sign * result) / 2, 0.0), 1.0), sign * lead, math.sqrt(max(score_squared - score**2, 0))


def read_race(tree: Tree, kept: int) -> Race:
    """The root must have had a visit."""
    root = tree.nodes[0]
    sign, edges = Colour(root["to_move"]).sign, tree.edges[root["first_edge"] :][: root["edge_count"]]
    indices = edges["child"].copy()
    visits, utility = tree.nodes["visits"][indices] * (indices > 0), sign * tree.nodes["utility"][indices]
    first = int(visits.argmax())
    most, visits[first] = int(visits[first]), 0
    return Race(
        visits=int(root["visits"]),
        kept=kept,
        choices=len(edges),
        leader=to_vertex(edges["move"][first]),
        leader_visits=most,
        leader_prior=float(edges["prior"][first]),
        runner_up_visits=int(visits.max()),
        winrate=_values(tree.nodes[indices[first]]["mean"].item(), sign)[0],
        is_disputed=bool(((visits > _RIVAL_SHARE * most) & (utility > utility[first])).any()),
    )


def summarise(tree: Tree, workers: Sequence[Record], settings: Settings) -> Analysis:
    """The root must have had a visit."""
    root, board = tree.nodes[0], tree.header["root"]["board"]
    colour, first = Colour(root["to_move"]), int(root["first_edge"])
    is_detailed = tree.header["is_detailed"]
    edges = tree.edges[first : first + root["edge_count"]].copy()
    tried = np.flatnonzero((edges["child"] > 0) & (tree.nodes["visits"][edges["child"]] > 0))
    (moves, visits), lengths = np.zeros((2, len(tried), MAX_LINE), np.int64), np.zeros(len(tried), np.int64)
    _follow_all(tree, first + tried, moves, visits, lengths)

    # Whole columns are read at once, because reading the fields of one record is slow.
    children = edges["child"][tried]
    columns = [tree.nodes[name][children].tolist() for name in ("visits", "utility", "utility_squared", "mean")]
    columns += [each.tolist() for each in (edges["prior"][tried], moves, visits, lengths)]
    candidates, sign = [], colour.sign
    for count, mean, squared, means, prior, points, counts, length in zip(*columns, strict=True):
        line, margin = tuple(map(to_vertex, points[:length])), _margin(count, mean, squared, settings)
        winrate, lead, deviation = _values(means, sign)
        lcb = max(winrate - margin / 2, 0.0)
        candidates.append(
            Candidate(
                *(line[0], count, winrate, lead, deviation, prior, lcb, line, tuple(counts[:length])),
                score_mean=sign * means[1],
                utility=sign * mean,
                utility_lcb=sign * mean - margin,
                details=read_details(tree.header, np.array(points[:1]), colour) if is_detailed else None,
            )
        )

    values = _values(root["mean"].item(), sign)
    score_mean = sign * float(root["mean"]["score"])
    utility = sign * float(root["utility"])
    details = read_details(tree.header, np.flatnonzero(tree.header["move_leaves"]), colour) if is_detailed else None
    if candidates:
        # The most visited move, unless one with a fair share of its visits is more surely good.
        candidates.sort(key=lambda move: (-move.visits, -move.utility))
        contenders = [move for move in candidates if move.visits >= max(settings.lcb_share * candidates[0].visits, 2)]
        best = max(contenders, key=lambda move: move.utility_lcb, default=candidates[0])
        candidates.sort(key=lambda move: move is not best)
    else:
        likeliest = edges[edges["prior"].argmax()]
        vertex, prior = to_vertex(likeliest["move"]), float(likeliest["prior"])
        untried = Candidate(vertex, 0, *values, prior, 0.0, (vertex,), (0,), score_mean, utility, utility - 2, details)
        candidates.append(untried)

    points, leaves = reading_order(board["width"], board["height"]), sum(each["ownership_count"] for each in workers)
    ownership = np.sum([worker["ownership_sum"][points] for worker in workers], axis=0) * sign / max(leaves, 1)
    owners = tuple(ownership.clip(-1, 1).tolist())
    return Analysis(colour, int(root["visits"]), *values, tuple(candidates), owners, score_mean, utility, details)
