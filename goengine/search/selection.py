"""The selection rules. Each returns the edge of a node with the highest score, or NO_EDGE if all must wait."""

import math

import numpy as np

from goengine.board.points import BLACK, PASS
from goengine.jit.kernel import Record, inline
from goengine.jit.random import mix
from goengine.search.tree import Tree

NO_EDGE = -1

_PUCT_BASE = 500  # visits at which exploration begins to grow
_USUAL_DEVIATION = 0.4  # of utility
_DEVIATION_PRIOR = 2  # how many visits that guess is worth
_AMAF_PRIOR = 10  # how many outcomes the parent's utility is worth, as a first guess at a move's


@inline
def sign_of(node: Record) -> int:
    """Return what turns a value from Black's view to that of the node's player."""
    return 1 if node.to_move == BLACK else -1


@inline
def choose_ucb1(tree: Tree, node: Record, depth: int) -> int:
    """Try every move once; then take the highest win rate plus c * sqrt(ln(N) / n)."""
    last = node.first_edge + node.edge_count - 1
    sign = sign_of(node)
    exploration = tree.header.settings.ucb * math.sqrt(math.log(node.visits + 1))
    best = NO_EDGE
    best_score = -math.inf
    all_tried = tree.edges[last].child != 0
    for index in range(node.first_edge, last + 1):
        edge = tree.edges[np.uint32(index)]
        if edge.child == 0:
            return index
        if all_tried and edge.visits:
            child = tree.nodes[np.uint32(edge.child)]
            visits = edge.visits + child.virtual_loss
            score = (1 + sign * child.utility) / 2 * edge.visits / visits + exploration / math.sqrt(visits)
            if score > best_score:
                best = index
                best_score = score
    return best


@inline
def _exploration(settings: Record, node: Record) -> float:
    """Return c * sqrt(N). c follows the spread of the utilities, so it suits a game that only points can change."""
    total = max(node.visits + node.virtual_loss - 2, 0)  # through the children, not counting this visit
    deviation = _USUAL_DEVIATION
    if node.visits > 1:
        variance = max(node.utility_squared - node.utility**2, 0.0)
        spread = _USUAL_DEVIATION**2 * _DEVIATION_PRIOR + variance * node.visits + node.utility**2
        deviation = math.sqrt(spread / (_DEVIATION_PRIOR + node.visits - 1))
    plain = (settings.puct + settings.puct_growth * math.log(1 + total / _PUCT_BASE)) * math.sqrt(total + 0.01)
    return plain * (1 + settings.puct_variance * (deviation / _USUAL_DEVIATION - 1))


@inline
def _with_virtual_loss(edge: Record, child: Record, sign: int) -> tuple[float, int]:
    """Return a move's utility for its player and its visits, with each visit in flight as a loss."""
    losses = child.virtual_loss
    ended = edge.visits if edge.visits or losses else 1  # A transposition's edge may not have had one yet.
    return (sign * child.utility * ended - losses) / (ended + losses), ended + losses


@inline
def choose_rave(tree: Tree, node: Record, depth: int) -> int:
    """As PUCT, but any move may be next. Where there are AMAF values, a move's own take over as its visits grow."""
    settings = tree.header.settings
    sign = sign_of(node)
    exploration = _exploration(settings, node)
    first_play = sign * node.utility - settings.first_play
    best = NO_EDGE
    best_score = -math.inf
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        edge = tree.edges[np.uint32(index)]
        utility = first_play
        visits = 0
        if edge.child:
            if edge.visits == 0:
                continue
            utility, visits = _with_virtual_loss(edge, tree.nodes[np.uint32(edge.child)], sign)
        if len(tree.amaf) and (edge.move != PASS or visits == 0):
            amaf = tree.amaf[np.uint32(index)]
            count = amaf.visits + _AMAF_PRIOR
            total = sign * amaf.total + _AMAF_PRIOR * first_play
            utility += (total - count * utility) / (count + visits + count * visits / settings.rave_visits)
        score = utility + exploration * edge.prior / (1 + visits)
        if score > best_score:
            best = index
            best_score = score
    return best


@inline
def _noise(key: int) -> float:
    """Return the positive part of a normal variate, made from a hash by Box and Muller's method."""
    radius = math.sqrt(-2 * math.log(((key >> 32 & 0xFFFF) + 1) / 0x10000))
    return max(radius * math.cos((key >> 48 & 0xFFFF) * (2 * math.pi / 0x10000)), 0.0)


@inline
def choose_puct(tree: Tree, node: Record, depth: int) -> int:
    """Take the highest utility plus c * prior * sqrt(N) / (1 + n).

    With `wide_root_noise` the root's priors are flatter and its moves get a random bonus, so that more are looked at.
    """
    settings = tree.header.settings
    sign = sign_of(node)
    exploration = _exploration(settings, node)
    noise = 0.0 if depth else settings.wide_root_noise
    best = NO_EDGE
    best_score = -math.inf
    tried_prior = 0.0
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        edge = tree.edges[index]
        prior = np.float64(edge.prior)
        bonus = 0.0
        if noise:
            key = mix(tree.header.root.board.hash, tree.header.started)
            prior **= 1 / (1 + 4 * noise)
            bonus = noise * _noise(mix(mix(key, index), key))
        if edge.child == 0:
            # Edges are sorted by prior, so only the first untried one can score highest.
            fpu_reduction = (settings.first_play if depth else settings.root_first_play) * math.sqrt(tried_prior)
            return index if sign * node.utility - fpu_reduction + bonus + exploration * prior > best_score else best
        tried_prior += edge.prior
        utility, visits = _with_virtual_loss(edge, tree.nodes[edge.child], sign)
        score = utility + bonus + exploration * prior / (1 + visits)
        if score > best_score:
            best = index
            best_score = score
    return best
