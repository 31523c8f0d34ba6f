"""`goengine solve`."""

import json
import sys
from collections import Counter
from pathlib import Path

import click

from goengine.cli.options import SearchOptions, search_options
from goengine.cli.record_files import STANDARD_INPUT, all_games, label
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.solver.allowance import DEFAULT_SECONDS


@click.command(short_help="Solve life-and-death problems, or a group in a game.")
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option("--target", metavar="VERTEX", help="A stone of the chain at stake.  [default: worked out]")
@click.option("--region", metavar="A1:H7", help="Two corners of where to play.  [default: around the stones]")
@click.option(
    "--to-move",
    type=click.Choice(["black", "white", "b", "w"], case_sensitive=False),
    help="Who moves first.  [default: as the file says, else black]",
)
@click.option("--move", metavar="N", type=click.IntRange(1), help="Take the position before move N of a game.")
@click.option("--try", "tried", metavar="LINE", help="Judge your own moves, such as B2,A2; the players take turns.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each problem.")
@click.option("--sgf", metavar="OUT", help="Write the problems with right and wrong lines; - is standard output.")
@click.option("--force", is_flag=True, help="Let OUT replace a file that `solve` did not write.")
@search_options
def solve(
    files: tuple[str, ...],
    target: str | None,
    region: str | None,
    to_move: str | None,
    move: int | None,
    tried: str | None,
    as_json: bool,
    sgf: str | None,
    force: bool,
    options: SearchOptions,
) -> None:
    """Solve the problems in SGF files, in folders of them, or on standard input (-).

    A problem takes up to 10 seconds, or --seconds. The answer says whether it is proved or only the search's opinion.
    For a group in a game, give --move and --target.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("name a problem, such as problem.sgf")
    from goengine.cli.console import new_console, progress_bar
    from goengine.cli.outputs import is_standard_output
    from goengine.records.problems import posed_game, solution_to_sgf
    from goengine.terminal.solution import show_solution

    files = files or (STANDARD_INPUT,)
    is_printed = sgf is not None and is_standard_output(sgf)
    if is_printed and as_json:
        raise GoError("only one of --json and --sgf can go to standard output")
    if sgf is not None and not is_printed:
        _check_output(sgf, files, force)
    line = tried.replace(",", " ").split() if tried is not None else []
    if tried is not None and not line:
        raise GoError("--try takes moves, such as B2,A2")
    engine = options.with_network(DEFAULT_SECONDS).new_engine(cluster=None)
    console = new_console(sys.stdout)
    seen = Counter[str]()
    trees = []
    solved = status = 0
    try:
        for source, record in all_games(files, leave_out=[sgf] if sgf else []):
            seen[source] += 1
            title = source if seen[source] == 1 else f"{source}, problem {seen[source]}"
            try:
                if isinstance(record, GoError):
                    raise record
                game = posed_game(record, move)
                if game.moves and not record.is_diagram and not (target or region):
                    raise GoError("this is a game and not a problem; name a group with --target, and a --move")
                with progress_bar("Solving" if solved else "Solving (the first run compiles)"):
                    solution = engine.solve(
                        game, to_move, target=target, region=region, tried=line, variations=sgf is not None
                    )
            except GoError as error:
                click.echo(f"Error: {source if isinstance(record, GoError) else title}: {error}", err=True)
                status = 1
                continue
            if sgf is not None:
                trees.append(solution_to_sgf(game, solution, record.info.get("GN", title)))
            if as_json:
                click.echo(json.dumps({"file": source, "number": seen[source], **solution.to_json()}))
            elif not is_printed:
                notes = list(record.notes)
                if not (to_move or record.moves or any(each.to_move for each in record.setups.values())):
                    notes.append("The file does not say who moves; --to-move changes that.")
                console.line(min(solved, 1))
                show_solution(console, title, game, solution, notes, len(line))
            solved += 1
    finally:  # Ctrl-C keeps what has been solved.
        if is_printed:
            click.echo(b"".join(trees), nl=False)
        elif sgf is not None and trees:
            write_atomically(Path(sgf), b"".join(trees))
    sys.exit(status)


def _check_output(name: str, inputs: tuple[str, ...], force: bool) -> None:
    from goengine.cli.outputs import check_output
    from goengine.records.problems import is_solutions

    check_output(name, inputs, force=True)
    path = Path(name)
    if path.is_file() and path.stat().st_size and not (force or is_solutions(path)):
        raise GoError(f"{label(name)} holds something other than solutions; choose another name, or give --force")


# These are accepted, so that one command line or file serves every command, but change no answer.
_UNUSED = ("value_network", "preset", "rollouts", "ensemble", "device", "cluster", "rules", "assignments")
for option in solve.params:
    if isinstance(option, click.Option):
        option.hidden = option.name in _UNUSED
