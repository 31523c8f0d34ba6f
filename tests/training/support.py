from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from goengine.network.design import Design, new_network
from goengine.network.operations.convolution import Convolution
from goengine.training.positions import Explorer
from goengine.training.teacher import encode_examples, label, on_cpu, with_hints

TEACHER = new_network(Design(1, 16), seed=5, name="teacher")


def lesson(design, size, count):
    """Return a student with a hint layer, and samples from a random teacher."""
    student = new_network(design, 1)
    teacher = new_network(Design(1, 16), 2)
    examples = list(islice(Explorer(student, size, np.random.default_rng(0)).examples([]), count))
    samples = encode_examples(examples, student, teacher)
    teacher = with_hints(teacher, samples)
    hint = np.random.default_rng(0).normal(0, 0.1, (1, 1, design.channels, 16)).astype(np.float32)
    student = replace(student, layers=(*student.layers, Convolution("hint", "trunk", hint)))
    return student, label(samples, teacher, on_cpu(teacher, size))


def open_and_close(run):
    with run.opened():
        return run


def train_to_the_end(run):
    with run.opened():
        run.train(lambda progress: None)
    return run


def train_until(run, rounds):
    def show(progress):
        if len(progress.metrics) == rounds:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), run.opened():
        run.train(show)
