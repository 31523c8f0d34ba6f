"""How often the dead stones are exactly right, on finished games with known answers.

python benchmarks/dead_stones.py scoring.jsonl [search options]
"""

import time
from collections import Counter
from pathlib import Path

import click
from cases import read_cases

from goengine.cli.options import SearchOptions, search_options


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@search_options
def main(path: Path, options: SearchOptions) -> None:
    engine = options.new_engine()
    right = Counter[str]()
    asked = Counter[str]()
    slowest = 0.0
    engine.warm_up()
    for case, game in read_cases(path):
        began = time.monotonic()
        count = engine.judge(game)
        slowest = max(slowest, time.monotonic() - began)
        wrong = (count.dead ^ {*case["dead"]}) - {*case.get("either", ())}
        outcomes = dict.fromkeys(("all", f"label {case['label']}", f"theme {case['theme']}"), not wrong)
        if wrong:
            click.echo(f"{case['id']}: wrong about {' '.join(sorted(wrong))}")
        elif "result" in case:
            outcomes["results, where the dead stones are right"] = count.result == case["result"]
        asked.update(outcomes.keys())
        right.update(group for group in outcomes if outcomes[group])
    for group in sorted(asked):
        click.echo(f"{group}: {right[group]} of {asked[group]}")
    click.echo(f"slowest: {slowest:.2f} s")


if __name__ == "__main__":
    main()
