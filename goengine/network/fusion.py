"""Compiling an operation's torch code for a GPU, where moving an image to memory and back costs more than arithmetic.

Each operation is compiled alone, once for every batch and board. Whole networks would take minutes for each size.
"""

from collections.abc import Callable
from functools import cache, wraps
from importlib.util import find_spec
from typing import Any

from goengine.network.operation import Tensor

_MOST_VARIANTS = 64  # of one function, by its channels and options


@cache
def _has_triton() -> bool:
    return find_spec("triton") is not None


def _is_worth_compiling(image: Tensor) -> bool:
    """Only training uses 16 bits. A search, in float32, must not wait for a compiler."""
    return image.is_cuda and image.element_size() == 2 and _has_triton()


@cache
def _compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    import torch

    torch._dynamo.config.recompile_limit = _MOST_VARIANTS
    return torch.compile(function, dynamic=False, fullgraph=True)


def fused(varying: int = 1) -> Callable[[Callable[..., Tensor]], Callable[..., Tensor]]:
    """Decorate a function of an image and more. So many first arguments may vary in every axis but their last."""

    def decorate(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        @wraps(function)
        def call(*args: Any) -> Tensor:
            import torch

            if not _is_worth_compiling(args[0]):
                return function(*args)
            compiled = _compiled(function)
            for tensor in args[:varying]:
                if tensor is not None:
                    torch._dynamo.maybe_mark_dynamic(tensor, list(range(tensor.dim() - 1)))
            return compiled(*args)

        return call

    return decorate
