import pytest

from goengine.network.design import Design, new_network

TEACHER = new_network(Design(1, 16), seed=5, name="teacher")


def train_until(run, rounds):
    def show(progress):
        if len(progress.metrics) == rounds:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.train(show)
