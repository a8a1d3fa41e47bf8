"""The diffusion process: a cosine schedule (Nichol and Dhariwal, 2021), and Self-Diffuser's sampler."""

from collections.abc import Callable

import torch
from torch import Tensor

from .steps import FULL_SCHEDULE

Denoiser = Callable[[Tensor, Tensor], Tensor]
"""From noisy motion and the share of it that is signal, to clean motion."""


def signal_at(time: Tensor) -> Tensor:
    """The share of signal at a point of the schedule, from 0 (clean) to `FULL_SCHEDULE` (pure noise)."""
    return torch.cos(time / FULL_SCHEDULE * torch.pi / 2).square()


def noised(motion: Tensor, signal: Tensor, noise: Tensor) -> Tensor:
    return signal.sqrt() * motion + (1 - signal).sqrt() * noise


def sample(denoise: Denoiser, noise: Callable[[int], Tensor], steps: int) -> Tensor:
    """Start from noise; at each step predict the clean motion, and noise that again, less than before."""
    noisy = noise(0)
    signals = signal_at(torch.linspace(FULL_SCHEDULE, 0, steps + 1, device=noisy.device))
    motion = denoise(noisy, signals[0])
    for step in range(1, steps):
        motion = denoise(noised(motion, signals[step], noise(step)), signals[step])
    return motion
