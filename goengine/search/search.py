"""The search as Python sees it: it sets the root, starts the threads, watches the limits and reports."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np

from goengine.board.game import Game, Move
from goengine.board.points import Colour
from goengine.board.position import Position
from goengine.jit.kernel import Array
from goengine.jit.memory import new_record
from goengine.jit.random import new_random
from goengine.search.analysis import Analysis, Avoid, Race
from goengine.search.evaluator import Evaluator
from goengine.search.pruning import keep_subtree, make_room
from goengine.search.report import read_race, summarise
from goengine.search.settings import Settings
from goengine.search.tree import MAX_DEPTH, WORKER, new_tree

_POLL_SECONDS = 0.01
_BRIEF_SECONDS = 0.1  # A search that is surely shorter than this may ignore Ctrl-C until it ends.
_SHARED_SECONDS = 0.003  # An evaluation that takes longer is worth starting threads for.
_CENTRE_SHARE = 0.8  # The dynamic score term is centred a little nearer to zero than the expected score.


@dataclass(frozen=True)
class Limits:
    """The search stops at the first of these, and always makes one visit."""

    visits: int | None = None  # at the root, counting those that were kept from earlier searches
    until: float = math.inf  # by time.monotonic()
    should_stop: Callable[[], bool] | None = None
    is_enough: Callable[[Race], bool] | None = None
    details: bool = False  # whether to report Details, for which no subtree of an earlier search can be used


class Search:
    def __init__(self, evaluator: Evaluator, settings: Settings, threads: int, size: int, seed: int | None) -> None:
        """The tree takes at most `size` bytes."""
        self.evaluator, self._seed = evaluator, seed
        self.tree = new_tree(size, evaluator.shape, threads)
        self.settings = settings
        self._workers = [new_record(WORKER) for _ in range(threads)]
        self.evaluation_seconds = self._visit_seconds = 0.0
        self._kept = 0
        self._advantage = 0.0  # under which the tree and the cache were filled
        self.clear()

    @property
    def settings(self) -> Settings:
        """After changing them, `clear` the search: its tree holds values that the old ones gave."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings, self.tree.header.settings = settings, settings.to_record()

    def clear(self) -> None:
        """Forget everything, and start the random numbers again."""
        self._root: tuple[Game, Colour, tuple[Avoid, ...]] | None = None
        self.evaluator.clear()
        for worker, seed in zip(
            self._workers, np.random.SeedSequence(self._seed).spawn(len(self._workers)), strict=True
        ):
            worker.random = new_random(seed)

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
        header, root = self.tree.header, self.tree.nodes[0]
        if noise or root["in_flight"]:  # Only an evaluator that failed leaves visits unfinished.
            self._root = None
        self._set_advantage(self.settings.black_advantage(colour))
        changed = self._set_root(game, colour, tuple(avoid), limits.details)
        loops = [self.evaluator.loop(self.tree, worker, index) for index, worker in enumerate(self._workers)]

        # One visit first, as the centre needs the root's score. The other threads can only help to evaluate it.
        header.stop, header.started, header.visit_limit = False, root["visits"], root["visits"] + 1
        header.full, self._kept = False, int(root["visits"])
        while header.started < header.visit_limit:
            self._make_room_if_full()
            began = time.monotonic()
            with ThreadPoolExecutor(len(loops)) as pool:
                for loop in loops[1:] if self.evaluation_seconds > _SHARED_SECONDS else ():
                    pool.submit(loop)
                loops[0]()
            self._visit_seconds = max(time.monotonic() - began, self.evaluation_seconds)
        if changed:
            header.score_centre = _CENTRE_SHARE * root["mean"]["score"]
            self.evaluator.rescale(self.tree)
        if noise:
            edges = self.tree.edges[root["first_edge"] :][: root["edge_count"]]
            edges["prior"] = noise(edges["prior"])
            edges[:] = edges[np.argsort(-edges["prior"], kind="stable")]

        header.visit_limit = min(limits.visits or 2**62, 2**62)
        is_brief = (header.visit_limit - header.started) * self._visit_seconds < _BRIEF_SECONDS
        if len(loops) == 1 and is_brief and limits == Limits(limits.visits) and not report:
            loops[0]()  # Self-play's searches are so short that starting a thread would be felt.
        if header.started < header.visit_limit:
            self._watch(loops, limits, report, interval)
        return summarise(self.tree, self._workers, self.settings)

    def _watch(
        self,
        loops: Sequence[Callable[[], None]],
        limits: Limits,
        report: Callable[[Analysis], None] | None,
        interval: float,
    ) -> None:
        """Run the threads, and stop them at the limits."""
        header = self.tree.header
        next_report = time.monotonic() + interval
        with ThreadPoolExecutor(len(loops)) as pool:
            try:
                while header.started < header.visit_limit and not self._must_stop(limits):
                    self._make_room_if_full()
                    running = [pool.submit(loop) for loop in loops]
                    while wait(running, min(_POLL_SECONDS, self._seconds_left(limits))).not_done:
                        if self._must_stop(limits):
                            header.stop = True
                            break
                        if report and time.monotonic() >= next_report:
                            report(summarise(self.tree, self._workers, self.settings))
                            next_report = time.monotonic() + interval
                    for thread in running:
                        thread.result()
                    if header.stop:
                        break
            finally:
                header.stop = True

    def _make_room_if_full(self) -> None:
        if self.tree.header.full:
            make_room(self.tree)
            self.evaluator.rescale(self.tree)
            self.tree.header.full = False

    def _seconds_left(self, limits: Limits) -> float:
        # A visit that has begun must end, which matters with a large network.
        return max(limits.until - self._visit_seconds - time.monotonic(), 0)

    def _must_stop(self, limits: Limits) -> bool:
        if not self._seconds_left(limits) or (limits.should_stop and limits.should_stop()):
            return True
        return bool(limits.is_enough and limits.is_enough(read_race(self.tree, self._kept)))

    def _set_advantage(self, advantage: float) -> None:
        self.evaluator.advantage = advantage
        if advantage != self._advantage:
            self._advantage = advantage
            self._root = None
            self.evaluator.clear()

    def _set_root(self, game: Game, colour: Colour, avoid: tuple[Avoid, ...], details: bool) -> bool:
        """Move the root to a position, keeping its subtree if there is one. Return whether it moved."""
        tree, header = self.tree, self.tree.header
        barred = np.zeros_like(header.avoid_until)
        for rule in avoid:
            points = [game.point(vertex) for vertex in rule.vertices]
            barred[rule.colour, points] = np.maximum(barred[rule.colour, points], min(rule.depth, MAX_DEPTH))
        index = self._find(game, colour, avoid)
        if details and (index or not header.is_detailed):
            index = None
        header.is_detailed = details
        self._root = None  # in case we are interrupted
        if index is None:
            tree.nodes[0] = 0
            tree.nodes[0]["to_move"], tree.nodes[0]["parent"] = colour, -1
            header.node_count, header.edge_count = 1, 0
        elif index:
            keep_subtree(tree, index)
        if index != 0:
            header.root, header.avoid_until, header.avoid_depth = game.position(colour), barred, barred.max()
            header.move_leaves = 0
            for worker in self._workers:
                worker.ownership_count, worker.ownership_sum = 0, 0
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
        nodes, index = self.tree.nodes, 0
        for step in game.history[known:]:
            if not isinstance(step, Move) or step.colour != to_move:
                return None
            edges = self.tree.edges[nodes[index]["first_edge"] :][: nodes[index]["edge_count"]]
            index, to_move = int(edges["child"][edges["move"] == game.point(step.vertex)].sum()), to_move.opponent
            if index == 0:
                return None
        return index if to_move == colour and nodes[index]["edge_count"] else None


def _terms(game: Game) -> tuple[object, ...]:
    return game.width, game.height, game.komi, game.rules, game.handicap
