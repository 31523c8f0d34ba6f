"""The search as Python sees it: it sets the root, starts the threads, watches the limits and reports."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np

from goengine.board.game import Game, Move
from goengine.board.points import Colour
from goengine.board.position import Position
from goengine.jit.kernel import Array
from goengine.jit.random import new_random
from goengine.search.analysis import Analysis, Avoid, RootStandings
from goengine.search.backup import recompute, recompute_all
from goengine.search.evaluators.evaluator import Evaluator
from goengine.search.loop import run_loop
from goengine.search.pruning import complete_root, keep_subtree, make_room, nodes_under
from goengine.search.report import read_standings, summarise
from goengine.search.settings import Settings
from goengine.search.tree import LEAF, MAX_DEPTH, MAX_VISITS, SETTINGS, edges_of, most_leaves, new_tree

_POLL_SECONDS = 0.01
_BRIEF_SECONDS = 0.1  # A search that is surely shorter than this may ignore Ctrl-C until it ends.
_CENTRE_SHARE = 0.8  # The dynamic score term is centred a little nearer to zero than the expected score.


@dataclass(frozen=True)
class Limits:
    """The search stops at the first of these, and always makes one visit."""

    visits: int | None = None  # at the root, counting those that were kept from earlier searches
    until: float = math.inf  # by time.monotonic()
    should_stop: Callable[[], bool] | None = None
    is_enough: Callable[[RootStandings], bool] | None = None
    details: bool = False  # whether to report Details


class Search:
    def __init__(self, evaluator: Evaluator, settings: Settings, threads: int, size: int, seed: int | None) -> None:
        """The tree takes at most `size` bytes."""
        self.evaluator = evaluator
        self.evaluation_seconds = 0.0
        self.tree = new_tree(size, evaluator.shape, threads * evaluator.batch)
        self._is_recomputed = evaluator.steps.back_up is recompute  # Plain averages cannot be rebuilt, nor shared.
        self.settings = settings
        self._threads = threads
        self._seed = seed
        self._leaves = np.zeros((threads, 0), LEAF)
        self._visit_seconds = 0.0
        self._report_at = math.inf
        self._kept = 0
        self.clear()

    @property
    def settings(self) -> Settings:
        """After changing them, `clear` the search: its tree holds values that the old ones gave."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings = settings
        self.tree.header.settings = np.array(astuple(settings), SETTINGS)
        self.tree.header.settings["transpositions"] *= self._is_recomputed

    def clear(self) -> None:
        """Forget everything, and start the random numbers again."""
        self._root: tuple[Game, Colour, tuple[Avoid, ...]] | None = None
        self.evaluator.clear()
        self.evaluator.error = None
        self._randoms = [new_random(seed) for seed in np.random.SeedSequence(self._seed).spawn(self._threads)]

    def prepare(self, position: Position) -> None:
        """Get the evaluator ready for a size of board, and time it."""
        self.evaluation_seconds = self.evaluator.prepare(position)

    def run(
        self,
        game: Game,
        colour: Colour,
        limits: Limits,
        avoid: Sequence[Avoid] = (),
        report: Callable[[Analysis], None] | None = None,
        interval: float = math.inf,
        noise: Callable[[Array], Array] | None = None,
    ) -> Analysis:
        """Search for `colour`'s move, calling `report` every `interval` seconds.

        With `noise`, it starts a new tree, and puts the root's priors through that function.
        """
        header = self.tree.header
        root = self.tree.nodes[0]
        if self.evaluator.error:  # The tree and the cache hold what it said then.
            self.clear()
        if noise:
            self._root = None
        if (advantage := self.settings.black_advantage(colour)) != self.evaluator.advantage:
            self._root = None
            self.evaluator.clear()
            self.evaluator.advantage = advantage
        has_moved = self._set_root(game, colour, tuple(avoid))
        self._kept = int(root["visits"])
        loops = self._loops()

        # One visit first, as the centre needs the root's score. The other threads can only help to evaluate it.
        self._visit_once(loops if self.evaluator.visits_per_leaf else loops[:1])
        if has_moved:
            header.score_centre = _CENTRE_SHARE * root["mean"]["score"]
            self._recompute()
        if noise:
            edges = edges_of(self.tree, 0)
            edges["prior"] = noise(edges["prior"])
            edges[:] = edges[np.argsort(-edges["prior"], kind="stable")]

        def analysis() -> Analysis:
            return summarise(self.tree, self.settings, limits.details)

        self._search(loops, limits, report and (lambda: report(analysis())), interval)
        return analysis()

    def _visit_once(self, loops: Sequence[Callable[[], None]]) -> None:
        """Make a visit and time it. Only a new root's is surely an evaluation: others may come from the cache."""
        began = time.monotonic()
        self._search(loops, Limits(self._kept + 1))
        seconds = time.monotonic() - began
        if not self._kept:  # The machine may have been busy when `prepare` timed one.
            self.evaluation_seconds = min(self.evaluation_seconds, seconds * len(loops))
        self._visit_seconds = max(seconds, self.evaluation_seconds)

    def _loops(self) -> list[Callable[[], None]]:
        """Return what each thread runs."""
        evaluator = self.evaluator
        header = self.tree.header
        batch = min(round(self.settings.batch) or evaluator.batch, most_leaves(self.tree) // self._threads)
        if self._leaves.shape[1] != batch:
            self._leaves = np.zeros((self._threads, batch), LEAF)
        header.leaves = self._leaves.size
        header.visits_per_leaf = evaluator.visits_per_leaf
        return [
            partial(run_loop, evaluator.steps, self.tree, leaves, random, evaluator.state(header.root, thread))
            for thread, (leaves, random) in enumerate(zip(self._leaves, self._randoms, strict=True))
        ]

    def _search(
        self,
        loops: Sequence[Callable[[], None]],
        limits: Limits,
        report: Callable[[], None] | None = None,
        interval: float = math.inf,
    ) -> None:
        """Run the loops up to the limits, and make room whenever the tree is full."""
        header = self.tree.header
        header.stop = False
        header.started = self.tree.nodes[0]["visits"]
        header.visit_limit = min(limits.visits or MAX_VISITS, MAX_VISITS)
        # Self-play's searches are so short that starting a thread would be felt.
        is_brief = (header.visit_limit - header.started - 1) * self._visit_seconds < _BRIEF_SECONDS
        is_unwatched = len(loops) == 1 and is_brief and limits == Limits(limits.visits) and not report
        self._report_at = time.monotonic() + interval
        while header.started < header.visit_limit and not header.stop and not self._must_stop(limits):
            if header.full:
                make_room(self.tree)
                self._recompute()
                header.full = False
            if is_unwatched:
                loops[0]()
            else:
                self._watch(loops, limits, report, interval)
        if self.evaluator.error:
            raise self.evaluator.error

    def _watch(
        self, loops: Sequence[Callable[[], None]], limits: Limits, report: Callable[[], None] | None, interval: float
    ) -> None:
        """Run the loops on threads until they end, and stop them at the limits."""
        with ThreadPoolExecutor(len(loops)) as pool:
            try:
                running = [pool.submit(loop) for loop in loops]
                while wait(running, min(_POLL_SECONDS, self._seconds_left(limits))).not_done:
                    if self._must_stop(limits):
                        self.tree.header.stop = True
                        break
                    if report and time.monotonic() >= self._report_at:
                        report()
                        self._report_at = time.monotonic() + interval
                for thread in running:
                    thread.result()
            except BaseException:
                self.tree.header.stop = True
                raise

    def _recompute(self) -> None:
        if self._is_recomputed:
            recompute_all(self.tree, nodes_under(self.tree, 0))

    def _seconds_left(self, limits: Limits) -> float:
        # A visit that has begun must end, which matters with a large network.
        return max(limits.until - self._visit_seconds - time.monotonic(), 0)

    def _must_stop(self, limits: Limits) -> bool:
        if self.evaluator.error or not self._seconds_left(limits) or (limits.should_stop and limits.should_stop()):
            return True
        return bool(limits.is_enough and limits.is_enough(read_standings(self.tree, self._kept)))

    def _set_root(self, game: Game, colour: Colour, avoid: tuple[Avoid, ...]) -> bool:
        """Move the root to a position, keeping its subtree if there is one. Return whether it moved."""
        tree = self.tree
        header = tree.header
        barred = np.zeros_like(header.avoid_until)
        for rule in avoid:
            points = [game.point(vertex) for vertex in rule.vertices]
            barred[rule.colour, points] = np.maximum(barred[rule.colour, points], min(rule.depth, MAX_DEPTH))
        index = self._find(game, colour, avoid)
        self._root = None  # in case we are interrupted
        if index != 0:
            header.root = game.position(colour)
            header.avoid_until = barred
            header.avoid_depth = barred.max()
            header.full = False
        if index is None:
            tree.nodes[0] = 0
            tree.nodes[0]["to_move"] = colour
            header.node_count = 1
            header.edge_count = 0
            if self.settings.transpositions:
                tree.table["node"] = 0
        elif index:
            keep_subtree(tree, index)
            complete_root(tree, self.evaluator.shape.kept_moves)
        self._root = game.copy(), colour, avoid
        return index != 0

    def _find(self, game: Game, colour: Colour, avoid: tuple[Avoid, ...]) -> int | None:
        """Return the expanded node of a position, if the tree has it."""
        if self._root is None:
            return None
        old, to_move, old_avoid = self._root
        known = len(old.history)
        if game.history[:known] != old.history or _terms(game) != _terms(old):
            return None
        if (avoid or old_avoid) and (avoid != old_avoid or len(game.history) > known):
            return None
        index = 0
        for step in game.history[known:]:
            if not isinstance(step, Move) or step.colour != to_move:
                return None
            edges = edges_of(self.tree, index)
            index = int(edges["child"][edges["move"] == game.point(step.vertex)].sum())
            to_move = to_move.opponent
            if index == 0:
                return None
        return index if to_move == colour and len(edges_of(self.tree, index)) else None


def _terms(game: Game) -> tuple[object, ...]:
    return game.width, game.height, game.komi, game.rules, game.handicap
