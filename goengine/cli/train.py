"""`goengine train`."""

import importlib.util
import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import click

from goengine.board.points import MAX_SIZE, MIN_SIZE
from goengine.errors import GoError

if TYPE_CHECKING:
    from goengine.training.run import Progress

_MINUTES = click.FloatRange(0, 1e6, min_open=True)
_Command = Callable[..., Any]


class _Training(Protocol):
    progress: "Progress"

    def train(self, show: "Callable[[Progress], None]") -> None: ...


def _run_options(command: _Command) -> _Command:
    folder, source = click.Path(file_okay=False, path_type=Path), click.Path(exists=True, path_type=Path)
    games = "An .sgf, .sgfs or .sgfs.xz file, or a folder of them. Repeatable."
    for option in (
        click.option("--seed", default=0, type=click.IntRange(0)),
        click.option("--max-games", default=30_000, type=click.IntRange(1), help="Games to read from each file."),
        click.option("--minutes", required=True, type=_MINUTES, help="The time for the whole run, resumed or not."),
        click.option("--games", required=True, multiple=True, type=source, help=games),
        click.option("--run", required=True, type=folder, help="Start or resume here."),
    ):
        command = option(command)
    return command


@click.group()
def train() -> None:
    """Train a network, or the rollout policy."""


@train.command(context_settings={"show_default": True})
@_run_options
@click.option("--teacher", required=True, metavar="NAME|PATH", help="The network to learn from.")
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
@click.option(
    "--batch", default=128, type=click.IntRange(16, 65536), help="19x19 samples a step; more on small boards."
)
@click.option("--reuse", default=4.0, type=click.FloatRange(0.1, 1000), help="Times that a position is trained on.")
@click.option("--window", default=200_000, type=click.IntRange(100), help="Positions kept, at up to 16 kB each.")
@click.option("--validation", default=1000, type=click.IntRange(1, 100_000), help="Held-out positions to measure by.")
@click.option("--threads", type=click.IntRange(1, 60), help="[default: the cores available]")
@click.option("--device", default="cpu", type=click.Choice(["cpu", "cuda", "mps"]))
def distill(threads: int | None, **options: Any) -> None:
    """Teach a small network to answer as a larger one does."""
    if not all(importlib.util.find_spec(name) for name in ("torch", "threadpoolctl")):
        raise GoError("training needs the extra `train`: in goengine's folder, run pip install '.[train]'")
    from goengine.engine.engine import available_cores
    from goengine.training.distill import Distillation, Recipe

    recipe = Recipe(threads=threads or min(available_cores(), 60), **options)
    line = (
        "{labelled:,} positions, {trained:,} samples; "
        "loss {loss:.3f}, the teacher's move {matches_teacher:.1%}, the record's {matches_record:.1%}"
    )
    _follow(lambda: Distillation(recipe), recipe.run, recipe.minutes, line)


@train.command(context_settings={"show_default": True})
@_run_options
@click.option("--validation", default=200, type=click.IntRange(1), help="Held-out games to measure by.")
def playout(**options: Any) -> None:
    """Learn the rollout policy and the tree policy from games."""
    from goengine.training.playout import PlayoutTraining, Recipe

    recipe = Recipe(**options)
    line = "{steps:,} games, {trained:,} moves; the rollout policy predicts {rollout_matches:.1%}, "
    _follow(lambda: PlayoutTraining(recipe), recipe.run, recipe.minutes, line + "the tree policy {tree_matches:.1%}")


def _follow(open_run: Callable[[], _Training], folder: Path, minutes: float, line: str) -> None:
    """Train, with a progress bar, and `line` filled in with each round's metrics."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it saves a checkpoint too
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    with console.status("Reading the games"):
        run = open_run()
    with Bar(console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal) as bar:
        task, shown = bar.add_task("Training", total=minutes * 60), len(run.progress.metrics)

        def show(progress: "Progress") -> None:
            nonlocal shown
            bar.update(task, completed=progress.seconds)
            for metrics in progress.metrics[shown:]:
                console.print(f"{metrics['seconds'] / 60:.1f} min: {line.format_map(metrics)}")
            shown = len(progress.metrics)

        run.train(show)
    click.echo(folder / "best.npz")
