"""The way down: from the root, follow the most urgent edge until a leaf."""

import math

import numpy as np

from goengine.board.area import count_area
from goengine.board.board import opponent
from goengine.board.points import BLACK, PASS, POINTS
from goengine.board.position import LEGAL, OCCUPIED, advance, fill_verdicts
from goengine.jit.atomics import acquire, atomic_add, compare_and_set, release
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import clear, copy
from goengine.jit.random import mix
from goengine.search.tree import MAX_DEPTH, MAX_MOVES, Tree

UCB1, RAVE, PUCT = range(3)
_NONE = -1

_PUCT_BASE = 500  # visits at which exploration begins to grow
_USUAL_DEVIATION = 0.4  # of utility, and how many visits that guess is worth
_DEVIATION_PRIOR = 2
_SHARED_PRIOR = 10  # how many shared outcomes the parent's utility is worth, as a first guess at a move's


@inline
def _choose_ucb1(tree: Tree, node: Record) -> int:
    """Try every move once; then take the highest win rate plus c * sqrt(ln(N) / n)."""
    last = node.first_edge + node.edge_count - 1
    sign, reach = 1 if node.to_move == BLACK else -1, tree.header.settings.ucb * math.sqrt(math.log(node.visits + 1))
    best, best_urgency = _NONE, -math.inf
    all_tried = tree.edges[last].child != 0
    for index in range(node.first_edge, last + 1):
        if tree.edges[index].child == 0:
            return index
        child = tree.nodes[tree.edges[index].child]
        if all_tried and child.visits:
            visits = child.visits + child.in_flight  # A visit in flight counts as a loss.
            urgency = (1 + sign * child.utility) / 2 * child.visits / visits + reach / math.sqrt(visits)
            if urgency > best_urgency:
                best, best_urgency = index, urgency
    return best


@inline
def _reach(settings: Record, node: Record) -> float:
    """Return c * sqrt(N). c follows the spread of the utilities, so it suits a game that only points can change."""
    total = max(node.visits + node.in_flight - 2, 0)  # through the children, not counting this visit
    variance = max(node.utility_squared - node.utility**2, 0.0)
    deviation = _USUAL_DEVIATION
    if node.visits > 1:
        spread = _USUAL_DEVIATION**2 * _DEVIATION_PRIOR + variance * node.visits + node.utility**2
        deviation = math.sqrt(spread / (_DEVIATION_PRIOR + node.visits - 1))
    reach = (settings.puct + settings.puct_growth * math.log(1 + total / _PUCT_BASE)) * math.sqrt(total + 0.01)
    return reach * (1 + settings.puct_variance * (deviation / _USUAL_DEVIATION - 1))


@kernel
def _choose_rave(tree: Tree, node: Record) -> int:
    """As PUCT, but any move may be next. Where outcomes are shared, a move's own take over from them as they grow."""
    settings, sign = tree.header.settings, 1 if node.to_move == BLACK else -1
    reach, parent = _reach(settings, node), sign * node.utility
    best, best_urgency = _NONE, -math.inf
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        edge, visits, utility = tree.edges[np.uint32(index)], 0, parent - settings.first_play
        if edge.child:
            child = tree.nodes[np.uint32(edge.child)]
            if child.visits == 0:
                continue
            visits = child.visits + child.in_flight
            utility = (sign * child.utility * child.visits - child.in_flight) / visits
        if len(tree.shared) and (edge.move != PASS or visits == 0):
            shared = tree.shared[np.uint32(index)]
            count = shared.visits + _SHARED_PRIOR
            guess = sign * shared.total + _SHARED_PRIOR * (parent - settings.first_play)
            utility += (guess - count * utility) / (count + visits + count * visits / settings.rave_visits)
        urgency = utility + reach * edge.prior / (1 + visits)
        if urgency > best_urgency:
            best, best_urgency = index, urgency
    return best


