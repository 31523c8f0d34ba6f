"""The jobs that turn records into samples, on any core."""

import math
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from goengine.board.points import PASS
from goengine.jit.kernel import Array
from goengine.network.layers import OUTPUTS, Inputs, Network
from goengine.training.defeats import DefeatExplorer
from goengine.training.examples import grid_of, move_samples
from goengine.training.fights import FightExplorer
from goengine.training.games import Order, Theme
from goengine.training.positions import Explorer, played_examples
from goengine.training.samples import Samples, board_size, joined
from goengine.training.sekis import SekiExplorer
from goengine.training.teacher import encode_examples, for_labels, label, on_cpu

_FOLLOWED_UP = 8  # Of so many positions, the one that the student judges worst is followed by two more.
_EXPLORERS = {Theme.GAMES: Explorer, Theme.FIGHTS: FightExplorer, Theme.SEKIS: SekiExplorer}


def _explorer(player: Network, opponent: Network, order: Order) -> Explorer:
    random = np.random.default_rng([order.seed, order.number])
    if order.theme is Theme.DEFEATS:
        return DefeatExplorer(player, opponent, order.size, random)
    return _EXPLORERS[order.theme](player, order.size, random)


def encode_order(player: Network, student: Inputs, teacher: Inputs, order: Order) -> tuple[int, Samples]:
    """Find positions by a network's play, and encode them for a GPU to label."""
    with threadpool_limits(1):
        explorer = _explorer(player, player, order)
        return order.number, encode_examples([*islice(explorer.examples(order.texts), order.count)], student, teacher)


def label_order(
    player: Network, student: Network, teacher: Network, second: Network | None, second_share: float, order: Order
) -> tuple[int, Samples]:
    """Find positions and label them. A `second` teacher labels again the share that the student judges worst."""
    with threadpool_limits(1):
        explorer = _explorer(player, teacher, order)
        followed = order.count // (_FOLLOWED_UP + 2)
        examples = list(islice(explorer.examples(order.texts), order.count - 2 * followed))
        backend = for_labels(teacher, order.size)
        samples = label(encode_examples(examples, student, teacher), teacher, backend)
        if followed:
            moves = grid_of(examples).ravel()[samples["policy"].reshape(len(examples), -1).argmax(1)]
            moves[samples["policy"].max((1, 2)) < samples["pass"]] = PASS
            worst = np.argsort(-misjudged_points(student, samples))[:followed]
            later = [each for index in worst for each in explorer.after(examples[index], int(moves[index]))]
            examples += later
            samples = joined([samples, label(encode_examples(later, student, teacher), teacher, backend)])
        if second:
            worst = np.argsort(-misjudged_points(student, samples))[: math.ceil(second_share * len(examples))]
            encoded = encode_examples([examples[index] for index in worst], student, second)
            for name, array in label(encoded, second, for_labels(second, order.size, [*OUTPUTS])).items():
                samples[name][worst] = array
        return order.number, samples


def misjudged_points(student: Network, samples: Samples) -> Array:
    """Return each sample's squared error of ownership. It is large where a group's life or a race is misread."""
    outputs = on_cpu(student, board_size(samples), ["ownership"])(samples["planes"], samples["scalars"])
    return np.square(np.tanh(outputs["ownership"][..., 0]) - samples["ownership"] / 127).sum((1, 2))


def read_order(network: Network, order: Order) -> tuple[int, Samples | None]:
    """Encode positions as they were played, each with its move as the target."""
    found = played_examples(order.texts, order.size, np.random.default_rng([order.seed, order.number]))
    examples = list(islice(found, order.count))
    return order.number, move_samples(examples, network) if examples else None
