"""How much of a sudden-death clock two engines leave unspent, in games against each other on real clocks.

    python benchmarks/sudden_death.py --results DIR [--size 9] [--seconds 8] [--games 20] ["COMMAND A" "COMMAND B"]

Both are `goengine gtp --threads 1 --no-resign` unless they are given. It resumes from DIR.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import fmean

GOENGINE = [sys.executable, "-m", "goengine"]
OURS = shlex.join([*GOENGINE, "gtp", "--threads", "1", "--no-resign"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="*", default=[OURS, OURS])
    parser.add_argument("--results", type=Path, required=True)
    for name, default in {"size": 9, "seconds": 8, "games": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()

    terms = [f"--size={options.size}", f"--time={options.seconds}", f"--games={options.games}", "--rules=chinese"]
    subprocess.run([*GOENGINE, "match", *options.commands, *terms, f"--results={options.results}"], check=True)
    games = [json.loads(path.read_bytes()) for path in options.results.glob("game-*.json")]
    print(f"{sum(game['ending'] == 'time' for game in games)} of {len(games)} games were lost on time")
    for side, name in enumerate("AB"):
        left = [1 - game["seconds"][side] / options.seconds for game in games]
        print(f"{name} left {fmean(left):.0%} unspent, from {min(left):.0%} to {max(left):.0%}")


if __name__ == "__main__":
    main()
