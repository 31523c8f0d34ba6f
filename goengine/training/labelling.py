"""The jobs that turn records into samples, on any core."""

from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.network.layers import Network
from goengine.training.examples import move_samples
from goengine.training.games import Order
from goengine.training.positions import Explorer, played_examples
from goengine.training.samples import Samples
from goengine.training.teacher import encode_examples, label, on_cpu


def label_order(student: Network, teacher: Network, here: bool, order: Order) -> tuple[int, Samples]:
    """Find positions and encode them. If they are not labelled `here`, a GPU will do it."""
    with threadpool_limits(1):
        explorer = Explorer(student, order.size, np.random.default_rng([order.seed, order.number]))
        examples = list(islice(explorer.examples(order.texts), order.count))
        samples = encode_examples(examples, student, teacher)
        if here:
            samples = label(samples, teacher, on_cpu(teacher, order.size))
        return order.number, samples


def read_order(network: Network, order: Order) -> tuple[int, Samples | None]:
    """Encode positions as they were played, each with its move as the target."""
    found = played_examples(order.texts, order.size, np.random.default_rng([order.seed, order.number]))
    examples = list(islice(found, order.count))
    return order.number, move_samples(examples, network) if examples else None
