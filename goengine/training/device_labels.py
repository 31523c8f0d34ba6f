"""A teacher's labels, made on a GPU and left there. `teacher.label` gives the same from arrays."""

import torch

from goengine.network.layers import OUTPUTS
from goengine.network.twin import TorchNetwork
from goengine.training.device_learner import image_type
from goengine.training.device_window import Tensors
from goengine.training.losses import BatchOutputs
from goengine.training.samples import HINT_SCALE


@torch.no_grad()
def device_labels(samples: Tensors, teacher: TorchNetwork) -> Tensors:
    """Return the targets for what `encode_examples` gave."""
    inputs = {name: samples[f"teacher_{name}"] for name in ("planes", "scalars")}
    raw = teacher.run(inputs, [*OUTPUTS, "hint"], image_type(teacher.device))
    is_illegal = ~samples["legal"]
    logits = raw["policy"][..., 0].flatten(1).masked_fill(is_illegal, -torch.inf)
    policy = torch.cat([logits, raw["pass"][:, :1]], 1).softmax(1).half()
    outcome = raw["outcome"][:, :3]
    outcome[:, 2].masked_fill_(~samples["can_cycle"], -torch.inf)
    return {
        "hint": (HINT_SCALE * raw["hint"]).round().clamp(-127, 127).to(torch.int8),
        "policy": policy[:, :-1].masked_fill(is_illegal, -1).view(inputs["planes"].shape),
        "pass": policy[:, -1],
        "outcome": outcome.softmax(1),
        "score": BatchOutputs(raw, {}, teacher.network.score_scales).score(),
        "ownership": (127 * raw["ownership"][..., 0].tanh()).round().to(torch.int8),
    }
