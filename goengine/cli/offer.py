"""Offering the recommended network to someone whose review has only the built-in one."""

import os
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import click

from goengine.cli.networks import MIRROR_VARIABLE, fetch_with_bar
from goengine.errors import GoError
from goengine.files import data_folder
from goengine.network.catalogue import BUILTIN_NAME, DOWNLOADS, RECOMMENDED
from goengine.network.choice import candidates

_DECLINED = "download-declined"  # an empty file in the data folder
_WEAKNESS = "The built-in network misjudges large fights."
_COMMAND = f"goengine networks get {RECOMMENDED}"


def offer_network(width: int, height: int) -> None:
    """Before a review on a terminal, ask whether to download, unless the answer was once no. A failure is one line."""
    declined = data_folder() / _DECLINED
    if not _is_terminal() or os.path.exists(declined) or not _has_only_builtin(width, height):
        return
    download = DOWNLOADS[RECOMMENDED]
    mirror = os.environ.get(MIRROR_VARIABLE)
    click.echo(f"{_WEAKNESS} KataGo's {RECOMMENDED} is far stronger.", err=True)
    source = mirror or urlsplit(download.folder_url).hostname
    click.echo(f"It is {download.size / 1e6:.0f} MB, from {source}, under {download.licence}.", err=True)
    if click.confirm("Download it now?", default=True, err=True):
        try:
            fetch_with_bar(download, mirror)
        except (GoError, OSError) as error:
            click.echo(f"Going on with the built-in network: {error}", err=True)
    else:
        click.echo(f"To get it later, run: {_COMMAND}", err=True)
        with suppress(OSError):
            declined.parent.mkdir(parents=True, exist_ok=True)
            declined.touch()


def mention_network(width: int, height: int) -> None:
    """After a review where nobody could be asked, say in one line how to get the network."""
    if not _is_terminal() and _has_only_builtin(width, height):
        size = DOWNLOADS[RECOMMENDED].size
        click.echo(f"{_WEAKNESS} For a far stronger one ({size / 1e6:.0f} MB), run: {_COMMAND}", err=True)


def _is_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def _has_only_builtin(width: int, height: int) -> bool:
    return list(candidates(width, height)) == [BUILTIN_NAME]
