"""Whole games between levels, without resignation: the margins, and the first level's time for a move.

    python -m benchmarks.level_games LEVEL OPPONENT... [--games 10] [--size 19] [--handicap 0]

The colours alternate, except that with a handicap the opponent is always Black.
"""

import argparse
import time

import numpy as np

from goengine import Engine, Game
from goengine.board.handicap import free_handicap
from goengine.board.points import Colour


def play(game: Game, engines: dict[Colour, Engine]) -> dict[Colour, list[float]]:
    """Play to the end, and return the seconds that each move took."""
    seconds: dict[Colour, list[float]] = {colour: [] for colour in Colour}
    while game.passes < 2:
        began = time.perf_counter()
        vertex = engines[game.to_move].choose_move(game).vertex
        seconds[game.to_move].append(time.perf_counter() - began)
        game.play(game.to_move, vertex)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level")
    parser.add_argument("opponents", nargs="+")
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--size", type=int, default=19)
    parser.add_argument("--handicap", type=int, default=0)
    options = parser.parse_args()

    for opponent in options.opponents:
        ours, theirs = (
            Engine(level=level, threads=1, memory=1, resign=False, seed=seed)
            for seed, level in enumerate((options.level, opponent))
        )
        for engine in (ours, theirs):
            engine.warm_up(game=Game(options.size))
        margins = []
        seconds = []
        for number in range(options.games):
            game = Game(options.size, komi=0.5 if options.handicap else 7.5)
            if options.handicap:
                game.place_handicap(free_handicap(options.handicap, options.size, options.size))
            colour = Colour.WHITE if options.handicap or number % 2 else Colour.BLACK
            seconds += play(game, {colour: ours, colour.opponent: theirs})[colour]
            margins.append(colour.sign * ours.judge(game).lead)
        print(
            f"against {opponent}: {sum(margin > 0 for margin in margins)} wins in {len(margins)}, "
            f"median margin {np.median(np.abs(margins)):g} of {sorted(margins)}; "
            f"a move takes {np.mean(seconds):.3f} s, and at most {max(seconds):.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
