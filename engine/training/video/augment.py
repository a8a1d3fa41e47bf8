"""Colour and lighting augmentation, since the training set has only eight faces under one light."""

import torch
from torch import Tensor

from ..augmentation.random import bernoulli, log_uniform, uniform


def recoloured(pictures: Tensor) -> Tensor:
    """Randomly recolour (B, N, 3, H, W) pictures in 0..1. All N pictures of an item get the same change."""
    count = len(pictures)
    saturation = log_uniform(0.5, 1.5, count, 1, 1) * bernoulli(0.95, count, 1, 1)
    mixing = saturation * (torch.eye(3) + 0.06 * torch.randn(count, 3, 3)) + (1 - saturation) / 3
    mixing = mixing * log_uniform(0.85, 1.18, count, 3, 1) * log_uniform(0.45, 1.25, count, 1, 1)
    across, down = (torch.linspace(-1, 1, side) for side in (pictures.shape[-1], pictures.shape[-2]))
    light = 1 + uniform(-0.3, 0.3, count, 1, 1) * across + uniform(-0.15, 0.15, count, 1, 1) * down[:, None]
    mixed = (mixing[:, None] @ pictures.flatten(-2)).view(pictures.shape) * light[:, None, None]
    # A parabola through black and white stands for a change of gamma, at a tenth of a power's cost.
    mixed = mixed.clamp(0, 1)
    return mixed + uniform(-0.7, 0.5, count, 1, 1, 1, 1) * mixed * (1 - mixed)
