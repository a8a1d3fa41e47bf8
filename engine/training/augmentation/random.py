"""Random tensors for augmentation, on torch's default device."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def bernoulli(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def stretched(curves: Tensor, length: int) -> Tensor:
    return functional.interpolate(curves[:, None], length, mode="linear", align_corners=True)[:, 0]


def wander(count: int, knots: int, length: int) -> Tensor:
    """Draw (count, length) curves that pass through `knots` standard normal values."""
    return stretched(torch.randn(count, knots), length)


def stretch_of(count: int, length: int, longest: float = 1) -> Tensor:
    """Draw (count, length) masks of one random span each, which may run to either end."""
    position = torch.linspace(0, 1, length)
    return (position - uniform(0, 1, count, 1)).abs() < longest * uniform(0.05, 0.5, count, 1)
