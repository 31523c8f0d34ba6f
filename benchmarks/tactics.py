"""The share of whole-board problems solved, by theme.

python benchmarks/tactics.py tactics.jsonl [search options]
"""

from collections import Counter
from pathlib import Path

import click
from cases import read_cases

from goengine.cli.options import SearchOptions, search_options


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@search_options
def main(path: Path, options: SearchOptions) -> None:
    engine = options.new_engine(resign=False)
    solved = Counter[str]()
    asked = Counter[str]()
    for case, game in read_cases(path):
        if "region" not in case:
            vertex = engine.choose_move(game).vertex
            is_right = vertex in case.get("best", [vertex]) and vertex not in case.get("avoid", [])
            asked.update(["all", case["theme"]])
            solved.update(["all", case["theme"]] * is_right)
    for theme in sorted(asked):
        click.echo(f"{theme}: {solved[theme]} of {asked[theme]}")


if __name__ == "__main__":
    main()
