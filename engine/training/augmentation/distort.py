"""What is cheaper done to log-mel spectra than to sound: other throats, raised voices and lossy codecs."""

import torch
from torch import Tensor

from ...models.hearing.mel import BANDS
from .dice import chance, stretch_of, uniform


def distorted(features: Tensor, loudness: Tensor) -> Tensor:
    """Batch by frames by two spectra, as `LogMel` gives them. A unit is 17 dB."""
    spectra = features.reshape(len(features), -1, BANDS)
    spectra = coded(shouted(with_other_formants(spectra), loudness.repeat_interleave(2, 1)))
    hidden = stretch_of(len(spectra), BANDS, longest=0.2) & chance(0.4, len(spectra), 1)
    return torch.where(hidden[:, None], spectra.mean(1, keepdim=True), spectra).reshape(features.shape)


def with_other_formants(spectra: Tensor) -> Tensor:
    """All move by a few bands, and the low ones against the high."""
    count, bands = len(spectra), torch.arange(BANDS)
    shift = uniform(-1.5, 1.5, count, 1) + uniform(-1.5, 1.5, count, 1) * torch.sin(bands * 2 * torch.pi / BANDS)
    source = (bands + shift * chance(0.8, count, 1)).clamp(0, BANDS - 1)
    return spectra @ (1 - (bands[:, None] - source[:, None]).abs()).relu()


def shouted(spectra: Tensor, loudness: Tensor) -> Tensor:
    """In some, effort moves the power of loud sounds from the lowest harmonics to between 1 and 3 kHz."""
    count, bands = len(spectra), torch.arange(BANDS)
    tilt = torch.exp(-((bands - 33) / 14).square()) - torch.exp(-(bands / 9).square())
    return spectra + uniform(0.2, 0.9, count, 1, 1) * chance(0.12, count, 1, 1) * loudness[..., None] * tilt


def coded(spectra: Tensor) -> Tensor:
    """In some, levels are rounded coarsely, and bands far below a frame's loudest get no bits at all."""
    count = len(spectra)
    step = uniform(0.08, 0.3, count, 1, 1)
    masked = spectra + 0.15 * torch.rand_like(spectra) < spectra.amax(2, keepdim=True) - uniform(1.6, 2.6, count, 1, 1)
    lossy = (spectra / step).round() * step - 0.6 * masked
    return lossy.maximum(spectra.amin((1, 2), keepdim=True)).where(chance(0.15, count, 1, 1), spectra)
