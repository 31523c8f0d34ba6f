"""`goengine warmup`."""

import time

import click

from goengine.errors import GoError
from goengine.files import cache_folder


@click.command()
def warmup() -> None:
    """Compile every preset now, so that the first game does not have to wait."""
    started = time.monotonic()
    click.echo("Compiling. This is slow only the first time after an install or an upgrade.", err=True)
    from goengine.engine.warmup import compile_everything
    from goengine.jit.cache import KernelCache

    compile_everything()
    if KernelCache.write_failure:
        raise GoError(KernelCache.write_failure)
    click.echo(f"Ready after {time.monotonic() - started:.0f} s. The compiled code is kept in {cache_folder()}")
