"""Learning the rank policy's weights from samples, in torch."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from goengine.archives import Arrays
from goengine.jit.kernel import Array
from goengine.network.rank_policy import TERMS, RankPolicy, rank_powers
from goengine.training.ranked_games import BYTE_SCALE, SERVERS

_WIDTHS = 128, 64
_BATCH = 256
_RATE = 0.004
_WEIGHT_DECAY = 0.03
_FIRST_DIRECT = 3.0  # It starts as the network's policy, softened.


class RankModel(nn.Module):
    """The twin of RankPolicy. Each server but the first has one more term, for its own scale and fashions."""

    def __init__(self, local: int, shared: int) -> None:
        super().__init__()
        outputs = TERMS + len(SERVERS) - 1
        self.local = nn.Linear(local, _WIDTHS[0], bias=False)
        self.shared = nn.Linear(shared, _WIDTHS[0])
        self.second = nn.Linear(*_WIDTHS)
        self.terms = nn.Parameter(torch.zeros(_WIDTHS[1], outputs))
        self.direct = nn.Parameter(_FIRST_DIRECT * torch.eye(outputs)[0])

    def forward(self, samples: Arrays) -> Tensor:
        """Return the logits, as [sample, candidate]."""
        local, shared = (torch.from_numpy(samples[name]).float().div_(BYTE_SCALE) for name in ("local", "shared"))
        servers = np.eye(len(SERVERS), dtype=np.float32)[samples["server"], 1:]
        factors = torch.from_numpy(np.concatenate([rank_powers(samples["rank"]), servers], 1))
        first = self.local(local).add_(self.shared(shared)[:, None]).relu_()
        terms = self.second(first).relu_() @ self.terms + local[..., :1] * self.direct
        return (terms * factors[:, None]).sum(2) + torch.from_numpy(samples["offsets"])

    def policy(self) -> RankPolicy:
        def array(tensor: Tensor) -> Array:
            return tensor.detach().numpy().copy()

        return RankPolicy(
            local=array(self.local.weight.T),
            shared=array(self.shared.weight.T),
            first_bias=array(self.shared.bias),
            second=array(self.second.weight.T),
            second_bias=array(self.second.bias),
            terms=array(self.terms[:, :TERMS]),
            direct=array(self.direct[:TERMS]),
            estimator=np.zeros(0),
        )


def learn(samples: Arrays, epochs: int, seed: int, report: Callable[[str], None]) -> RankModel:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    model = RankModel(samples["local"].shape[-1], samples["shared"].shape[-1])
    count = len(samples["rank"])
    steps = math.ceil(count / _BATCH)
    optimiser = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * steps)
    for epoch in range(epochs):
        total = 0.0
        for chosen in np.array_split(random.permutation(count), steps):
            logits = model({name: array[chosen] for name, array in samples.items()})
            loss = -logits.log_softmax(1)[:, 0].mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"pass {epoch + 1} of {epochs}: loss {total / steps:.3f}")
    return model
