"""How far a network's outputs are from its targets. Each function sums over a batch; a method names those it uses."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch.nn import functional

from goengine.training.samples import HINT_SCALE

_SOFT_TEMPERATURE = 2.0
_SCORE_UNIT = 10.0  # points
_SCORE_KNEE = 0.3  # in those units; beyond it an error costs in proportion, not as its square
_DEVIATIONS_PER_MISS = 1.4  # A normal distribution's deviation is about this many times its typical error.
_NEVER = -1e4


class BatchOutputs(NamedTuple):
    outputs: Mapping[str, torch.Tensor]
    targets: Mapping[str, torch.Tensor]
    score_scales: tuple[float, ...]

    def logits(self) -> torch.Tensor:
        """Return [batch, points and then the pass], with moves that are not legal ruled out."""
        board = self.outputs["policy"][..., 0].masked_fill(self.targets["policy"] < 0, _NEVER)
        return torch.cat([board.flatten(1), self.outputs["pass"][:, :1]], 1)

    def chances(self) -> torch.Tensor:
        """Return the target of the logits."""
        return torch.cat([self.targets["policy"].flatten(1), self.targets["pass"][:, None]], 1).float().clamp(min=0)

    def score(self) -> torch.Tensor:
        """Return the mean margin, its deviation and the lead, in points."""
        mean, deviation, lead = self.outputs["score"][:, :3].unbind(1)
        scores = zip((mean, functional.softplus(deviation), lead), self.score_scales, strict=True)
        return torch.stack([score * scale for score, scale in scores], 1)


def _divergence(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.kl_div(logits.log_softmax(1), target, reduction="sum")


def _score_error(score: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    errors = functional.smooth_l1_loss(score / _SCORE_UNIT, target / _SCORE_UNIT, reduction="none", beta=_SCORE_KNEE)
    mean, deviation, lead = errors.sum(0)
    return 0.25 * mean + 0.15 * deviation + 0.35 * lead


def _soft_policy(batch: BatchOutputs) -> torch.Tensor:
    """A flatter copy of the policy teaches the order of the unlikely moves, which search needs."""
    soft = functional.normalize(batch.chances() ** (1 / _SOFT_TEMPERATURE), p=1)
    return _divergence(batch.logits() / _SOFT_TEMPERATURE, soft)


def _policy_gradient(batch: BatchOutputs) -> torch.Tensor:
    """REINFORCE: make a move likelier if its game went better than usual, and less likely if worse."""
    played = ((batch.logits() / batch.targets["temperature"][:, None]).log_softmax(1) * batch.chances()).sum(1)
    return -(played * (batch.targets["reward"] - batch.targets["baseline"])).sum()


def _margin(batch: BatchOutputs) -> torch.Tensor:
    """One game gives no deviation, so that is learned from how far the network's own guess was off."""
    score = batch.score()
    margin = batch.targets["margin"]
    miss = (margin - score[:, 0].detach()).abs()
    return _score_error(score, torch.stack([margin, _DEVIATIONS_PER_MISS * miss, margin], 1))


def _ownership(batch: BatchOutputs) -> torch.Tensor:
    owned = (1 + batch.targets["ownership"] / 127) / 2
    logits = 2 * batch.outputs["ownership"][..., 0]
    least = functional.binary_cross_entropy(owned, owned, reduction="sum")
    return (functional.binary_cross_entropy_with_logits(logits, owned, reduction="sum") - least) / owned[0].numel()


def _hint(batch: BatchOutputs) -> torch.Tensor:
    wanted = batch.targets["hint"] / HINT_SCALE
    return functional.mse_loss(batch.outputs["hint"], wanted, reduction="sum") / wanted[0].numel()


def _first_choice(batch: BatchOutputs) -> torch.Tensor:
    return batch.logits()[:, :-1].argmax(1)


def _value(chances: torch.Tensor) -> torch.Tensor:
    return chances[:, 0] - chances[:, 1]


def _value_error(batch: BatchOutputs, guess: torch.Tensor) -> torch.Tensor:
    return (guess - _value(batch.targets["outcome"])).square().sum()


LOSSES: dict[str, Callable[[BatchOutputs], torch.Tensor]] = {
    "policy": lambda it: _divergence(it.logits(), it.chances()),
    "soft_policy": _soft_policy,
    "policy_gradient": _policy_gradient,
    "outcome": lambda it: _divergence(it.outputs["outcome"][:, :3], it.targets["outcome"]),
    "score": lambda it: _score_error(it.score(), it.targets["score"]),
    "margin": _margin,
    "ownership": _ownership,
    "hint": _hint,
}

# These are reported, and not learned from.
MEASURES: dict[str, Callable[[BatchOutputs], torch.Tensor]] = {
    "matches_teacher": lambda it: (_first_choice(it) == it.targets["policy"].flatten(1).argmax(1)).sum(),
    "matches_record": lambda it: it.targets["played"].flatten(1).gather(1, _first_choice(it)[:, None]).sum(),
    "lead_error": lambda it: (it.score()[:, 2] - it.targets["score"][:, 2]).abs().sum(),
    "value_error": lambda it: _value_error(it, _value(it.outputs["outcome"][:, :2].softmax(1))),
    "rollout_error": lambda it: _value_error(it, it.targets["rollout"]),
}
