"""`goengine networks`."""

import click

from goengine.errors import GoError
from goengine.network.catalogue import DEFAULT_DOWNLOAD, DOWNLOADS, fetch, is_intact, stored_networks


@click.group()
def networks() -> None:
    """List and download networks."""


@networks.command("list")
def list_networks() -> None:
    """Show the names that --network accepts."""
    stored = stored_networks()
    rows = [(name, path.stat().st_size, str(path)) for name, path in stored.items()]
    rows += [
        (name, it.size, f"not downloaded: {it.description}") for name, it in DOWNLOADS.items() if name not in stored
    ]
    width = max(len(name) for name, _, _ in rows)
    for name, size, place in rows:
        click.echo(f"{name:{width}}  {size / 1e6:6.1f} MB  {place}")


@networks.command()
@click.argument("name", default=DEFAULT_DOWNLOAD)
@click.option(
    "--from",
    "folder_url",
    metavar="URL",
    envvar="GOENGINE_NETWORKS_URL",
    show_envvar=True,
    help="A mirror: the address of a folder that holds the same file.",
)
def get(name: str, folder_url: str | None) -> None:
    """Download a network (by default b10c128), check it, and print where it is stored."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

    if name not in DOWNLOADS:
        raise GoError(f"there is no network {name!r} to download; choose from {', '.join(DOWNLOADS)}")
    download, console = DOWNLOADS[name], Console(stderr=True)
    if not is_intact(download):
        columns = (name, BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task(name, total=download.size)
            fetch(download, folder_url, lambda size: progress.advance(task, size))
    click.echo(f"{name} is ready; use it with --network {name}", err=True)
    click.echo(download.path)