@inline
def _utility_in_flight(child: Record, sign: int) -> float:
    """Return a child's utility for its parent's player, with each visit in flight as a virtual loss."""
    return (sign * child.utility * child.visits - child.in_flight) / (child.visits + child.in_flight)


@inline
def _choose_puct(tree: Tree, node: Record, is_root: bool) -> int:
    """Take the highest utility plus c * prior * sqrt(N) / (1 + n)."""
    settings, sign = tree.header.settings, 1 if node.to_move == BLACK else -1
    reach, best, best_urgency, tried_prior = _reach(settings, node), _NONE, -math.inf, 0.0
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        edge = tree.edges[index]
        if edge.child == 0:
            # Edges are sorted by prior, so only the first untried one can be the most urgent.
            caution = (settings.root_first_play if is_root else settings.first_play) * math.sqrt(tried_prior)
            return index if sign * node.utility - caution + reach * edge.prior > best_urgency else best
        tried_prior += edge.prior
        child = tree.nodes[edge.child]
        if child.visits:
            visits = child.visits + child.in_flight
            urgency = _utility_in_flight(child, sign) + reach * edge.prior / (1 + visits)
            if urgency > best_urgency:
                best, best_urgency = index, urgency
    return best


@inline
def _noise(key: int) -> float:
    """Return the positive part of a normal variate, made from a hash by Box and Muller's method."""
    radius = math.sqrt(-2 * math.log(((key >> 32 & 0xFFFF) + 1) / 0x10000))
    return max(radius * math.cos((key >> 48 & 0xFFFF) * (2 * math.pi / 0x10000)), 0.0)


@kernel
def _choose_widely(tree: Tree) -> int:
    """Choose at the root as PUCT does, but with flatter priors and a random bonus, so that more moves are looked at."""
    settings, node = tree.header.settings, tree.nodes[0]
    sign = 1 if node.to_move == BLACK else -1
    reach = _reach(settings, node)
    flatness = 1 / (1 + 4 * settings.wide_root_noise)
    key = mix(tree.header.root.board.hash, tree.header.started)
    best, best_urgency, tried_prior = _NONE, -math.inf, 0.0
    for index in range(node.first_edge, node.first_edge + node.edge_count):
        edge = tree.edges[index]
        bonus = settings.wide_root_noise * _noise(mix(mix(key, index), key))
        exploration = reach * edge.prior**flatness
        if edge.child == 0:
            guess = sign * node.utility - settings.root_first_play * math.sqrt(tried_prior)
            return index if guess + bonus + exploration > best_urgency else best
        tried_prior += edge.prior
        child = tree.nodes[edge.child]
        if child.visits:
            visits = child.visits + child.in_flight
            urgency = _utility_in_flight(child, sign) + bonus + exploration / (1 + visits)
            if urgency > best_urgency:
                best, best_urgency = index, urgency
    return best


@kernel
def _descend(tree: Tree, worker: Record, rule: int) -> bool:
    """Walk to a leaf and claim it. Return False if another thread got in the way."""
    position, index = worker.position, 0
    copy(position, tree.header.root)
    for depth in range(MAX_DEPTH + 1):
        node = tree.nodes[index]
        worker.path[depth], worker.depth = index, depth
        atomic_add(node, "in_flight", 1)
        if acquire(node, "edge_count") == 0 or depth == MAX_DEPTH:
            break
        if rule == PUCT and depth == 0 and tree.header.settings.wide_root_noise:
            chosen = _choose_widely(tree)
        elif rule == PUCT:
            chosen = _choose_puct(tree, node, depth == 0)
        else:
            chosen = _choose_rave(tree, node) if rule == RAVE else _choose_ucb1(tree, node)
        if chosen == _NONE:
            return False
        edge = tree.edges[chosen]
        if edge.child == 0:
            index = atomic_add(tree.header, "node_count", 1)
            child = tree.nodes[index]
            clear(child)
            child.parent, child.to_move = worker.path[depth], opponent(node.to_move)
            if not compare_and_set(edge, "child", 0, index):
                child.parent = _NONE
                return False
        index, worker.moves[depth] = acquire(edge, "child"), edge.move
        advance(position, edge.move, position.to_move)
    leaf = tree.nodes[index]
    if not compare_and_set(leaf, "claimed", 0, 1):
        return False
    if acquire(leaf, "edge_count") and worker.depth < MAX_DEPTH:  # It was expanded between the look and the claim.
        release(leaf, "claimed", 0)
        return False
    return True


