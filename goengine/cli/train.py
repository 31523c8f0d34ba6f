"""`goengine train`."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import click

from goengine.board.points import MAX_SIZE, MIN_SIZE
from goengine.cli.options import Number
from goengine.cli.train_levels import levels
from goengine.extras import need_extra
from goengine.jobs.executor import MAX_PLACES, available_cores
from goengine.network.devices import DEVICES

if TYPE_CHECKING:
    from goengine.training.run import Progress

_Command = Callable[..., Any]
_MINUTES, _SIZE = Number(float, 1e-6, 10**6), click.IntRange(MIN_SIZE, MAX_SIZE)
_GAMES = "An .sgf, .sgfs or .sgfs.xz file, or a folder of them. Repeatable."

# Every option of every method, by name. A command gives its own defaults.
_OPTIONS: dict[str, dict[str, Any]] = {
    "run": {"required": True, "type": click.Path(file_okay=False, path_type=Path), "help": "Start or resume here."},
    "minutes": {"required": True, "type": _MINUTES, "help": "The time for the whole run, resumed or not."},
    "games": {"required": True, "multiple": True, "type": click.Path(exists=True, path_type=Path), "help": _GAMES},
    "teacher": {"required": True, "metavar": "NAME|PATH", "help": "The network to learn from."},
    "start": {"metavar": "NAME|PATH", "help": "Begin with this network."},
    "sizes": {"multiple": True, "type": _SIZE, "help": "Train on this size only. Repeatable."},
    "size": {"type": _SIZE, "default": 9, "help": "The side of the board."},
    "komi": {"type": Number(float, -700, 700), "help": "[default: the fair one for the size]"},
    "blocks": {"type": click.IntRange(1, 64), "default": 4, "help": "Residual blocks of a new network."},
    "channels": {"type": click.IntRange(16, 512), "default": 32, "help": "Its width; best a multiple of 16."},
    "planes": {"default": "features", "help": "Its inputs: features, history, or planes with commas between."},
    "visits": {"type": click.IntRange(2, 100_000), "default": 96, "help": "Visits of a search that is learned from."},
    "round_games": {"type": click.IntRange(1, 10**6), "default": 160, "help": "Games of self-play in a round."},
    "gate_games": {"type": click.IntRange(2, 10**6), "default": 40, "help": "Games of each match against the best."},
    "max_games": {"type": click.IntRange(1), "default": 30_000, "help": "Games to read from each file."},
    "batch": {"type": click.IntRange(16, 65536), "default": 48, "help": "19x19 samples a step; more on small boards."},
    "reuse": {"type": Number(float, 0.1, 1000), "default": 4.0, "help": "Times that a position is trained on."},
    "window": {"type": click.IntRange(100), "default": 200_000, "help": "The most positions that are kept."},
    "validation": {"type": click.IntRange(1, 100_000), "default": 1000, "help": "Held-out cases to measure by."},
    "seed": {"type": click.IntRange(0), "default": 0},
    "stint": {"type": _MINUTES, "help": "Stop after this many minutes, to be resumed later."},
    "threads": {"type": click.IntRange(1, MAX_PLACES), "help": "[default: the cores available]"},
    "device": {"type": click.Choice(DEVICES), "default": "cpu", "help": "Where the networks run."},
    "cluster": {"metavar": "local|ADDRESS", "help": "Run the jobs on the workers of a Dask scheduler."},
}
_FLAGS = {"start": "--from", "sizes": "--size"}
_NETWORK = "run minutes start batch seed stint threads device cluster"
_SHAPE, _WINDOW, _RECORDS = "blocks channels planes", "reuse window", "games sizes max_games validation"


class _Training(Protocol):
    progress: "Progress"

    def train(self, show: "Callable[[Progress], None]") -> None: ...


@click.group(context_settings={"show_default": True})
def train() -> None:
    """Train a network, or the rollout policy."""


train.add_command(levels)


def _method(*names: str, **defaults: object) -> Callable[[_Command], click.Command]:
    """Make a command of `train`, with the options that are named in some lists of words."""

    def decorate(function: _Command) -> click.Command:
        for name, form in reversed(_OPTIONS.items()):
            if name in " ".join(names).split():
                own: dict[str, Any] = {"default": defaults[name]} if name in defaults else {}
                function = click.option(_FLAGS.get(name, f"--{name.replace('_', '-')}"), name, **form | own)(function)
        return train.command()(function)

    return decorate


def _completed(options: dict[str, Any]) -> dict[str, Any]:
    """Check that a network can be trained here, and fill in the defaults that depend on something."""
    need_extra("train", "training")
    from goengine.training.recipe import fair_komi

    if options.get("komi", 0) is None:
        options["komi"] = fair_komi(options["size"])
    return options | {"threads": options["threads"] or min(available_cores(), MAX_PLACES)}


@_method(_NETWORK, _SHAPE, _WINDOW, _RECORDS, "teacher", blocks=6, channels=48, batch=128)
def distill(**options: Any) -> None:
    """Teach a small network to answer as a larger one does."""
    options = _completed(options)
    from goengine.training.distill import Distillation, DistillRecipe

    line = "{labelled:,} positions, {trained:,} samples; loss {loss:.3f}, the teacher's move {matches_teacher:.1%}, "
    _follow(lambda: Distillation(DistillRecipe(**options)), options, line + "the record's {matches_record:.1%}")


@_method(_NETWORK, _SHAPE, _WINDOW, _RECORDS, reuse=2.0)
def supervised(**options: Any) -> None:
    """Learn a policy network from the moves of game records."""
    options = _completed(options)
    from goengine.training.recipe import RecordsRecipe
    from goengine.training.supervised import Supervision

    line = "{labelled:,} positions; loss {loss:.3f}, predicts {matches_record:.1%} of held-out moves"
    _follow(lambda: Supervision(RecordsRecipe(**options)), options, line)


@_method(_NETWORK, "size komi", start="builtin", batch=256)
def reinforce(**options: Any) -> None:
    """Improve a policy network by playing its earlier versions."""
    options = _completed(options)
    from goengine.training.recipe import PlayRecipe
    from goengine.training.reinforce import Reinforcement

    line = "{games:,} games; scores {score:.1%} against the first policy, {elo:+.0f} Elo"
    _follow(lambda: Reinforcement(PlayRecipe(**options)), options, line)


@_method(_NETWORK, _WINDOW, "size komi validation", start="builtin")
def value(**options: Any) -> None:
    """Learn a value network from a policy's games against itself."""
    options = _completed(options)
    from goengine.training.value import ValueRecipe, ValueTraining

    line = "{games:,} games; squared error on unseen games {value_error:.3f}, one rollout's {rollout_error:.3f}"
    _follow(lambda: ValueTraining(ValueRecipe(**options)), options, line)


