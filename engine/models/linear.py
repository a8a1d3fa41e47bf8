"""Frozen linear layers, in eight bits on a CPU that is fast at it."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional


def fast_at_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()


def linear_layer(weight: Tensor, bias: Tensor | None = None, taps: int = 1) -> Callable[[Tensor], Tensor]:
    """A layer for batch by time by channels. With several taps it is a convolution of stride 2."""

    def patches(x: Tensor) -> Tensor:
        return x if taps == 1 else x.unfold(1, taps, 2).mT.flatten(2)

    if not fast_at_int8(weight.device):
        return lambda x: functional.linear(patches(x), weight, bias)

    weight_step = largest(weight)[:, 0] / 127
    whole_weight = (weight / weight_step[:, None]).round().to(torch.int8)

    def layer(x: Tensor) -> Tensor:
        # A step for each frame keeps the detail of quiet sounds.
        step = patches(largest(x)).amax(2, keepdim=True) / 127
        whole = patches(x).div(step).round_().to(torch.int8)
        y = torch._int_mm(whole.flatten(0, 1), whole_weight.T).unflatten(0, whole.shape[:2]).mul(step).mul_(weight_step)
        return y if bias is None else y.add_(bias)

    return layer


def largest(x: Tensor) -> Tensor:
    return torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)).clamp_(min=1e-12)
