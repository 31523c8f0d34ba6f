"""The game that is solved: its states and its moves.

One side, the *forcer*, must reach a goal: the attacker to capture all of the target, or the defender to make some of it
pass-alive. The other, the *holder*, wins if that never happens, and so wins every endless repetition. A state holds all
that the outcome depends on, however it was reached.

A ko may be retaken at once by spending a ko threat. If the forcer passes and the holder passes too, the holder's
threats are gone: a ko that one side can start whenever it likes is fought at the end of the game, as in bent four.
"""

from typing import TypeAlias

import numpy as np

from goengine.jit.kernel import Record, inline, kernel
from goengine.solver.graph import PASS_BIT, Graph, beside, first_of, flood, size_of

State: TypeAlias = Record
STATE = np.dtype(
    [
        ("own", np.int64),  # the mover's stones
        ("enemy", np.int64),
        ("target", np.int64),  # those of the stones at stake that have not been captured
        ("ko", np.int64),  # the point that the mover needs a threat for, if any
        ("mover", np.int64),  # ATTACKER or DEFENDER
        ("forcer", np.int64),
        ("own_threats", np.int64),
        ("enemy_threats", np.int64),
        ("is_ending", np.int64),  # whether the mover would lose its threats by passing
    ],
    align=True,
)

_ODD = (-7046029254386353131, -4658895280553007687, -7723592293110705685)  # SplitMix64's multipliers


@inline
def mix(value: int) -> int:
    """Scramble an integer, one to one."""
    value = (value ^ value >> 32 & 0xFFFFFFFF) * _ODD[1]
    value = (value ^ value >> 29 & 0x7FFFFFFFF) * _ODD[2]
    return value ^ value >> 32 & 0xFFFFFFFF


@inline
def set_keys(state: State, numbers: Record) -> None:
    """Write a hash of a state without its ko threats, and one of the whole state."""
    turn = state.ko * _ODD[0] + (1 + state.mover + 2 * state.forcer) * _ODD[1]
    numbers.general_key = mix(mix(mix(turn + state.target * _ODD[2]) ^ state.own) + state.enemy)
    numbers.key = mix(numbers.general_key + state.is_ending + 2 * state.own_threats + 256 * state.enemy_threats)


@kernel
def short_of_liberties(graph: Graph, stones: int, anchors: int, empty: int) -> tuple[int, int]:
    """Return those of one side's stones that have one liberty, and those that have two."""
    one = two = 0
    rest = stones & ~flood(graph, anchors, stones)
    while rest:
        chain = flood(graph, first_of(rest), stones)
        rest &= ~chain
        liberties = size_of(beside(graph, chain) & empty)
        one |= chain if liberties == 1 else 0
        two |= chain if liberties == 2 else 0
    return one, two


@inline
def playable(graph: Graph, state: State, own_in_atari: int, enemy_in_atari: int) -> int:
    """Return the empty points where the mover's stone would not be suicide."""
    empty = graph.points & ~(state.own | state.enemy)
    return empty & (graph.anchors[state.mover] | beside(graph, empty | state.own & ~own_in_atari | enemy_in_atari))


@inline
def barred_by_ko(state: State) -> int:
    return 0 if state.own_threats else state.ko


@inline
def follow(graph: Graph, state: State, move: int, enemy_in_atari: int, after: State) -> None:
    """Write the state after a legal move, or after PASS_BIT."""
    nearby = beside(graph, move)
    captured = flood(graph, nearby, enemy_in_atari) if nearby & enemy_in_atari else 0
    is_pass = move == PASS_BIT
    is_alone = nearby & ~state.enemy == 0 and move & graph.anchors[state.mover] == 0
    after.own = state.enemy & ~captured
    after.enemy = state.own | move & ~PASS_BIT
    after.target = state.target & ~captured
    after.ko = captured if is_alone and size_of(captured) == 1 else 0
    after.mover = 1 - state.mover
    after.forcer = state.forcer
    after.own_threats = state.enemy_threats
    after.enemy_threats = 0 if is_pass and state.is_ending else state.own_threats - (move == state.ko)
    after.is_ending = is_pass and state.mover == state.forcer and state.enemy_threats > 0


@kernel
def try_move(graph: Graph, state: State, move: int, after: State) -> bool:
    """Write the state after a move or a pass, and return whether it is legal."""
    empty = graph.points & ~(state.own | state.enemy)
    own_in_atari, _ = short_of_liberties(graph, state.own, graph.anchors[state.mover], empty)
    enemy_in_atari, _ = short_of_liberties(graph, state.enemy, graph.anchors[1 - state.mover], empty)
    follow(graph, state, move, enemy_in_atari, after)
    return move & (PASS_BIT | playable(graph, state, own_in_atari, enemy_in_atari) & ~barred_by_ko(state)) != 0
