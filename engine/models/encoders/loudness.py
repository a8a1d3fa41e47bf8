"""Loudness normalisation, so that a quiet line in a loud recording is encoded as it would be alone."""

import torch
from torch import Tensor
from torch.nn import functional

from ..frames import FRAME_RATE, HOP, averaged, widened

NEARBY, AROUND = FRAME_RATE, 5 * FRAME_RATE
LEVELLER_REACH = AROUND + NEARBY
BACKGROUND_RATIO = 1e-3
"""A power ratio (30 dB). Audio that is further below its surroundings is background, and is not raised more."""
SILENCE = 1e-12


def levelled(sound: Tensor) -> tuple[Tensor, Tensor]:
    """Normalise (B, T * HOP) samples so that syllables have a power near 1, and return them with (B, T) loudness."""
    frames = sound.unflatten(1, (-1, HOP))
    mean = frames.mean(2, keepdim=True)
    power = (frames - mean).norm(dim=2).square() / HOP  # Several times quicker than `var`.
    syllables = averaged(power, 2)
    level = torch.maximum(widened(syllables, NEARBY), BACKGROUND_RATIO * widened(syllables, AROUND)) + SILENCE
    # The average is narrower than the maximum filter, so the gain is already down when a loud passage begins.
    gain = averaged(level.log(), NEARBY // 2).mul(-0.5).exp()
    offset = averaged(mean[..., 0], 5)
    even = (frames - offset[..., None]).mul_(gain[..., None]).flatten(1)
    # Frames are centred on their times, so each spans half of two blocks.
    centred = functional.avg_pool1d(power * gain**2, 2, 1, 1)[:, :-1]
    return even, centred.pow(0.25).clamp(max=1)
