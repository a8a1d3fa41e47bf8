"""The source and the filter of a synthetic voice."""

import torch
from torch import Tensor
from torch.nn import functional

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
    # Overlap-add, since `torch.istft` checks its window's values, and so makes a GPU wait.
    window, length = torch.hann_window(FFT), source.shape[1]
    frames = torch.fft.irfft(spectra(source) * gains) * window
    frames = torch.cat([frames, window.square().expand_as(frames[:1])])
    sums = functional.fold(frames.mT, (1, length - TICK + FFT), (1, FFT), stride=(1, TICK))[:, 0, 0, FFT // 2 :]
    return at_unit_power(sums[:-1, :length] / sums[-1, :length])


def pulse_train(hertz: Tensor) -> Tensor:
    """Make a band-limited pulse train at unit power, from a (B, samples) pitch."""
    exact = hertz.cpu() if hertz.is_mps else hertz  # MPS has no float64.
    turns = (exact.double().cumsum(1) / SAMPLE_RATE + 0.5) % 1 - 0.5
    phase = torch.pi * turns.abs().clamp(min=1e-6).float().to(hertz.device)
    harmonics = (0.49 * SAMPLE_RATE / hertz).floor()
    return (torch.sin((2 * harmonics + 1) * phase) / torch.sin(phase) - 1) / (2 * harmonics).sqrt()
