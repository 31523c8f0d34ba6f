"""The `goengine` command."""

import difflib
import importlib
import io
import os
import sys
from typing import Any

import click

from goengine import __version__
from goengine.cli.process import INTERRUPTED
from goengine.errors import GoError

# Each is the command of that name in the module of that name, imported only when it is wanted.
COMMANDS = (
    "play",
    "gtp",
    "analyze",
    "score",
    "solve",
    "analysis",
    "match",
    "tournament",
    "tune",
    "bench",
    "warmup",
    "networks",
    "train",
)
ALIASES = {"review": "analyze"}


class _Commands(click.Group):
    def main(self, *args: Any, **settings: Any) -> Any:
        # A name or a path may have letters that the terminal's code page lacks, as under cp1252 on Windows.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*args, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        return getattr(importlib.import_module(f"goengine.cli.{name}"), name) if name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # click suggests only among the commands that are already imported.
        names = [*COMMANDS, *ALIASES]
        if args[0] not in names and not ctx.resilient_parsing:
            close = difflib.get_close_matches(args[0].lower(), names, n=1)
            if os.path.isfile(args[0]):
                close = [f"analyze {args[0]}"]
            ctx.fail(f"No such command {args[0]!r}." + "".join(f" Did you mean {name!r}?" for name in close))
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A GUI starts the engine on a pipe, often with no command; a person at a terminal wants the help.
        names_no_command = not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version"))
        if names_no_command and (args or not sys.stdin.isatty()):
            args = ["gtp", *args]
        return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            raise click.exceptions.Exit(INTERRUPTED) from None
        except GoError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except OSError as error:
            cause = error.strerror or str(error)
            raise click.ClickException(f"{error.filename}: {cause}" if error.filename else cause) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="goengine %(version)s")
def main() -> None:
    """A Go engine for plain CPUs. On a pipe and with no command, it speaks GTP."""