@_method(_NETWORK, _SHAPE, _WINDOW, "size komi visits round_games gate_games", reuse=8.0, batch=32)
def zero(**options: Any) -> None:
    """Learn from nothing but self-play, as AlphaGo Zero did."""
    options = _completed(options)
    from goengine.training.zero import SelfPlayTraining, ZeroRecipe

    line = "{games:,} games; loss {loss:.3f}; {gate_points:g} of {gate_games} against the best; {elo:+.0f} Elo"
    _follow(lambda: SelfPlayTraining(ZeroRecipe(**options)), options, line)


@_method("run minutes games max_games validation seed", validation=200)
def playout(**options: Any) -> None:
    """Learn the rollout policy and the tree policy from games."""
    from goengine.training.playout import PlayoutTraining, Recipe

    line = "{steps:,} games, {trained:,} moves; the rollout policy predicts {rollout_matches:.1%}, "
    _follow(lambda: PlayoutTraining(Recipe(**options)), options, line + "the tree policy {tree_matches:.1%}")


def _follow(open_run: Callable[[], _Training], options: dict[str, Any], line: str) -> None:
    """Train, with a progress bar, and `line` filled in with each round's metrics."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it saves a checkpoint too
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    with console.status("Preparing"):
        run = open_run()
    with Bar(console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal) as bar:
        task, shown = bar.add_task("Training", total=options["minutes"] * 60), len(run.progress.metrics)

        def show(progress: "Progress") -> None:
            nonlocal shown
            bar.update(task, completed=progress.seconds)
            for metrics in progress.metrics[shown:]:
                console.print(f"{metrics['seconds'] / 60:.1f} min: {line.format_map(metrics)}")
            shown = len(progress.metrics)

        run.train(show)
    click.echo(options["run"] / "best.npz")
