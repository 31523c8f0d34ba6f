"""`goengine train`."""

import importlib.util
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goengine.board.points import MAX_SIZE, MIN_SIZE
from goengine.errors import GoError

if TYPE_CHECKING:
    from goengine.training.run import Progress

_MINUTES = click.FloatRange(0, 1e6, min_open=True)


@click.group()
def train() -> None:
    """Train a network."""
    if not all(importlib.util.find_spec(name) for name in ("torch", "threadpoolctl")):
        raise GoError("training needs the extra `train`: in goengine's folder, run pip install '.[train]'")


@train.command(context_settings={"show_default": True})
@click.option("--run", required=True, type=click.Path(file_okay=False, path_type=Path), help="Start or resume here.")
@click.option(
    "--games",
    required=True,
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="An .sgf, .sgfs or .sgfs.xz file, or a folder of them. Repeatable.",
)
@click.option("--teacher", required=True, metavar="NAME|PATH", help="The network to learn from.")
@click.option("--minutes", required=True, type=_MINUTES, help="The time for the whole run, over all its stints.")
@click.option("--stint", type=_MINUTES, help="Stop after this many minutes, to be resumed later.")
@click.option("--blocks", default=6, type=click.IntRange(1, 64), help="Residual blocks of the student.")
@click.option("--channels", default=48, type=click.IntRange(16, 512), help="Its width; best a multiple of 16.")
@click.option("--from", "start", metavar="NAME|PATH", help="Begin with this network instead of random weights.")
@click.option(
    "--size",
    "sizes",
    multiple=True,
    type=click.IntRange(MIN_SIZE, MAX_SIZE),
    help="Train on this size only. Repeatable.",
)
@click.option("--max-games", default=30_000, type=click.IntRange(1), help="Games to read from each file.")
@click.option(
    "--batch", default=128, type=click.IntRange(16, 65536), help="19x19 samples a step; more on small boards."
)
@click.option("--reuse", default=4.0, type=click.FloatRange(0.1, 1000), help="Times that a position is trained on.")
@click.option("--window", default=200_000, type=click.IntRange(100), help="Positions kept, at up to 16 kB each.")
@click.option("--validation", default=1000, type=click.IntRange(1, 100_000), help="Held-out positions to measure by.")
@click.option("--seed", default=0, type=click.IntRange(0))
@click.option("--threads", type=click.IntRange(1, 60), help="[default: the cores available]")
@click.option("--device", default="cpu", type=click.Choice(["cpu", "cuda", "mps"]))
def distill(threads: int | None, **options: Any) -> None:
    """Teach a small network to answer as a larger one does."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    from goengine.engine.engine import available_cores
    from goengine.training.distill import Distillation, Recipe

    recipe = Recipe(threads=threads or min(available_cores(), 60), **options)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it saves a checkpoint too
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    with console.status("Reading the games and the teacher"):
        run = Distillation(recipe)
    with Bar(console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal) as bar:
        task, shown = bar.add_task("Training", total=recipe.minutes * 60), len(run.progress.metrics)

        def show(progress: "Progress") -> None:
            nonlocal shown
            bar.update(task, completed=progress.seconds)
            for line in progress.metrics[shown:]:
                console.print(
                    f"{line['seconds'] / 60:.1f} min: {line['labelled']:,} positions, {line['trained']:,} samples; "
                    f"loss {line['loss']:.3f}, the teacher's move {line['matches_teacher']:.1%}, "
                    f"the record's {line['matches_record']:.1%}"
                )
            shown = len(progress.metrics)

        run.train(show)
    click.echo(recipe.run / "best.npz")
