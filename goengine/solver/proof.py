"""The proof search: depth-first proof-number search (df-pn), with relevance zones, on an explicit stack.

A position's proof number is the least disproof number of its children, and its disproof number the sum of their
proof numbers. The search stays below a position until one of them passes a limit, beyond which a sibling is more
promising. Threads search from the same root, share the table, and tend to avoid the positions that another is in.
"""

import numpy as np

from goengine.jit.atomics import atomic_add
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.jit.memory import copy
from goengine.jit.prefetch import prefetch
from goengine.solver.graph import ATTACKER, DEFENDER, MAX_POINTS, PASS_BIT, Graph, beside, first_of, flood, size_of
from goengine.solver.settled import eye_space, proof_of_life
from goengine.solver.state import STATE, barred_by_ko, follow, mix, playable, set_keys, short_of_liberties
from goengine.solver.table import INFINITE, NO_REPETITION, NUMBERS, is_solved, look_up, slot_of, store
from goengine.solver.zones import zone_of_loss, zone_of_win

MAX_DEPTH = 160
VISITORS = np.dtype([("count", np.int64)])  # how many threads are in positions whose keys end alike
VISITOR_SLOTS = 4096

# The terms of a guess at how unlikely a move is to win. They order the search, and cannot change a result.
_USUAL = 9
_PER_EYE_POINT = -3  # beside the move, which puts a nakade's vital point first
_SOLID = -2  # an attacker's that joins the wall, or a defender's that takes no eye space
_DISTANT = 4
_CUT_OFF = 10
_CAPTURE = -4
_RESCUE = -3
_ATARI = -1
_OWN_EYE = 20
_SELF_ATARI = 6
_PASS = 12

FRAME = np.dtype(
    [
        ("state", STATE),
        ("after", STATE),  # scratch
        ("numbers", NUMBERS),
        ("line", np.int64),  # the signature of the states from the root to here
        ("proof_limit", np.int64),
        ("disproof_limit", np.int64),
        ("must_descend", np.int64),  # Without this, numbers that the table has lost could stall the search.
        ("enemy_in_atari", np.int64),
        ("suicides", np.int64),
        ("candidates", np.int64),  # the moves that no zone has ruled out
        ("refuted", np.int64),
        ("null_zones", np.int64),  # the union of the zones that ruled moves out
        ("are_null_zones_general", np.int64),
        ("killer", np.int64),  # the reply that last refuted a move here
        ("best", np.int64),  # the child to search next, or the one that wins
        ("second", np.int64),  # the next least disproof number
        ("count", np.int64),
        ("moves", np.int64, MAX_POINTS + 1),
        ("children", NUMBERS, MAX_POINTS + 1),
    ],
    align=True,
)


@inline
def _settle(numbers: Record, has_won: bool, zone: int, is_general: bool) -> None:
    numbers.is_general = is_general
    numbers.proof = 0 if has_won else INFINITE
    numbers.disproof = INFINITE if has_won else 0
    numbers.zone = zone


