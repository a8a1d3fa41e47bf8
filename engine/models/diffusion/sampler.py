"""The diffusion process: a cosine schedule (Nichol and Dhariwal, 2021), and Self-Diffuser's sampler."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..speech_model import Held
from .steps import FULL_SCHEDULE

STEP_EXPONENT = 2.4

Denoiser = Callable[[Tensor, Tensor], Tensor]
"""A function from noisy motion and its signal fraction to clean motion."""


def signal_at(time: Tensor) -> Tensor:
    """Return the signal's fraction of the variance at a time from 0 (clean) to `FULL_SCHEDULE` (pure noise)."""
    return torch.cos(time / FULL_SCHEDULE * torch.pi / 2).square()


def noised(motion: Tensor, signal: Tensor, noise: Tensor) -> Tensor:
    return signal.sqrt() * motion + (1 - signal).sqrt() * noise


def sample(
    denoise: Denoiser, noise: Callable[[int], Tensor], steps: int, variation: float = 1, held: Held | None = None
) -> Tensor:
    """Start from noise; at each step predict the clean motion, and noise that again, less than before."""
    noisy = noise(0)
    # The steps are densest at the noisy end, where the denoiser was trained most.
    signals = signal_at(FULL_SCHEDULE * (1 - (torch.arange(steps, device=noisy.device) / steps) ** STEP_EXPONENT))
    likeliest = motion = denoise(noisy, signals[0])
    for step in range(1, steps):
        if held:
            motion = torch.where(held.frames.to(motion.device), held.motion.to(motion), motion)
        motion = denoise(noised(motion, signals[step], noise(step)), signals[step])
    return torch.lerp(likeliest, motion, variation)
