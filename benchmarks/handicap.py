"""White against GNU Go at a large handicap, once for each group of settings.

    python benchmarks/handicap.py --results FILE [--size 13] [--stones 6 9] [--games 20] dynamic_komi=0 dynamic_komi=0.8

It plays `--games` games at each handicap with each group, which is KEY=VALUE,KEY=VALUE, and resumes from FILE. Nobody
resigns, so that every game has a margin. The rules are Chinese and komi is 0.5.
"""

import argparse
import json
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

from goengine import Engine, Game
from goengine.arena.client import GtpClient
from goengine.arena.statistics import Z95, score_interval
from goengine.board.handicap import fixed_handicap


def white_margin(engine: Engine, size: int, stones: int, level: int, seed: int) -> float:
    command = f"gnugo --mode=gtp --level={level} --seed={seed + 1} --chinese-rules --never-resign"
    with GtpClient(command) as gnugo:
        game = Game(size, 0.5, "chinese")
        game.place_handicap(fixed_handicap(stones, size, size))
        for line in (f"boardsize {size}", f"komi {0.5 + stones}", f"fixed_handicap {stones}"):
            gnugo.send(line)
        while game.passes < 2 and len(game.moves) < 2 * size * size:
            game.play("white", vertex := engine.choose_move(game).vertex)
            gnugo.send(f"play white {vertex}")
            if game.passes < 2:
                game.play("black", gnugo.send("genmove black"))
    return -engine.judge(game).lead


def summary(margins: list[float]) -> str:
    games = len(margins)
    wins = sum(margin > 0 for margin in margins)
    low, high = score_interval(wins, games)
    reach = Z95 * stdev(margins) / games**0.5 if games > 1 else float("inf")
    return f"won {wins} of {games} ({low:.0%} to {high:.0%}), mean margin {fmean(margins):+.1f} +- {reach:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="+")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--network")
    parser.add_argument("--stones", type=int, nargs="+", default=[6, 9])
    for name, default in {"size": 13, "games": 20, "visits": 32, "level": 1, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    options.results.touch()
    played = {tuple(key): margin for *key, margin in map(json.loads, options.results.read_text().splitlines())}
    margins = defaultdict(list)
    seeds = range(options.seed, options.seed + options.games)
    for seed, stones, group in product(seeds, options.stones, options.groups):
        key = (options.network, options.size, options.visits, options.level, stones, group, seed)
        if key not in played:
            settings = dict(each.split("=") for each in group.split(","))
            engine = Engine(
                options.network, threads=1, visits=options.visits, seed=seed, settings=settings, resign=False
            )
            played[key] = white_margin(engine, options.size, stones, options.level, seed)
            with options.results.open("a") as file:
                print(json.dumps([*key, played[key]]), file=file)
        margins[group, str(stones)].append(played[key])
        margins[group, "all"].append(played[key])
    for (group, handicap), each in sorted(margins.items()):
        print(f"{group}, {handicap} stones: {summary(each)}")


if __name__ == "__main__":
    main()
