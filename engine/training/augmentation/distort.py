"""Augmentations that are cheaper on log-mel spectra than on audio: formant shifts, lossy codecs and masked bands."""

import torch
from torch import Tensor

from ...models.encoders.whisper import BANDS
from .random import bernoulli, stretch_of, uniform


def distorted(features: Tensor) -> Tensor:
    """Distort (B, T, 2 * BANDS) spectra from `WhisperMel`, whose unit is 40 dB."""
    spectra = coded(with_other_formants(features.reshape(len(features), -1, BANDS)))
    masked = stretch_of(len(spectra), BANDS, longest=0.15) & bernoulli(0.25, len(spectra), 1)
    return torch.where(masked[:, None], spectra.mean(1, keepdim=True), spectra).reshape(features.shape)


def with_other_formants(spectra: Tensor) -> Tensor:
    """Shift all the formants by a few bands, and the low ones relative to the high."""
    count, bands = len(spectra), torch.arange(BANDS)
    shift = uniform(-1.5, 1.5, count, 1) + uniform(-1.5, 1.5, count, 1) * torch.sin(bands * 2 * torch.pi / BANDS)
    source = (bands + shift * bernoulli(0.4, count, 1)).clamp(0, BANDS - 1)
    return spectra @ (1 - (bands[:, None] - source[:, None]).abs()).relu()


def coded(spectra: Tensor) -> Tensor:
    """Imitate a lossy codec in some excerpts: quantise the levels, and drop bands far below a frame's loudest."""
    count = len(spectra)
    step = uniform(0.035, 0.13, count, 1, 1)
    lost = spectra + 0.065 * torch.rand_like(spectra) < spectra.amax(2, keepdim=True) - uniform(0.7, 1.15, count, 1, 1)
    lossy = (spectra / step).round() * step - 0.26 * lost
    return lossy.maximum(spectra.amin((1, 2), keepdim=True)).where(bernoulli(0.1, count, 1, 1), spectra)
