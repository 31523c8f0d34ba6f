"""The judge of a finished game. It is the same for every preset and network, and always gives the same answer.

A small network cannot see whether a large group has two eyes. Rollouts find out, if they are played with more care than
a search needs: each colour's stones are judged by rollouts in which that colour only defends. It then never gives
them away or breaks a seki, while the other may do both in order to kill. The proof search then reads the groups
that have no two eyes.
"""

import math
import time
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from goengine.board.game import Game
from goengine.board.points import BLACK, POINTS, WHITE, Colour, reading_order
from goengine.board.scoring import Count, count
from goengine.engine.dead_stones import dead_stones
from goengine.engine.verdicts import compile_reading, read_verdicts
from goengine.jit.background import in_background
from goengine.jit.kernel import Array
from goengine.jit.random import new_random
from goengine.playout import tactics
from goengine.playout.policies import BUILTIN_POLICIES, Policies, load_policies
from goengine.playout.simulator import new_simulator, sum_rollouts
from goengine.playout.vocabulary import TACTIC

SECONDS_PER_POINT = 0.0003  # about what a judgement takes
_LAST_SECONDS = 0.05  # for one slice of reading, and the count
_ROLLOUTS = 100  # for each defender and each first mover
_SHARPNESS = 1.5
# Players leave dead stones alone, so records understate how surely these moves must be played to prove them dead.
_URGENT = {
    (tactics.CAPTURE, tactics.EXTEND): 10,
    (tactics.EXTEND + 2, tactics.ATARI): 10,
    (tactics.NAKADE, tactics.TACTICS): 100,
}


class Judgement(NamedTuple):
    counted: Count
    ownership: dict[str, float]  # Black's, by vertex


@cache
def _careful_policies() -> Policies:
    policies = load_policies(BUILTIN_POLICIES)
    weights = _SHARPNESS * policies.rollout_weights
    for (first, end), factor in _URGENT.items():
        weights[TACTIC + first : TACTIC + end] += math.log(factor)
    return replace(policies, rollout_weights=weights)


def _play_out(game: Game, defender: Colour) -> Array:
    simulator = new_simulator(_careful_policies())
    simulator.rollout.defender = defender
    random = new_random(0)
    total = np.zeros(POINTS, np.float32)
    for first in Colour:
        position = game.position(first)
        position.turn = 0  # The answer must not depend on the order of the last moves.
        sum_rollouts(position, random, simulator, _ROLLOUTS, total)
    return total / (2 * _ROLLOUTS)


def judge(game: Game, until: float = math.inf) -> Judgement:
    """Reading stops at `until`, on time.monotonic(). It has a limit of nodes too."""
    colours = game.position().board.colour
    (black, white) = (_play_out(game, defender) for defender in Colour)
    owners = np.where(colours == BLACK, black, np.where(colours == WHITE, white, (black + white) / 2))
    ownership = dict(zip(game.vertices(), owners[reading_order(game.width, game.height)].tolist(), strict=True))
    guess = dead_stones(game, ownership)
    dead, seki = read_verdicts(game, guess, until)
    return Judgement(count(game, dead, seki), ownership)


def final_count(game: Game) -> Count:
    """Count a game: as it stands if its rules say so, and else without the stones that are judged dead."""
    return count(game) if game.passes >= 2 and not game.rules.dead_stones_may_stay else judge(game).counted


def compile_judge() -> None:
    judge(Game(2))
    compile_reading()


@cache
def prepare_judge() -> Future[None]:
    """Compile the rollouts and the proof search on another thread. A search with a network starts without them."""
    return in_background(compile_judge)


def judge_by(game: Game, deadline: float) -> Judgement | None:
    """Return the judgement, unless it could not be had by a time on time.monotonic()."""
    spare = deadline - time.monotonic() - SECONDS_PER_POINT * game.width * game.height
    is_ready = spare > 0 and wait([prepare_judge()], None if spare == math.inf else spare).done
    return judge(game, deadline - _LAST_SECONDS) if is_ready else None