@inline
def _is_full(tree: Tree) -> bool:
    """Return whether the visits in progress could, between them, outgrow the tree."""
    nodes, edges, leaves = tree.header.node_count, tree.header.edge_count, tree.header.leaves
    return nodes + leaves >= len(tree.nodes) or edges + leaves * MAX_MOVES >= len(tree.edges)


@kernel
def select(tree: Tree, worker: Record, rule: int) -> bool:
    """Begin a visit, leaving the worker at a leaf that is its alone. Return False when the search must stop."""
    header = tree.header
    while not acquire(header, "stop"):
        if _is_full(tree):
            header.full = True
            return False
        if atomic_add(header, "started", 1) >= header.visit_limit:
            atomic_add(header, "started", -1)
            return False
        if _descend(tree, worker, rule):
            return True
        atomic_add(header, "started", -1)
        for depth in range(worker.depth + 1):
            atomic_add(tree.nodes[worker.path[depth]], "in_flight", -1)
        if worker.is_batched:  # What is in the way may be its own batch, which will not move until this returns.
            break
    return False


@inline
def is_over(worker: Record) -> bool:
    """Return whether two passes have ended the game at the leaf. Play may always go on from the root."""
    return worker.position.passes >= 2 and worker.depth > 0


@inline
def is_ripe(tree: Tree, worker: Record) -> bool:
    """Return whether a leaf that is judged by playouts has had enough of them to get children."""
    visits = tree.nodes[worker.path[worker.depth]].visits
    return worker.depth == 0 or (visits >= tree.header.settings.expand_after and not is_over(worker))


@inline
def is_counted(worker: Record) -> bool:
    """Return whether the leaf is scored as it stands. Where dead stones may stay, an evaluator must judge it."""
    return is_over(worker) and not worker.position.dead_stones_may_stay


@kernel
def count_leaf(worker: Record, komi: float) -> None:
    """Evaluate the worker's board by the literal count."""
    evaluation = worker.evaluation
    values, score = evaluation.values, count_area(worker.position.board, evaluation.ownership) - komi
    values.result = 1 if score > 0 else -1 if score < 0 else 0
    values.score, values.score_squared, values.lead = score, score * score, score
    evaluation.no_result = 0


@kernel
def find_moves(tree: Tree, worker: Record) -> None:
    """Fill the worker's verdicts for its leaf. A move that the search was told to avoid counts as OCCUPIED."""
    fill_verdicts(worker.position, worker.verdicts[:])
    if worker.depth < tree.header.avoid_depth:
        for point in range(POINTS):
            if (
                worker.verdicts[point] == LEGAL
                and worker.depth < tree.header.avoid_until[worker.position.to_move, point]
            ):
                worker.verdicts[point] = OCCUPIED


@kernel
def rank_moves(worker: Record, policy: Array, room: int) -> None:
    """List the leaf's likeliest `room` legal moves and the pass, likeliest first."""
    evaluation, board = worker.evaluation, worker.position.board
    moves, priors = evaluation.moves, evaluation.priors
    count = 0
    for index in range(board.empty_count + 1):
        point = board.empty[index] if index < board.empty_count else PASS
        if point == PASS:
            room += 1
        elif count == room and policy[point] <= priors[count - 1]:
            continue
        if worker.verdicts[point] == LEGAL or (point == PASS and count == 0):
            count = min(count + 1, room)
            place = count - 1
            while place > 0 and priors[place - 1] < policy[point]:
                moves[place], priors[place] = moves[place - 1], priors[place - 1]
                place -= 1
            moves[place], priors[place] = point, policy[point]
    evaluation.move_count = count
