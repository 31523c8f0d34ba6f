"""Learned rollouts. A move's chance is the weight of its square, times factors if it answers the last move.

The squares' weights are kept by `state`, with their sums by row. The few answers are listed afresh for each move.
"""

from typing import NamedTuple

import numpy as np

from goengine.board.board import is_ko, opponent
from goengine.board.points import EMPTY, MAX_AREA, PASS, POINTS, STRIDE
from goengine.features.patterns import COLOURS, DIAMOND, diamond_point
from goengine.jit.kernel import Array, Record, inline, kernel, unsigned
from goengine.jit.prefetch import prefetch
from goengine.jit.random import random_fraction
from goengine.playout.state import STATE, make_move, response_pattern, reweigh, set_weight, share_of
from goengine.playout.tactics import (
    FINE,
    MAX_TACTICS,
    RUINOUS,
    TACTIC_LIST,
    judge_move,
    judge_with_care,
    list_tactics,
)
from goengine.playout.vocabulary import first_slot

_MAX_ANSWERS = DIAMOND + MAX_TACTICS

ROLLOUT = np.dtype(
    [
        ("state", STATE),
        ("defender", np.int64),  # in a rollout that judges a game, the colour that takes no risks; else EMPTY
        ("tactics", TACTIC_LIST),
        ("answers", np.uint16, _MAX_ANSWERS),
        ("amounts", np.float64, _MAX_ANSWERS),  # each answer's weight, with its factors
        ("place", np.uint8, POINTS),  # where a point is in `answers`; never cleared, so it must be checked
        ("refused", np.uint16, MAX_AREA),
        ("first_mover", np.uint8, POINTS),  # the colour that played first on each point, or EMPTY
    ],
    align=True,
)

# By colour and the move before: a reply that the tree likes, and the colours that stood around that move.
REPLY = np.dtype([("move", np.uint16), ("around", np.uint16)], align=True)

# A factor for each step from the last move, rounded to one of FACTORS so that it all comes in one fetch from memory.
RESPONSE = np.dtype([("pattern", np.int32), ("levels", np.uint8, DIAMOND)], align=True)
FACTORS = np.exp(np.arange(-128, 128) / 16)
NO_PATTERN = -1


class RolloutPolicy(NamedTuple):
    weights: Array  # by square; see `state`
    responses: Array  # a hash table of RESPONSE; an empty slot has the levels for all other patterns
    tactic_factors: Array


@inline
def _is_listed(rollout: Record, count: int, point: int) -> bool:
    place = rollout.place[unsigned(point)]
    return (place < count) & (rollout.answers[place] == point)


@inline
def list_answers(rollout: Record, policy: RolloutPolicy, colour: int) -> int:
    """Fill `answers` and `amounts`, and return their number."""
    state = rollout.state
    tactics = rollout.tactics
    if state.last == PASS:
        return 0
    pattern = response_pattern(state, colour)
    responses = policy.responses
    count = DIAMOND
    slot = np.uint32(first_slot(responses, pattern))
    prefetch(responses[slot])
    pattern |= list_tactics(state.board, state.last, colour, tactics)
    while (responses[slot].pattern != pattern) & (responses[slot].pattern != NO_PATTERN):
        slot = np.uint32(slot + 1 & len(responses) - 1)
    for step in range(DIAMOND):
        point = diamond_point(state.board, state.last, step)
        rollout.answers[step] = point
        rollout.place[point] = step
        rollout.amounts[step] = share_of(colour, state.weight[point]) * FACTORS[responses[slot].levels[step]]
    for index in range(tactics.count):
        point = tactics.points[index]
        if not _is_listed(rollout, count, point):
            rollout.answers[count] = point
            rollout.place[point] = count
            rollout.amounts[count] = share_of(colour, state.weight[point])
            count = count + 1
        rollout.amounts[rollout.place[point]] *= policy.tactic_factors[tactics.kinds[index]]
    return count