@kernel
def _open(graph: Graph, table: Array, frame: Record, killer: int) -> None:
    """Settle a frame's position at sight, or else list its moves with a guess at how hard each is to prove."""
    state = frame.state
    defenders = state.own if state.mover == DEFENDER else state.enemy
    attackers = (state.own | state.enemy) & ~defenders
    empty = graph.points & ~(state.own | state.enemy)
    if not state.target:
        _settle(frame.numbers, state.mover == ATTACKER, 0, True)
        return
    wall = flood(graph, graph.anchors[ATTACKER], attackers)
    room = flood(graph, state.target, graph.points & ~wall)
    space = eye_space(graph, room, wall)
    if not space:
        _settle(frame.numbers, state.mover == ATTACKER, flood(graph, beside(graph, room), wall), True)
        return
    life = proof_of_life(graph, state.target, defenders, empty)
    if life:
        _settle(frame.numbers, state.mover == DEFENDER, life, True)
        return

    own_in_atari, own_short = short_of_liberties(graph, state.own, graph.anchors[state.mover], empty)
    enemy_in_atari, enemy_short = short_of_liberties(graph, state.enemy, graph.anchors[1 - state.mover], empty)
    moves = playable(graph, state, own_in_atari, enemy_in_atari)
    frame.enemy_in_atari = enemy_in_atari
    frame.suicides = empty & ~moves
    moves &= ~barred_by_ko(state)
    if state.mover != state.forcer or state.ko or state.enemy_threats:  # Else the forcer gains nothing by passing.
        moves |= PASS_BIT
    frame.candidates = -1
    frame.are_null_zones_general = True
    frame.refuted = frame.null_zones = frame.killer = 0

    space &= ~defenders
    liberties = beside(graph, flood(graph, state.target, defenders))
    to_kill = 1 + size_of(space) + 2 * size_of(space) ** 2
    to_live = 1 + size_of(space & ~liberties)
    solid = beside(graph, wall) | graph.anchors[ATTACKER] if state.mover == ATTACKER else ~space
    count = 0
    while moves:
        move = first_of(moves)
        moves &= ~move
        follow(graph, state, move, enemy_in_atari, frame.after)
        child = frame.children[count]
        set_keys(frame.after, child)
        prefetch(table[slot_of(table, child.general_key)])
        prefetch(table[slot_of(table, child.key)])
        nearby = beside(graph, move)
        cost = _USUAL + _PER_EYE_POINT * size_of(nearby & space)
        cost += _SOLID * (move & solid != 0)
        cost += _DISTANT * (move & (liberties | space) == 0)
        cost += _CUT_OFF * (move & room == 0)
        cost += _CAPTURE * (nearby & enemy_in_atari != 0)
        cost += _RESCUE * (nearby & own_in_atari != 0)
        cost += _ATARI * (nearby & enemy_short != 0)
        cost += _OWN_EYE * (nearby & (~state.own | own_in_atari) == 0)
        cost += _SELF_ATARI * (nearby & (empty | enemy_in_atari) == 0 and nearby & own_short != 0)
        cost = 1 if move == killer else _PASS if move == PASS_BIT else max(cost, 1)
        child.proof = to_live if state.mover == ATTACKER else to_kill
        child.disproof = cost * (to_kill if state.mover == ATTACKER else to_live)
        child.repeats = NO_REPETITION
        child.work = 0
        frame.moves[count] = move
        count += 1
    frame.count = count


@inline
def _mark_repetitions(stack: Array, depth: int, visitors: Array) -> None:
    """Give the holder each move that leads back to a position of this line."""
    frame = stack[depth]
    for index in range(frame.count):
        child = frame.children[index]
        if visitors[child.key & VISITOR_SLOTS - 1].count:
            for earlier in range(depth):
                if stack[earlier].numbers.key == child.key:
                    _settle(child, frame.state.mover == frame.state.forcer, -1, False)
                    child.repeats = earlier


@kernel
def _rule_out(graph: Graph, frame: Record, move: int, child: Record) -> None:
    """Drop the candidates outside the zone that refutes a move, if that move did nothing in it."""
    state = frame.state
    if move & child.zone or beside(graph, move) & frame.enemy_in_atari or (move == PASS_BIT and state.is_ending):
        return
    zone = zone_of_loss(graph, state, child.zone, 0)
    is_pass_special = state.is_ending or (state.mover == state.forcer and state.enemy_threats > 0)
    if not move & zone:
        frame.candidates &= zone | (PASS_BIT if is_pass_special else 0)
        frame.null_zones |= zone
        frame.are_null_zones_general &= child.is_general


@kernel
def _lose(graph: Graph, frame: Record) -> None:
    """Settle a position whose candidates are all refuted."""
    state = frame.state
    zone = frame.null_zones
    # An attacker who must capture and plays outside the zone is answered by a pass. Other cases need a null move.
    if frame.candidates == -1 and (state.mover != ATTACKER or state.forcer != ATTACKER):
        zone = graph.points
    is_general = state.ko & frame.candidates == 0
    for index in range(frame.count):
        move = frame.moves[index]
        if move & frame.candidates:
            zone |= frame.children[index].zone | move | beside(graph, move) & frame.enemy_in_atari
            frame.numbers.repeats = min(frame.numbers.repeats, frame.children[index].repeats)
            is_general &= frame.children[index].is_general != 0
    zone = zone_of_loss(graph, state, zone & graph.points, frame.suicides & frame.candidates)
    _settle(frame.numbers, False, zone, is_general and frame.are_null_zones_general != 0)


