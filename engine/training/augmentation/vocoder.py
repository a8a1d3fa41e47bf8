"""The source and the filter of a synthetic voice."""

import torch
from torch import Tensor

from ...audio import SAMPLE_RATE
from ..corpus.dataset import TICK
from .corrupt import at_unit_power

FFT = 512


def bin_hertz() -> Tensor:
    return torch.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)


def spectra(sound: Tensor) -> Tensor:
    """Return the (B, ticks, bins) short-time Fourier transform."""
    return torch.stft(sound, FFT, TICK, window=torch.hann_window(FFT), return_complex=True).mT[:, :-1]


def filtered(source: Tensor, gains: Tensor) -> Tensor:
    """Filter (B, samples) by (B, ticks, bins) gains, and scale the result to unit power."""
    coloured = (spectra(source) * gains).mT
    return at_unit_power(torch.istft(coloured, FFT, TICK, window=torch.hann_window(FFT), length=source.shape[1]))


def pulse_train(hertz: Tensor) -> Tensor:
    """Make a band-limited pulse train at unit power, from a (B, samples) pitch."""
    exact = hertz.cpu() if hertz.is_mps else hertz  # MPS has no float64.
    turns = (exact.double().cumsum(1) / SAMPLE_RATE + 0.5) % 1 - 0.5
    phase = torch.pi * turns.abs().clamp(min=1e-6).float().to(hertz.device)
    harmonics = (0.49 * SAMPLE_RATE / hertz).floor()
    return (torch.sin((2 * harmonics + 1) * phase) / torch.sin(phase) - 1) / (2 * harmonics).sqrt()
