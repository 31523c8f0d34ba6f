"""Whether the textbook shapes get their known status, with either side first, in 8 symmetries and both colours.

python -m benchmarks.textbook [--name TEXT] [search options]
"""

from itertools import product

import click

from goengine.board.points import Colour
from goengine.cli.options import SearchOptions, search_options
from tests.solver.textbook import CORNERS, EYE_SPACES, shape


@click.command(help=__doc__)
@click.option("--name", "wanted", default="", help="Only the shapes whose names have this.")
@search_options
def main(wanted: str, options: SearchOptions) -> None:
    engine = options.new_engine()
    for name, (diagram, statuses) in (EYE_SPACES | CORNERS).items():
        if wanted not in name:
            continue
        results = []
        for symmetry, defender in product(range(8), Colour):
            game, stones = shape(diagram, symmetry, defender)
            solution = engine.solve(game, defender.opponent, target=stones[-1])
            results += zip((solution.best, solution.otherwise), statuses, strict=True)
        right = sum(found.status == known for found, known in results)
        click.echo(f"{name}: {right} of {len(results)} right, {sum(found.proven for found, _ in results)} proved")


if __name__ == "__main__":
    main()
