"""`goengine networks`."""

from pathlib import Path

import click

from goengine.errors import GoError
from goengine.network.catalogue import DEFAULT_DOWNLOAD, DOWNLOADS, Download, stem_of, stored_networks
from goengine.network.store import adopt

MIRROR_VARIABLE = "GOENGINE_NETWORKS_URL"


@click.group()
def networks() -> None:
    """List, download and add networks."""


@networks.command("list")
def list_networks() -> None:
    """Show the names that --network accepts.

    They include the networks that came with KataGo or KaTrain.
    """
    stored = stored_networks()
    rows = [(name, path.stat().st_size, str(path)) for name, path in stored.items()]
    for name, download in DOWNLOADS.items():
        if name not in stored:
            rows.append((name, download.size, f"not downloaded: {download.description} ({download.licence})"))
    width = max(len(name) for name, _, _ in rows)
    for name, size, place in rows:
        click.echo(f"{name:{width}}  {size / 1e6:6.1f} MB  {place}")


@networks.command(short_help="Download a network.")
@click.argument("name", default=DEFAULT_DOWNLOAD)
@click.option(
    "--from",
    "folder_url",
    metavar="URL",
    envvar=MIRROR_VARIABLE,
    show_envvar=True,
    help="A mirror: the address of a folder that holds the same file.",
)
def get(name: str, folder_url: str | None) -> None:
    """Download a network (by default b10c128), check it, and print where it is stored.

    For reviews, get b10c384. A download that was cut short resumes.
    """
    if not (download := DOWNLOADS.get(name.lower())):
        raise GoError(f"there is no network {name!r} to download; choose from {', '.join(DOWNLOADS)}")
    fetch_with_bar(download, folder_url)
    _announce(download.path)


@networks.command(short_help="Give a name to a network file that you have.")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", metavar="NAME", help="Its name.  [default: the one in `networks list`, or the file's]")
def add(path: Path, name: str | None) -> None:
    """Check a network file, copy it to where the downloaded ones are, and print where it is stored."""
    _announce(adopt(path, name))


def fetch_with_bar(download: Download, folder_url: str | None) -> None:
    """Download a network, with a bar on standard error if that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

    from goengine.network.download import fetch

    console = Console(stderr=True)
    columns = (download.name, BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(download.name, total=download.size)
        fetch(download, folder_url, lambda size: progress.update(task, completed=size))


def _announce(path: Path) -> None:
    name = stem_of(path)
    click.echo(f"{name} is ready; use it with --network {name}", err=True)
    click.echo(path)
