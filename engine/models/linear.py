"""Frozen linear layers, in eight bits on a CPU that is fast at it."""

import os
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

INPUT_STEP = 6 / 128
"""Normalised inputs are cut off at six standard deviations."""
ROWS = 64
"""oneDNN builds a kernel for each new size, so sizes are rounded up."""


def fast_at_int8(device: torch.device) -> bool:
    if os.environ.get("LIPWRIGHT_PRECISION") == "float32":
        return False
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()


def linear_layer(weight: Tensor, bias: Tensor | None = None, taps: int = 1) -> Callable[[Tensor], Tensor]:
    """A layer for batch by time by channels. With several taps it is a convolution of stride 2."""

    def patches(x: Tensor) -> Tensor:
        return x if taps == 1 else x.unfold(1, taps, 2).mT.flatten(2)

    if not fast_at_int8(weight.device):
        return lambda x: functional.linear(patches(x), weight, bias)

    whole_weight, weight_step = in_eight_bits(weight)

    def layer(x: Tensor) -> Tensor:
        # A step for each frame keeps the detail of quiet sounds.
        step = patches(largest(x)).amax(2, keepdim=True) / 127
        whole = patches(x).div(step).round_().to(torch.int8)
        y = torch._int_mm(whole.flatten(0, 1), whole_weight.T).unflatten(0, whole.shape[:2]).mul(step).mul_(weight_step)
        return y if bias is None else y.add_(bias)

    return layer


@torch.no_grad()
def eight_bit_feed(norm: nn.LayerNorm, expand: nn.Linear, contract: nn.Linear) -> Callable[[Tensor], Tensor]:
    """Those layers with a ReLU between the last two. Scales are fixed, so it stays in eight bits between them."""
    weight, bias = expand.weight * norm.weight, expand(norm.bias)
    # A normalised input has a known length, which bounds each hidden unit.
    step = (weight.norm(dim=1) * weight.shape[1] ** 0.5 + bias).clamp(min=1e-6) / 255
    first, second = packed(weight / step[:, None], bias / step), packed(contract.weight * step, contract.bias)

    def feed(x: Tensor) -> Tensor:
        rows = functional.layer_norm(x, x.shape[2:]).flatten(0, 1)
        whole = torch.empty(-(-len(rows) // ROWS) * ROWS, rows.shape[1], dtype=torch.uint8)
        whole[: len(rows)] = rows.mul_(1 / INPUT_STEP).add_(128.5).clamp_(0, 255)
        hidden = torch.ops.onednn.qlinear_pointwise(whole, INPUT_STEP, 128, *first, 1.0, 0, torch.uint8, "relu", [], "")
        y = torch.ops.onednn.qlinear_pointwise(hidden, 1.0, 0, *second, 1.0, 0, torch.float32, "none", [], "")
        return y[: len(rows)].view(x.shape)

    return feed


def packed(weight: Tensor, bias: Tensor) -> tuple[Tensor, ...]:
    """A layer as oneDNN takes it: weights, their steps and their zeros, and the bias."""
    whole, step = in_eight_bits(weight)
    return torch.ops.onednn.qlinear_prepack(whole, None), step, torch.zeros(len(step), dtype=torch.long), bias.clone()


def in_eight_bits(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and what one stands for in each row."""
    step = largest(weight) / 127
    return (weight / step).round().to(torch.int8), step[:, 0]


def largest(x: Tensor) -> Tensor:
    return torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)).clamp_(min=1e-12)