@kernel
def _update(graph: Graph, table: Array, visitors: Array, frame: Record) -> None:
    """Work out a position's numbers from those of its children, and choose the child to search."""
    numbers = frame.numbers
    for index in range(frame.count):
        move = frame.moves[index]
        child = frame.children[index]
        if not move & frame.candidates & ~frame.refuted:
            continue
        if not is_solved(child):
            look_up(table, child, frame.line)
        if child.disproof == 0:
            follow(graph, frame.state, move, frame.enemy_in_atari, frame.after)
            zone = zone_of_win(graph, frame.state, move, frame.after, child.zone & graph.points)
            _settle(numbers, True, zone, child.is_general != 0 and move != frame.state.ko)
            numbers.repeats = child.repeats
            frame.best = index
            return
        if child.proof == 0:
            frame.refuted |= move
            if child.repeats == NO_REPETITION:
                _rule_out(graph, frame, move, child)

    least = first = second = INFINITE
    total = 0
    for index in range(frame.count):
        if frame.moves[index] & frame.candidates & ~frame.refuted:
            child = frame.children[index]
            least = min(least, child.disproof)
            total += child.proof
            cost = min(child.disproof * (1 + visitors[child.key & VISITOR_SLOTS - 1].count), INFINITE - 1)
            second = min(second, max(first, cost))
            if cost < first:
                first = cost
                frame.best = index
    if total == 0:
        _lose(graph, frame)
        return
    frame.second = second
    numbers.proof = least
    numbers.disproof = min(total, INFINITE - 1)


@inline
def _descend(graph: Graph, frame: Record, below: Record) -> None:
    child = frame.children[frame.best]
    follow(graph, frame.state, frame.moves[frame.best], frame.enemy_in_atari, below.state)
    copy(below.numbers, child)
    below.must_descend = child.work > 0
    below.proof_limit = min(frame.disproof_limit - frame.numbers.disproof + child.proof, INFINITE)
    # Going half as far again as the sibling saves switching back and forth.
    below.disproof_limit = min(frame.proof_limit, frame.second + frame.second // 2 + 1)
    frame.must_descend = False


@kernel
def prove(graph: Graph, table: Array, visitors: Array, stack: Array, budget: int) -> int:
    """Search the state in `stack[0]` for about `budget` nodes, leave its numbers there, and return the nodes used."""
    root = stack[0]
    set_keys(root.state, root.numbers)
    root.numbers.proof = root.numbers.disproof = 1
    root.numbers.repeats = NO_REPETITION
    root.numbers.work = 0
    root.proof_limit = root.disproof_limit = INFINITE
    look_up(table, root.numbers, 0)
    if is_solved(root.numbers):
        return 0
    depth = nodes = 0
    is_new = True
    while True:
        frame = stack[depth]
        numbers = frame.numbers
        line = stack[depth - 1].line if depth else 0
        if is_new:
            numbers.work -= nodes
            nodes += 1
            frame.line = mix(line + numbers.key)
            frame.count = 0
            atomic_add(visitors[numbers.key & VISITOR_SLOTS - 1], "count", 1)
            _open(graph, table, frame, stack[depth - 1].killer if depth else 0)
            _mark_repetitions(stack, depth, visitors)
        if not is_solved(numbers):
            _update(graph, table, visitors, frame)
        is_within = numbers.proof < frame.proof_limit and numbers.disproof < frame.disproof_limit
        is_new = not is_solved(numbers) and nodes < budget and (is_within or frame.must_descend != 0)
        if is_new and depth + 1 < len(stack):
            _descend(graph, frame, stack[depth + 1])
            depth += 1
            continue

        if is_new:  # The line is too long to follow.
            numbers.proof = numbers.disproof = INFINITE - 1
            is_new = False
        if numbers.repeats >= depth:
            numbers.repeats = NO_REPETITION
        numbers.work += nodes
        store(table, numbers, line)
        atomic_add(visitors[numbers.key & VISITOR_SLOTS - 1], "count", -1)
        if depth == 0:
            return nodes
        depth -= 1
        above = stack[depth]
        copy(above.children[above.best], numbers)
        if numbers.proof == 0 and frame.count:
            above.killer = frame.moves[frame.best]