@inline
def _point_at(state: Record, colour: int, ticket: int) -> int:
    """Return the point at which the running sum of weights passes `ticket`."""
    row = 1
    while ticket >= share_of(colour, state.row_total[unsigned(row)]):
        ticket = ticket - share_of(colour, state.row_total[unsigned(row)])
        row = row + 1
    point = row * STRIDE
    while ticket >= share_of(colour, state.weight[unsigned(point)]):
        ticket = ticket - share_of(colour, state.weight[unsigned(point)])
        point = point + 1
    return point


@inline
def _draw(rollout: Record, count: int, colour: int, random: Record) -> int:
    """Draw among the answers and the whole board. An answer has had its chance, so the board may not give one."""
    local = 0.0
    spread = share_of(colour, rollout.state.total)
    for index in range(count):
        local += rollout.amounts[index]
    while spread:
        ticket = random_fraction(random) * (local + spread) - spread
        if ticket < 0:
            point = _point_at(rollout.state, colour, min(int(-ticket), spread - 1))
            if not _is_listed(rollout, count, point):
                return point
        else:
            for index in range(count):
                ticket -= rollout.amounts[index]
                if ticket < 0:
                    return rollout.answers[index]
    return PASS


@inline
def choose_move(rollout: Record, policy: RolloutPolicy, colour: int, random: Record) -> int:
    """Draw a sensible move. Several stones go into atari only to kill, and only when there is nothing else."""
    state = rollout.state
    count = list_answers(rollout, policy, colour)
    refusals = 0
    last_resort = PASS
    least_harm = RUINOUS
    while True:
        point = _draw(rollout, count, colour, random)
        if point == PASS:
            break
        if not is_ko(state.board, point, colour):
            verdict = judge_move(state.board, point, colour)
            if rollout.defender != EMPTY:
                verdict = judge_with_care(state.board, point, colour, verdict, rollout.defender, rollout.first_mover)
            if verdict == FINE:
                break
            if verdict < least_harm:
                last_resort = point
                least_harm = verdict
        rollout.refused[refusals] = point
        refusals = refusals + 1
        set_weight(state, point, 0)
        if _is_listed(rollout, count, point):
            rollout.amounts[rollout.place[point]] = 0
    for index in range(refusals):
        reweigh(state, policy.weights, rollout.refused[index])
    return last_resort if point == PASS else point


@inline
def remember_reply(state: Record, colour: int, point: int, replies: Array) -> None:
    reply = replies[colour, state.last]
    reply.move = point if state.last != PASS else PASS
    reply.around = state.square[state.last] & COLOURS


@inline
def _known_reply(state: Record, colour: int, replies: Array) -> int:
    reply = replies[unsigned(colour), unsigned(state.last)]
    point = reply.move
    fits = reply.around == state.square[unsigned(state.last)] & COLOURS and share_of(colour, state.weight[point]) > 0
    if fits and not is_ko(state.board, point, colour) and judge_move(state.board, point, colour) == FINE:
        return point
    return PASS


@inline
def forget_moves(rollout: Record) -> None:
    for point in range(POINTS):
        rollout.first_mover[point] = EMPTY


@kernel
def roll_out(
    rollout: Record, policy: RolloutPolicy, colour: int, replies: Array, reply_chance: float, random: Record
) -> int:
    """Play the state to the end, starting with `colour`, and return the number of moves. A cap ends any cycle."""
    state = rollout.state
    passes = 0
    forget_moves(rollout)
    longest = 3 * state.board.width * state.board.height
    for length in range(longest):
        point = _known_reply(state, colour, replies)
        if point == PASS or random_fraction(random) >= reply_chance:
            point = choose_move(rollout, policy, colour, random)
        make_move(state, policy.weights, point, colour)
        rollout.first_mover[unsigned(point)] = rollout.first_mover[unsigned(point)] or colour
        passes = passes + 1 if point == PASS else 0
        colour = opponent(colour)
        if passes == 2:
            return length + 1
    return longest
