"""How far a network's outputs are from its targets."""

from collections.abc import Mapping

import torch
from torch.nn import functional

from goengine.training.samples import HINT_SCALE

WEIGHTS = {"policy": 1.0, "soft_policy": 2.0, "outcome": 2.0, "score": 1.0, "ownership": 8.0, "hint": 3.0}
_SOFT_TEMPERATURE = 2.0  # A flatter copy of the policy teaches the order of the unlikely moves, which search needs.
_SCORE_UNIT = 10.0  # points
_SCORE_KNEE = 0.3  # in those units; beyond it an error costs in proportion, not as its square
_NEVER = -1e4


def _divergence(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.kl_div(logits.log_softmax(1), target, reduction="sum")


def policy_logits(outputs: Mapping[str, torch.Tensor], targets: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """Return [batch, points and then the pass], with moves that are not legal ruled out."""
    board = outputs["policy"][..., 0].masked_fill(targets["policy"] < 0, _NEVER)
    return torch.cat([board.flatten(1), outputs["pass"][:, :1]], 1)


def losses(
    outputs: Mapping[str, torch.Tensor], targets: Mapping[str, torch.Tensor], score_scales: tuple[float, ...]
) -> dict[str, torch.Tensor]:
    """Return each loss, summed over the batch. A perfect prediction costs about nothing."""
    logits, area = policy_logits(outputs, targets), targets["policy"][0].numel()
    policy = torch.cat([targets["policy"].flatten(1), targets["pass"][:, None]], 1).float().clamp(min=0)
    soft = functional.normalize(policy ** (1 / _SOFT_TEMPERATURE), p=1)
    mean, deviation, lead = outputs["score"][:, :3].unbind(1)
    score = torch.stack([mean, functional.softplus(deviation), lead], 1) * mean.new_tensor(score_scales)
    score_error = functional.smooth_l1_loss(
        score / _SCORE_UNIT, targets["score"] / _SCORE_UNIT, reduction="none", beta=_SCORE_KNEE
    )
    owned = (1 + targets["ownership"] / 127) / 2
    ownership = functional.binary_cross_entropy_with_logits(2 * outputs["ownership"][..., 0], owned, reduction="sum")
    return {
        "policy": _divergence(logits, policy),
        "soft_policy": _divergence(logits / _SOFT_TEMPERATURE, soft),
        "outcome": _divergence(outputs["outcome"][:, :3], targets["outcome"]),
        "score": (score_error @ mean.new_tensor([0.25, 0.15, 0.35])).sum(),
        "ownership": (ownership - functional.binary_cross_entropy(owned, owned, reduction="sum")) / area,
        "hint": functional.mse_loss(outputs["hint"], targets["hint"] / HINT_SCALE, reduction="sum")
        / targets["hint"][0].numel(),
    }


def total_loss(parts: Mapping[str, torch.Tensor]) -> torch.Tensor:
    return torch.stack([WEIGHTS[name] * part for name, part in parts.items()]).sum()
