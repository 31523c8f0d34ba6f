"""`goengine train levels`: make samples from ranked games, learn the rank policy, and fit the rank estimate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from goengine.archives import save_arrays
from goengine.engine.rank_estimate import LEAST_MOVES, Evidence, RankEstimator
from goengine.errors import GoError
from goengine.folders import open_folder
from goengine.jit.kernel import Array
from goengine.network.move_features import FeatureReader
from goengine.network.rank_policy import RankPolicy, save_rank_policy
from goengine.training.ranked_games import RankedGame, Split, balanced, read_ranked, samples_of, sampling_rates
from goengine.training.run import Run
from goengine.training.samples import load_arrays

_GAMES_PER_FILE = 1000
_PLAYERS_PER_RANK = 14  # that the rank estimate is fitted to
_LEAST_PLAYERS = 8


def train_levels(
    folder: Path, sources: Sequence[Path], positions: int, epochs: int, seed: int, report: Callable[[str], None]
) -> Path:
    """Return the path of the new rank policy. Samples that an earlier run made are used again."""
    from goengine.training.rank_learner import learn

    games = read_ranked(sources)
    training = [game for game in games if game.split == Split.TRAINING]
    calibration = balanced(games, Split.CALIBRATION, _PLAYERS_PER_RANK)
    if not training or len(calibration) < _LEAST_PLAYERS:
        raise GoError("too few games: it takes a few hundred on 19x19 with PC[KGS] and ranks in BR and WR")
    run = Run(folder)
    settings = {"method": "levels", "games": len(games), "--positions": positions, "--seed": seed}
    with open_folder(folder / "run.json", "training") as opened:
        opened.check_settings(settings)
        opened.write_manifest(settings)
        parts = []
        for path in make_samples(training, positions, seed, folder / "data"):
            parts.append(load_arrays(path))
            report(f"{sum(len(part['rank']) for part in parts):,} positions")
        if not parts:
            raise GoError("no position was taken from the games; ask for more with --positions")
        samples = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
        policy = learn(samples, epochs, seed, report).policy()
        report(f"fitting the rank estimate to {len(calibration)} games")
        estimator = fit_estimator(list(study(calibration, policy)))
        save_rank_policy(replace(policy, estimator=estimator), run.best)
    return run.best


def make_samples(games: Sequence[RankedGame], positions: int, seed: int, folder: Path) -> Iterator[Path]:
    """Write the files of samples that are not there yet, and yield the path of each."""
    folder.mkdir(exist_ok=True)
    reader = FeatureReader()
    rates = sampling_rates(games, positions)
    order = np.random.default_rng(seed).permutation(len(games))
    for number, start in enumerate(range(0, len(games), _GAMES_PER_FILE)):
        path = folder / f"{number:04}.npz"
        if not path.exists():
            random = np.random.default_rng([seed, number])
            chosen = order[start : start + _GAMES_PER_FILE]
            samples = [sample for index in chosen for sample in samples_of(games[index], rates[index], reader, random)]
            if not samples:
                continue
            save_arrays(path, {name: np.stack([sample[name] for sample in samples]) for name in samples[0]})
        yield path


def study(games: Sequence[RankedGame], policy: RankPolicy) -> Iterator[tuple[int, Evidence]]:
    """Yield the rank of each ranked player, and what their game shows of them."""
    estimator = RankEstimator(policy)
    for game in games:
        for colour, evidence in estimator.evidence(game.states()).items():
            if colour in game.ranks and evidence.moves >= LEAST_MOVES:
                yield game.ranks[colour], evidence


def fit_estimator(players: Sequence[tuple[int, Evidence]]) -> Array:
    """Return the weights and the constant that turn a game's means into a rank, and then the two variances.

    A regression pulls every answer toward the mean rank. That is undone, since no number of games would remove it.
    """
    ranks = np.array([rank for rank, _ in players])
    moves = np.array([evidence.moves for _, evidence in players])
    means = np.array([[*evidence.means, 1] for _, evidence in players])
    weights = np.linalg.lstsq(means * np.sqrt(moves)[:, None], ranks * np.sqrt(moves))[0]
    slope, intercept = np.polyfit(ranks, means @ weights, 1)
    weights[-1] -= intercept
    weights /= slope
    move_variance, game_variance = np.polyfit(1 / moves, (means @ weights - ranks) ** 2, 1, w=np.sqrt(moves))
    return np.array([*weights, max(game_variance, 0), max(move_variance, 1)])
