"""AlphaGo Zero's loop: the best network plays itself, a candidate learns from the games, and a match picks the best."""

import math
import time
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from goengine.arena.statistics import estimate_elo
from goengine.engine.warmup import compile_preset
from goengine.jobs.shared import share
from goengine.network.archive import save_network
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.training.network_trainer import NetworkTrainer
from goengine.training.recipe import ZeroRecipe
from goengine.training.resignation import REMEMBERED, calibrate
from goengine.training.samples import joined, sample_count
from goengine.training.self_play import Played, SearchSetup, gate_games, self_play

_POINTS_PER_JOB = 4 * 49  # a job's games, times the board's area
_PROMOTION = 0.55  # of the points
# The window grows, so that the first, nearly random games are soon forgotten.
_FIRST_WINDOW = 3000
_WINDOW_GROWTH = 0.35
_GATHERING = 0.7  # the most of the time left that a round's self-play takes
_OVERTIME = 30  # seconds that the last gate may take, so that what was learned last is not lost


class SelfPlayTraining(NetworkTrainer):
    method = "zero"
    losses: ClassVar = {"policy": 1.0, "outcome": 1.0, "margin": 0.3, "ownership": 1.5}
    report = "{games:,} games; loss {loss:.3f}; {gate_points:g} of {gate_games} against the best; {elo:+.0f} Elo"

    _recipe: ZeroRecipe

    def _open(self) -> None:
        super()._open()
        recipe = self._recipe
        # Until a candidate has passed the gate, the first weights are the best, and nothing can have been lost.
        if not (self._run.best.exists() or any(line["promoted"] for line in self.progress.metrics)):
            save_network(self._initial, self._run.best)
        self._setup = SearchSetup(*recipe.setup, recipe.visits, recipe.device)
        self._games_a_job = max(_POINTS_PER_JOB // max(recipe.size, 7) ** 2, 1)
        compile_preset("zero", recipe.device)  # once, and not in each worker

    def _round(self) -> None:
        recipe = self._recipe
        progress = self.progress
        best = share(load_network(self._run.best))
        threshold = calibrate(progress.lowest)
        number = progress.orders
        games = [game for games in self._gather(self._self_play_jobs(best, threshold)) for game in games]
        if not games:
            return
        samples = joined([game.samples for game in games])
        progress.games = progress.games + len(games)
        progress.labelled = progress.labelled + sample_count(samples)
        progress.lowest = [*progress.lowest, *(game.lowest for game in games if game.lowest is not None)][-REMEMBERED:]
        measured = self._measure(samples)  # while they are still unseen
        self._window.capacity = min(round(_FIRST_WINDOW + _WINDOW_GROWTH * progress.labelled), recipe.window)
        self._window.add(number, samples)
        self._learn(recipe.reuse * sample_count(samples))
        progress.note(measured | {"resign_winrate": threshold} | self._gate(best))

    def _self_play_jobs(self, best: Network, threshold: float) -> Iterator[partial[list[Played]]]:
        wanted = self._recipe.round_games
        has_time = self._part_of_the_time(_GATHERING)
        job = partial(self_play, self._setup, best)
        cut_off = time.monotonic() + _GATHERING * (self._run_ends() - time.monotonic())
        if not self.progress.steps:  # However short a run is, it learns from one game.
            yield partial(job, 1, threshold, math.inf, self._next_seed())
            wanted -= 1
        for start in range(0, wanted, self._games_a_job):
            if has_time():
                games = min(self._games_a_job, wanted - start)
                yield partial(job, games, threshold, cut_off - time.monotonic(), self._next_seed())

    def _gate(self, best: Network) -> dict[str, float]:
        """Play the candidate against the best. Games that there is no time for count as lost."""
        candidate = self.network()
        wanted = math.ceil(self._recipe.gate_games / 2)
        each = max(self._games_a_job // 2, 1)
        job = partial(gate_games, self._setup, share(candidate), best)
        until = max(self._run_ends(), time.monotonic()) + _OVERTIME
        jobs = (
            partial(job, min(each, wanted - start), seconds, self._next_seed())
            for start in range(0, wanted, each)
            if (seconds := until - time.monotonic()) > 0
        )
        pairs = [points for pairs in self._gather(jobs) for points in pairs]
        elo = self.progress.metrics[-1]["elo"] if self.progress.metrics else 0
        if is_promoted := sum(pairs) >= _PROMOTION * 2 * wanted:
            save_network(candidate, self._run.best)
            elo += estimate_elo(sum(pairs), 2 * len(pairs)) or 0
        return {"gate_games": 2 * len(pairs), "gate_points": sum(pairs), "promoted": int(is_promoted), "elo": elo}
