"""AlphaGo's second stage: a policy plays its earlier selves, and moves toward what it did in the games that it won."""

import time
from functools import partial
from typing import ClassVar

import numpy as np

from goengine.arena.statistics import estimate_elo
from goengine.jobs.shared import share
from goengine.network.archive import save_network
from goengine.network.loading import load_network
from goengine.training.network_trainer import NetworkTrainer
from goengine.training.optimiser import PlainDescent
from goengine.training.policy_games import rewarded_games, trial_games
from goengine.training.recipe import ReinforceRecipe
from goengine.training.samples import joined, rows, sample_cost, sample_count

_ROUND_SECONDS = 30
_PAIRS_PER_JOB = 32
_LEAST_JOBS = 2
_TRIAL_JOBS = 8
_PAIRS_PER_TRIAL = 25
_POOL = 20  # the most versions that are kept, beside the first


class Reinforcement(NetworkTrainer):
    method = "reinforce"
    losses: ClassVar = {"policy_gradient": 1.0}
    optimiser = PlainDescent
    report = "{games:,} games; scores {score:.1%} against the first policy, {elo:+.0f} Elo"

    _recipe: ReinforceRecipe

    def _open(self) -> None:
        super()._open()
        self._folder = self._recipe.run / "pool"
        self._first = share(self._initial)
        self._folder.mkdir(exist_ok=True)
        self._pool = {path: share(load_network(path)) for path in sorted(self._folder.glob("[0-9]*.npz"))}

    def _round(self) -> None:
        ends = time.monotonic() + _ROUND_SECONDS
        losses = self._play_and_learn()
        while time.monotonic() < ends and self._seconds_left():
            losses += self._play_and_learn()
        network = self.network()
        progress = self.progress
        shared = share(network)
        trials = (
            partial(trial_games, self._recipe.setup, shared, self._first, _PAIRS_PER_TRIAL, self._next_seed())
            for _ in range(_TRIAL_JOBS)
        )
        points = sum(self._gather(trials))
        games = 2 * _TRIAL_JOBS * _PAIRS_PER_TRIAL
        if points / games >= max((line["score"] for line in progress.metrics), default=0):
            save_network(network, self._run.best)
        path = self._folder / f"{len(progress.metrics):08}.npz"
        save_network(network, path)
        self._pool[path] = shared
        while len(self._pool) > _POOL:
            del self._pool[oldest := min(self._pool)]
            oldest.unlink()
        progress.note(
            {"loss": float(np.mean(losses)), "score": points / games, "elo": estimate_elo(points, games) or 0}
        )

    def _play_and_learn(self) -> list[float]:
        """Each move is learned from once, by nearly the policy that chose it. Return the losses."""
        progress = self.progress
        random = np.random.default_rng(self._next_seed())
        learner = share(self._learner.twin.to_network())
        pool = [self._first, *self._pool.values()]
        opponents = [pool[index] for index in random.integers(len(pool), size=max(self._executor.workers, _LEAST_JOBS))]
        jobs = (
            partial(rewarded_games, self._recipe.setup, learner, each, _PAIRS_PER_JOB, self._next_seed())
            for each in opponents
        )
        samples = joined(list(self._gather(jobs)))
        count = sample_count(samples)
        progress.games += 2 * _PAIRS_PER_JOB * len(opponents)
        progress.labelled += count
        steps = max(count * sample_cost(self._recipe.size) // (sample_cost(19) * self._recipe.batch), 1)
        parts = np.array_split(random.permutation(count), steps)
        return [self._step(rows(samples, part)) for part in parts]
