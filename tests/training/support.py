import pytest

from goengine.network.design import Design, new_network

TEACHER = new_network(Design(1, 16), seed=5, name="teacher")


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
