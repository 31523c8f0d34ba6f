"""`goengine score`."""

import sys

import click

from goengine.cli.options import SearchOptions, search_options
from goengine.cli.record_files import games_in, komi_option, label
from goengine.errors import GoError

OPEN_SHARE = 0.12  # of the board; a finished game has fewer points than this that belong to nobody


@click.command(short_help="Find the dead stones of a finished game, and count it.")
@click.argument("file")
@komi_option
@search_options
def score(file: str, komi: float | None, options: SearchOptions) -> None:
    """Show the dead stones, the territory and the result of a finished game.

    FILE is an SGF, GIB, NGF or UGF record, or - for standard input.
    """
    from rich.text import Text

    from goengine.cli.console import new_console, progress_bar
    from goengine.engine.judge import final_count
    from goengine.review import terminal, wording

    games = games_in(file)
    try:
        record = next(games)
        if isinstance(record, GoError):
            raise record
        record = record.with_komi(komi)
        game = record.game(rules=options.rules)
    except GoError as error:
        raise GoError(f"{label(file)}: {error}") from error
    with progress_bar("Counting (the first run compiles)"):
        count = final_count(game)

    notes = record.notes + wording.assumptions(record, game, options.rules)
    if next(games, None):
        notes.append("The file holds more games; this is the first.")
    if len(count.dame) > OPEN_SHARE * game.width * game.height:
        notes.append(f"The game looks unfinished: {len(count.dame)} points count for nobody. Try `goengine analyze`.")
    if "RE" in record.info:
        notes.append(f"The record's own result is {record.info['RE']}.")
    console = new_console(sys.stdout)
    console.print(Text(f"{label(file)}: {wording.settings(game)}"))
    terminal.show_notes(console, notes)
    console.print()
    terminal.show_count(console, game, count)


# The other search options are accepted, so that one command line or file serves every command, but change no count.
for option in score.params:
    if isinstance(option, click.Option):
        option.hidden = option.name not in ("komi", "rules")
