"""The jobs that turn records into samples, on any core."""

from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.points import PASS
from goengine.jit.kernel import Array
from goengine.network.layers import Network
from goengine.training.examples import grid_of, move_samples
from goengine.training.games import Order
from goengine.training.positions import Explorer, played_examples
from goengine.training.samples import Samples, board_size, joined
from goengine.training.teacher import encode_examples, label, on_cpu

_FOLLOWED_UP = 8  # Of so many positions, the one that the student judges worst is followed by two more.


def label_order(student: Network, teacher: Network, here: bool, order: Order) -> tuple[int, Samples]:
    """Find positions and encode them. If they are not labelled `here`, a GPU will do it."""
    with threadpool_limits(1):
        explorer = Explorer(student, order.size, np.random.default_rng([order.seed, order.number]))
        followed = order.count // (_FOLLOWED_UP + 2) if here else 0
        examples = list(islice(explorer.examples(order.texts), order.count - 2 * followed))
        samples = encode_examples(examples, student, teacher)
        if not here:
            return order.number, samples
        backend = on_cpu(teacher, order.size)
        samples = label(samples, teacher, backend)
        if not followed:
            return order.number, samples
        moves = grid_of(examples).ravel()[samples["policy"].reshape(len(examples), -1).argmax(1)]
        moves[samples["policy"].max((1, 2)) < samples["pass"]] = PASS
        worst = np.argsort(-misjudged_points(student, samples))[:followed]
        later = [each for index in worst for each in explorer.after(examples[index], int(moves[index]))]
        return order.number, joined([samples, label(encode_examples(later, student, teacher), teacher, backend)])


def misjudged_points(student: Network, samples: Samples) -> Array:
    """Return each sample's squared error of ownership. It is large where a group's life or a race is misread."""
    outputs = on_cpu(student, board_size(samples), ["ownership"])(samples["planes"], samples["scalars"])
    return np.square(np.tanh(outputs["ownership"][..., 0]) - samples["ownership"] / 127).sum((1, 2))


def read_order(network: Network, order: Order) -> tuple[int, Samples | None]:
    """Encode positions as they were played, each with its move as the target."""
    found = played_examples(order.texts, order.size, np.random.default_rng([order.seed, order.number]))
    examples = list(islice(found, order.count))
    return order.number, move_samples(examples, network) if examples else None
