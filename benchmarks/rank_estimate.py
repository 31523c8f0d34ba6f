"""The rank estimate's error on people's games, from one game and from all five of a player's.

    python -m benchmarks.rank_estimate GAMES

GAMES is an .sgfs file with five games for each player, none of which training saw. In each game the player has a name
in PB or PW, and a rank; the opponent has no name. Over five games, a player's true rank is the mean of the five.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from goengine.arena.statistics import Z95
from goengine.board.points import Colour
from goengine.board.ranks import parse_rank
from goengine.engine.rank_estimate import RankEstimate, RankEstimator
from goengine.records.reading import read_records


def summary(players: list[list[tuple[float, RankEstimate]]]) -> str:
    errors = [np.mean([abs(estimate.rank - rank) for rank, estimate in cases]) for cases in players]
    ranks, middles, lows, highs = np.array([[rank, *estimate] for cases in players for rank, estimate in cases]).T
    return (
        f"mean error {np.mean(errors):.1f} +- {Z95 * np.std(errors) / len(errors) ** 0.5:.1f} ranks in {len(ranks)} "
        f"cases, bias {np.mean(middles - ranks):+.1f}; the interval spans {np.mean(highs - lows):.1f} ranks and holds "
        f"{np.mean((lows <= ranks) & (ranks <= highs)):.0%}; always guessing the median errs by "
        f"{np.abs(ranks - np.median(ranks)).mean():.1f}"
    )


def main() -> None:
    estimator = RankEstimator()
    players = defaultdict(list)
    for record in read_records(Path(sys.argv[1])):
        colour = Colour.BLACK if "PB" in record.info else Colour.WHITE
        evidence = estimator.evidence(record.replay())[colour]
        players[record.info[f"P{colour.letter}"]].append((parse_rank(record.info[f"{colour.letter}R"]), evidence))
    singles = [[(rank, estimator.estimate([each])) for rank, each in games] for games in players.values()]
    print("one game:", summary([[case for case in cases if case[1]] for cases in singles]))
    pairs = [zip(*games, strict=True) for games in players.values()]
    print("five games:", summary([[(np.mean(ranks), estimator.estimate(games))] for ranks, games in pairs]))


if __name__ == "__main__":
    main()
