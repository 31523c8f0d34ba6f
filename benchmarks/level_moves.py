"""How like people the levels play, on held-out KGS games, by bands of five ranks.

    python -m benchmarks.level_moves GAMES... --referee NETWORK --results FILE [--positions 2000] [--split test]

In each position, the level of the player's own rank moves too. The referee gives the lead, without search, before and
after each move; a gain counts as no loss. Its answers are kept in FILE. Intervals are 95%, by resampling the games.
"""

import argparse
import dbm.dumb
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from goengine import Engine, Game
from goengine.board.points import to_vertex
from goengine.board.ranks import parse_rank, rank_name
from goengine.network.move_features import FeatureReader
from goengine.network.rank_policy import load_rank_policy
from goengine.training.ranked_games import RankedGame, Split, on_scale, read_ranked

LARGE_LOSS = 5
BANDS = ["20k", "15k", "10k", "5k", "1d"]


class Referee:
    def __init__(self, network: str, results: Path) -> None:
        self._engine = Engine(network, threads=1, memory=8)
        self._leads = dbm.dumb.open(str(results), "c")  # noqa: SIM115

    def lead(self, game: Game) -> float:
        key = str(zlib.crc32(repr((self._engine.network_name, game.komi, game.history)).encode()))
        if key not in self._leads:
            self._leads[key] = str(self._engine.evaluate(game).score_lead)
        return float(self._leads[key])

    def loss(self, game: Game, vertex: str) -> float:
        after = game.copy()
        after.play(game.to_move, vertex)
        return max(self.lead(game) + self.lead(after), 0)


def positions(games: list[RankedGame], band: range, count: int) -> Iterator[tuple[int, Game, str, int]]:
    """Yield about `count` moves by players of a band: the game's number, the position, the move and the rank."""
    games = [game for game in games if set(game.ranks.values()) & set(band)]
    turns = [[turn.number for turn in game.turns() if game.ranks.get(turn.colour) in band] for game in games]
    rate = count / sum(map(len, turns))
    for index, (game, numbers) in enumerate(zip(games, turns, strict=True)):
        wanted = {number for number in numbers if zlib.crc32(b"%d" % number + game.text) < rate * 2**32}
        moves = {turn.number: to_vertex(turn.point) for turn in game.turns() if turn.number in wanted}
        for number, state in zip(range(1, max(wanted, default=0) + 1), game.states(), strict=False):
            if number in wanted:
                yield index, state, moves[number], game.ranks[state.to_move]


def compare(name: str, games: np.ndarray, ours: np.ndarray, theirs: np.ndarray, form: str) -> str:
    sums = np.array([np.bincount(games, ours), np.bincount(games, theirs)])
    draws = np.random.default_rng(0).integers(sums.shape[1], size=(1000, sums.shape[1]))
    low, high = np.percentile(np.divide(*sums[:, draws].sum(2)) - 1, [2.5, 97.5])
    change = f"{ours.mean() / theirs.mean() - 1:+.0%} ({low:+.0%} to {high:+.0%})"
    return f"  {name}: {ours.mean():{form}} against {theirs.mean():{form}}, {change}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", type=Path, nargs="+")
    parser.add_argument("--referee", required=True)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--positions", type=int, default=2000)
    parser.add_argument("--split", type=Split, default=Split.TEST)
    parser.add_argument("--bands", nargs="+", default=BANDS, help="the weakest rank of each")
    options = parser.parse_args()

    games = on_scale(read_ranked(options.games), options.split)
    referee = Referee(options.referee, options.results)
    reader = FeatureReader()
    for first in map(parse_rank, options.bands):
        band = range(first, first + 5)
        levels = {rank: Engine(level=rank_name(rank), seed=rank + 100, resign=False, memory=1) for rank in band}
        rows = []
        for index, game, played, rank in positions(games, band, options.positions):
            features = reader.read(game.position())
            chances = load_rank_policy().log_chances(features, [rank])[:, 0]
            hits = [to_vertex(features.points[each.argmax()]) == played for each in (chances, features.priors)]
            chosen = levels[rank].choose_move(game).vertex
            rows.append([index, *hits, referee.loss(game, chosen), referee.loss(game, played)])
        numbers, policy, alone, level, people = np.array(rows).T
        numbers = numbers.astype(int)
        print(f"{rank_name(band[0])} to {rank_name(band[-1])}: {len(rows)} moves in {len(set(numbers))} games")
        print(compare("predicted, against the network alone", numbers, policy, alone, ".1%"))
        print(compare("points lost, against people", numbers, level, people, ".2f"))
        print(compare("large losses", numbers, level > LARGE_LOSS, people > LARGE_LOSS, ".1%"), flush=True)


if __name__ == "__main__":
    main()
