"""`goengine warmup`."""

import time

import click

from goengine.errors import GoError
from goengine.files import cache_folder
from goengine.network.choice import candidates


@click.command()
def warmup() -> None:
    """Compile every preset and prepare the installed networks now, so that the first game does not have to wait."""
    started = time.monotonic()
    click.echo("Compiling. This is slow only the first time after an install or an upgrade.", err=True)
    from goengine.engine.engine import Engine
    from goengine.engine.warmup import compile_everything
    from goengine.jit import cache
    from goengine.jobs.executor import available_cores

    compile_everything(available_cores())
    for name, path in candidates(9, 9).items():
        engine = Engine(path, threads=1, memory=1)
        engine.warm_up()
        click.echo(f"The network {name} runs in {engine.precision}.", err=True)
    if cache.write_failure:
        raise GoError(cache.write_failure)
    click.echo(f"Ready after {time.monotonic() - started:.0f} s. The compiled code is kept in {cache_folder()}")
