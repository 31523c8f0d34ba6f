"""Games of the search against itself: the jobs of `train zero`."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.area import count_area
from goengine.board.game import Game
from goengine.board.points import POINTS, Colour, reading_order
from goengine.board.rules import RULE_SETS, Ko
from goengine.jit.kernel import Array
from goengine.network.layers import Network
from goengine.search.analysis import Analysis
from goengine.search.factory import new_search
from goengine.search.presets import PRESETS
from goengine.search.search import Limits, Search
from goengine.training.examples import Example, inputs, new_example, policy_targets, result_targets
from goengine.training.game_loop import play
from goengine.training.resignation import PLAYED_OUT, Watch
from goengine.training.samples import Samples

GATE_VISITS = 32

_RULES = RULE_SETS["cgos"]  # Every stone counts, so nothing but the rules is needed to score a game.
_MOVES_PER_POINT = 3  # the cap on a game's length
_MEMORY = 16 << 20
# Playout cap randomisation: values need many games, and policies need deep searches. So only this share of the moves
# gets the full search and becomes a sample. The others get this share of its visits.
_FULL_MOVES = 0.25
_FAST_VISITS = 1 / 6
_NOISE_SHARE = 0.25  # of the root's priors
_NOISE_TOTAL = 10.8  # the Dirichlet's alphas, summed over the moves
_FLATTENING = 1.2  # a temperature on the root's priors, against the policy's closing in on itself
_HOT = 1.0
_COLD = 0.15  # The temperature of the choice of move halves its gap every board's side of moves.
_ODD_KOMI = 0.5  # the share of games whose komi is moved, so that margins are learned too
_KOMI_DEVIATION = 2.0
_SEARCH_SHARE = 0.4  # of a sample's outcome; the rest is the game's result


class SearchSetup(NamedTuple):
    size: int
    komi: float
    visits: int  # of a full search
    device: str


class Played(NamedTuple):
    samples: Samples
    lowest: float | None  # in a game that was played out, the least threshold at which a non-loser would have resigned


def _new_search(setup: SearchSetup, network: Network, random: np.random.Generator) -> Search:
    search = new_search(network, None, PRESETS["zero"].settings, 1, _MEMORY, int(random.integers(2**63)), setup.device)
    with threadpool_limits(1):
        search.prepare(Game(setup.size).position())
    return search


def _counted(game: Game) -> tuple[float, Array]:
    """Return Black's margin, and Black's ownership in reading order."""
    ownership = np.zeros(POINTS, np.float32)
    return count_area(game.position().board, ownership) - game.komi, ownership[reading_order(game.width, game.height)]


def with_noise(priors: Array, random: np.random.Generator) -> Array:
    flattened = priors.astype(np.float64) ** (1 / _FLATTENING)
    noise = random.dirichlet(np.full(len(priors), _NOISE_TOTAL / len(priors)))
    return (1 - _NOISE_SHARE) * flattened / flattened.sum() + _NOISE_SHARE * noise


def draw_move(analysis: Analysis, temperature: float, random: np.random.Generator) -> str:
    """Choose in proportion to the visits, raised to 1 / temperature."""
    visits = np.array([move.visits for move in analysis.candidates])
    weights = np.cumsum((visits / visits.max()) ** (1 / temperature))
    return analysis.candidates[np.searchsorted(weights, random.random() * weights[-1], "right")].vertex


def self_play(
    setup: SearchSetup, network: Network, games: int, threshold: float, seconds: float, seed: Sequence[int]
) -> list[Played]:
    """Play games, resigning below a win rate of `threshold`. Those not finished within `seconds` are left out."""
    random = np.random.default_rng(seed)
    until = time.monotonic() + seconds
    search = _new_search(setup, network, random)
    played = []
    with suppress(TimeoutError):
        for _ in range(games):
            played.append(_play(setup, search, network, threshold, until, random))
    return [each for each in played if each]


def _play(
    setup: SearchSetup, search: Search, network: Network, threshold: float, until: float, random: np.random.Generator
) -> Played | None:
    komi = setup.komi + round(2 * random.normal(0, _KOMI_DEVIATION)) / 2 * (random.random() < _ODD_KOMI)
    game = Game(setup.size, komi, replace(_RULES, ko=Ko(int(random.integers(len(Ko))))))
    is_played_out = random.random() < PLAYED_OUT
    watch = Watch()
    searched = []
    examples: list[Example] = []
    ending = None

    def choose(game: Game) -> str | None:
        nonlocal ending
        colour = game.to_move
        # A game can end after two moves, and must still give a sample.
        if random.random() < _FULL_MOVES or (game.passes and not examples):
            analysis = search.run(game, colour, Limits(setup.visits), noise=lambda priors: with_noise(priors, random))
            examples.append(new_example(game.position()))
            searched.append(analysis)
        else:
            analysis = search.run(game, colour, Limits(max(round(_FAST_VISITS * setup.visits), 2)))
        if watch.see(analysis) < threshold and not is_played_out and examples:
            # The search's own view stands in for the board that the game would have ended on.
            ending = colour.sign * min(analysis.score_lead, -0.5), colour.sign * np.array(analysis.ownership)
            return None
        return draw_move(analysis, _COLD + (_HOT - _COLD) * 0.5 ** (len(game.history) / setup.size), random)

    play(game, choose, choose, _MOVES_PER_POINT * setup.size**2, until)
    if not examples:
        return None
    margin, ownership = ending or _counted(game)
    chances = np.zeros((len(examples), POINTS), np.float32)
    for row, analysis in zip(chances, searched, strict=True):
        for move in analysis.candidates:
            row[game.point(move.vertex)] = move.visits / (analysis.visits - 1)
    expected = np.array([analysis.colour.sign * (2 * analysis.winrate - 1) for analysis in searched])
    result = (1 - _SEARCH_SHARE) * np.sign(margin) + _SEARCH_SHARE * expected
    targets = result_targets(examples, result, np.array(margin), ownership.reshape(1, setup.size, setup.size))
    lowest = min(watch.lowest[colour] for colour in Colour if colour.sign * margin >= 0) if is_played_out else None
    return Played(inputs(examples, network) | policy_targets(examples, chances) | targets, lowest)


def gate_games(
    setup: SearchSetup, first: Network, second: Network, pairs: int, seconds: float, seed: Sequence[int]
) -> list[float]:
    """Play openings twice, with the colours swapped. Return `first`'s points in each pair that ended in time."""
    random = np.random.default_rng(seed)
    until = time.monotonic() + seconds
    searches = [_new_search(setup, each, random) for each in (first, second)]

    def best(search: Search, game: Game) -> str:
        return search.run(game, game.to_move, Limits(GATE_VISITS)).best.vertex

    def draw(game: Game) -> str:
        return draw_move(searches[random.integers(2)].run(game, game.to_move, Limits(GATE_VISITS)), _HOT, random)

    one, other = (partial(best, search) for search in searches)
    points = []
    with suppress(TimeoutError):
        for _ in range(pairs):
            play(opening := Game(setup.size, setup.komi, _RULES), draw, draw, math.ceil(setup.size / 2))
            most = _MOVES_PER_POINT * setup.size**2 - len(opening.history)
            play(as_black := opening.copy(), one, other, most, until)
            play(as_white := opening.copy(), other, one, most, until)
            points.append(1 + float(np.sign(_counted(as_black)[0]) - np.sign(_counted(as_white)[0])) / 2)
    return points
