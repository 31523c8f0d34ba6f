"""The time manager against an even split of the same clock, on real clocks: four kinds, with and without time_left.

    python benchmarks/clocks.py --results DIR [--games 26] [--load]

It plays `--games` games on 9x9 for each of the eight cases, two at a time, and resumes from DIR. With `--load`, three
games share two cores.
"""

import argparse
import json
import shlex
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

from goengine.arena.statistics import score_interval

CLOCKS = {"absolute": "10", "canadian": "5+2/10", "byoyomi": "5+0.25x3", "fischer": "4+0.2"}
GOENGINE = [sys.executable, "-m", "goengine"]
MANAGED = [*GOENGINE, "gtp", "--threads", "1"]
EVEN = [*MANAGED, *(f"--set=time_{each}" for each in ("boost=1", "middle=0", "stretch=1", "haste=0"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--games", type=int, default=26)
    parser.add_argument("--load", action="store_true")
    options = parser.parse_args()

    total: Counter[str] = Counter()
    for seed, (kind, reports) in enumerate(product(CLOCKS, (True, False))):
        folder = options.results / f"{kind}-{'with' if reports else 'without'}-time-left"
        command = [*GOENGINE, "match", shlex.join(MANAGED), shlex.join(EVEN), "--size=9", "--komi=7", "--json"]
        command += [f"--time={CLOCKS[kind]}", f"--games={options.games}", f"--seed={seed}", f"--results={folder}"]
        command += [f"--parallel={2 + options.load}", *["--no-time-left"] * (not reports)]
        result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        endings = [json.loads(path.read_bytes())["ending"] for path in folder.glob("game-*.json")]
        counts = {key: result[key] for key in ("wins", "losses", "draws")} | {"lost on time": endings.count("time")}
        print(folder.name, counts, "seconds a move", result["seconds_per_move"], flush=True)
        total.update(counts)
    points = total["wins"] + total["draws"] / 2
    games = total["wins"] + total["losses"] + total["draws"]
    low, high = score_interval(points, games)
    print(dict(total), f"score {points / games:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
