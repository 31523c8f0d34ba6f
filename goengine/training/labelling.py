"""The job that makes new samples, on any core: find positions, encode them and, on a CPU, label them."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.network.layers import Network
from goengine.training.positions import Explorer
from goengine.training.samples import Samples
from goengine.training.teacher import encode_examples, label, on_kernels


@dataclass(frozen=True)
class Order:
    number: int  # seeds the job, with the run's seed
    size: int
    count: int
    texts: list[bytes]  # records to start from


@dataclass(frozen=True)
class Labeller:
    student: Network
    teacher: Network  # with hints
    seed: int
    run_teacher: bool  # If not, a GPU will.

    def __call__(self, order: Order) -> tuple[int, Samples]:
        with threadpool_limits(1):
            explorer = Explorer(self.student, order.size, np.random.default_rng([self.seed, order.number]))
            samples = encode_examples(
                list(islice(explorer.examples(order.texts), order.count)), self.student, self.teacher
            )
            return order.number, label(
                samples, self.teacher, on_kernels(self.teacher, order.size)
            ) if self.run_teacher else samples

    def close(self) -> None:
        """Nothing is held between jobs."""
