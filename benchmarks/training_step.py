"""The time of a batch's gradient on 19x19, rounded as distillation rounds it here, as a ratio to float32.

python benchmarks/training_step.py RUN

RUN is the folder of a run of `goengine train distill`. Its best network learns from its held-out samples.
"""

import time
from pathlib import Path
from statistics import median

import click
import torch
from threadpoolctl import threadpool_limits

from goengine.network.calibration import FASTEST
from goengine.network.loading import load_network
from goengine.network.twin import TorchNetwork
from goengine.training.distill import Distillation
from goengine.training.learner import Learner
from goengine.training.samples import Samples, load_arrays, rows

BATCH = 128
TURNS = 6


def _timed_gradient(learner: Learner, batch: Samples) -> tuple[float, torch.Tensor]:
    began = time.perf_counter()
    learner.find_gradients(batch)
    seconds = time.perf_counter() - began
    gradients = [value.grad for value in learner.twin.named_parameters().values()]
    return seconds, torch.cat([each.flatten() for each in gradients if each is not None])


@click.command(help=__doc__)
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--threads", default=2, show_default=True)
def main(run: Path, threads: int) -> None:
    network = load_network(run / "best.npz")
    samples = load_arrays(run / "validation.npz")
    losses = {name: weight for name, weight in Distillation.losses.items() if name != "hint"}
    rounding = {"in_int8": Distillation.in_int8, "in_int16": Distillation.in_int16}
    learners = [Learner(TorchNetwork(network), losses, threads, **choice) for choice in ({}, rounding)]
    ratios = []
    errors = []
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for turn in range(TURNS):
            batch = rows(samples, slice(turn * BATCH, (turn + 1) * BATCH))
            (slow, exact), (fast, rounded) = (_timed_gradient(learner, batch) for learner in learners)
            ratios.append(slow / fast)
            errors.append(float((rounded - exact).norm() / exact.norm()))
    speed = median(ratios[1:])
    click.echo(f"{network.name}: {FASTEST.value} is {speed:.2f} times as fast, and {median(errors):.0%} off")


if __name__ == "__main__":
    main()
