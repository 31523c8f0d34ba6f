"""`goengine train`."""

import functools
import signal
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import MISSING, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from goengine.board.points import MAX_SIZE, MIN_SIZE
from goengine.cli.options import Number
from goengine.cli.train_levels import levels
from goengine.extras import need_extra
from goengine.jobs.executor import MAX_WORKERS
from goengine.network.devices import DEVICES
from goengine.training import recipe as recipes

if TYPE_CHECKING:
    from goengine.training.run import Progress
    from goengine.training.trainer import Trainer

Method: TypeAlias = Callable[[Any], "Trainer"]  # from a recipe

_MINUTES = Number(float, 1e-6, 10**6)
_SIZE = click.IntRange(MIN_SIZE, MAX_SIZE)
_GAMES = "An .sgf, .sgfs or .sgfs.xz file, or a folder of them. Repeatable."

# Every option of every method, by its name in the recipes, which say who takes it and with what default.
_OPTIONS: dict[str, dict[str, Any]] = {
    "run": {"type": click.Path(file_okay=False, path_type=Path), "help": "Start or resume here."},
    "minutes": {"type": _MINUTES, "help": "The time for the whole run, resumed or not."},
    "games": {"multiple": True, "type": click.Path(exists=True, path_type=Path), "help": _GAMES},
    "teacher": {"metavar": "NAME|PATH", "help": "The network to learn from."},
    "second_teacher": {"metavar": "NAME|PATH", "help": "A stronger one, for the positions that are judged worst."},
    "second_share": {"type": Number(float, 0.001, 1), "help": "The share of the positions that it labels."},
    "explorer": {"metavar": "NAME|PATH", "help": "A quicker network, to play the lines in the student's place."},
    "start": {"metavar": "NAME|PATH", "help": "Begin with this network."},
    "sizes": {"multiple": True, "type": _SIZE, "help": "Train on this size only. Repeatable."},
    "size": {"type": _SIZE, "help": "The side of the board."},
    "komi": {"type": Number(float, -700, 700), "help": "[default: the fair one for the size]"},
    "blocks": {"type": click.IntRange(1, 64), "help": "Residual blocks of a new network."},
    "channels": {"type": click.IntRange(16, 512), "help": "Its width; best a multiple of 16."},
    "planes": {"help": "Its inputs: features, history, or planes with commas between."},
    "groups": {"is_flag": True, "help": "Let it pool over chains and groups of stones."},
    "grow": {"is_flag": True, "help": "Grow the network of --from into that shape."},
    "visits": {"type": click.IntRange(2, 100_000), "help": "Visits of a search that is learned from."},
    "round_games": {"type": click.IntRange(1, 10**6), "help": "Games of self-play in a round."},
    "gate_games": {"type": click.IntRange(2, 10**6), "help": "Games of each match against the best."},
    "max_games": {"type": click.IntRange(1), "help": "Games to read from each file."},
    "batch": {"type": click.IntRange(16, 65536), "help": "19x19 samples a step; more on small boards."},
    "rate": {"type": Number(float, 0.001, 10), "help": "Multiply the learning rate by this."},
    "reuse": {"type": Number(float, 0.1, 1000), "help": "Times that a position is trained on."},
    "window": {"type": click.IntRange(100), "help": "The most positions that are kept."},
    "validation": {"type": click.IntRange(1, 100_000), "help": "Held-out cases to measure by."},
    "seed": {"type": click.IntRange(0)},
    "stop_after": {"type": _MINUTES, "help": "Stop after this many minutes, to be resumed later."},
    "threads": {"type": click.IntRange(1, MAX_WORKERS), "help": "[default: the cores available]"},
    "device": {"type": click.Choice(DEVICES), "help": "Where the networks run."},
    "cluster": {"metavar": "local|ADDRESS", "help": "Run the jobs on the workers of a Dask scheduler."},
}
_FLAGS = {"start": ["--from"], "sizes": ["--size"], "stop_after": ["--stop-after", "--stint"]}


@click.group(context_settings={"show_default": True})
def train() -> None:
    """Train a network, or the rollout policy."""


train.add_command(levels)


def _method(recipe: type[recipes.Recipe]) -> Callable[[Callable[[], Method]], click.Command]:
    """Make a command of `train`, with a recipe's options, from a function that imports its trainer."""
    known = {each.name: each for each in fields(recipe)}

    def decorate(load: Callable[[], Method]) -> click.Command:
        @functools.wraps(load)
        def command(**options: Any) -> None:
            if issubclass(recipe, recipes.NetworkRecipe):
                need_extra("train", "training")
            _follow(load(), recipe(**{name: value for name, value in options.items() if value is not None}))

        for name in reversed([name for name in _OPTIONS if name in known]):
            form: dict[str, Any] = dict(_OPTIONS[name])
            form["required"] = known[name].default is known[name].default_factory is MISSING
            if known[name].default is not MISSING:
                form["default"] = known[name].default
            command = click.option(*_FLAGS.get(name, [f"--{name.replace('_', '-')}"]), name, **form)(command)
        return train.command()(command)

    return decorate


@_method(recipes.DistillRecipe)
def distill() -> Method:
    """Teach a small network to answer as a larger one does."""
    from goengine.training.device_distill import DeviceDistillation
    from goengine.training.distill import Distillation

    return lambda recipe: Distillation(recipe) if recipe.device == "cpu" else DeviceDistillation(recipe)


@_method(recipes.SupervisedRecipe)
def supervised() -> type["Trainer"]:
    """Learn a policy network from the moves of game records."""
    from goengine.training.supervised import Supervision

    return Supervision


@_method(recipes.ReinforceRecipe)
def reinforce() -> type["Trainer"]:
    """Improve a policy network by playing its earlier versions."""
    from goengine.training.reinforce import Reinforcement

    return Reinforcement


@_method(recipes.ValueRecipe)
def value() -> type["Trainer"]:
    """Learn a value network from a policy's games against itself."""
    from goengine.training.value import ValueTraining

    return ValueTraining


@_method(recipes.ZeroRecipe)
def zero() -> type["Trainer"]:
    """Learn from nothing but self-play, as AlphaGo Zero did."""
    from goengine.training.zero import SelfPlayTraining

    return SelfPlayTraining


@_method(recipes.PlayoutRecipe)
def playout() -> type["Trainer"]:
    """Learn the rollout policy and the tree policy from games."""
    from goengine.training.playout import PlayoutTraining

    return PlayoutTraining


def _follow(method: Method, recipe: recipes.Recipe) -> None:
    """Train, with a progress bar and a line for each round."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it saves a checkpoint too
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    with ExitStack() as stack:
        with console.status("Preparing"):
            trainer = stack.enter_context(method(recipe).opened())
        bar = stack.enter_context(
            Bar(console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal)
        )
        task = bar.add_task("Training", total=recipe.minutes * 60)
        shown = len(trainer.progress.metrics)

        def show(progress: "Progress") -> None:
            nonlocal shown
            bar.update(task, completed=progress.seconds)
            for metrics in progress.metrics[shown:]:
                console.print(f"{metrics['seconds'] / 60:.1f} min: {trainer.report.format_map(metrics)}")
            shown = len(progress.metrics)

        trainer.train(show)
    click.echo(recipe.run / "best.npz")
