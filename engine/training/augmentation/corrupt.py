"""Corrupting speech with reverberation, microphone responses, telephone bands, noise, hum and music."""

import torch
from torch import Tensor

from ...audio import SAMPLE_RATE
from .random import bernoulli, log_uniform, stretch_of, uniform, wander


def corrupted(speech: Tensor, music: Tensor, backing: tuple[float, float] = (0.03, 0.7)) -> Tensor:
    """Corrupt (B, samples) speech.

    It and `music` have about unit power, and `backing` bounds the background's level.
    """
    count, length = speech.shape
    kind = torch.rand(count, 1)
    background = torch.where(kind < 0.4, noise(count, length), torch.where(kind < 0.55, tones(count, length), music))
    background = background * (stretch_of(count, length) | bernoulli(0.8, count, 1))
    level = log_uniform(*backing, count, 1) * (bernoulli(0.6, count, 1) | (speech == 0).all(1, keepdim=True))
    floor = log_uniform(0.001, 0.03, count, 1) * bernoulli(0.4, count, 1) * torch.randn(count, length)
    sound = torch.fft.irfft(
        torch.fft.rfft(speech + level * background) * room(count, length) * microphone(count, length)
    )
    limit = sound.abs().amax(1, keepdim=True) * log_uniform(0.05, 0.5, count, 1).where(bernoulli(0.12, count, 1), 1)
    return sound.clamp(-limit, limit) + floor


def room(count: int, length: int) -> Tensor:
    """Draw the spectra of impulse responses: a direct sound and, for some, a decaying tail."""
    seconds = torch.arange(length) / SAMPLE_RATE
    tail = torch.randn(count, length) * torch.exp(-6.9 * seconds / log_uniform(0.1, 0.9, count, 1)) * (seconds > 0.003)
    strength = log_uniform(0.15, 1.0, count, 1) * bernoulli(0.3, count, 1)
    return 1 + torch.fft.rfft(tail * strength / tail.norm(dim=1, keepdim=True))


def microphone(count: int, length: int) -> Tensor:
    """Draw uneven frequency responses, some of them band-limited."""
    hertz = torch.fft.rfftfreq(length, 1 / SAMPLE_RATE)
    uneven = torch.exp(uniform(0, 0.8, count, 1) * wander(count, 14, len(hertz)))
    highest = uniform(3000, 4200, count, 1).where(bernoulli(0.15, count, 1), uniform(6000, 12_000, count, 1))
    lowest = log_uniform(80, 400, count, 1).where(bernoulli(0.25, count, 1), 10)
    return uneven * torch.sigmoid((highest - hertz) / 50) * torch.sigmoid(8 * (hertz / lowest - 1))


def noise(count: int, length: int, reddest: float = -1.1) -> Tensor:
    """Draw (count, length) noise from blue to brown: steady, swelling or in bursts."""
    hertz = torch.fft.rfftfreq(length, 1 / SAMPLE_RATE)
    colour = (hertz + 30) ** uniform(reddest, 0.3, count, 1)
    colour = colour * torch.exp(torch.rand(count, 1) ** 2 * wander(count, 24, len(hertz)))
    sound = torch.fft.irfft(torch.fft.rfft(torch.randn(count, length)) * colour)
    swell = torch.exp(uniform(0, 1.5, count, 1) * bernoulli(0.3, count, 1) * wander(count, length // 2500, length))
    return at_unit_power(sound * swell)


def tones(count: int, length: int) -> Tensor:
    """Draw (count, length) mains hum, or held chords of up to four tones."""
    mains = bernoulli(0.35, count, 1)
    notes = log_uniform(80, 800, count, 1) * 2 ** (torch.randint(0, 13, (count, 4)) / 12)
    pitches = torch.where(mains, torch.where(bernoulli(0.5, count, 1), 50.0, 60.0), notes)
    harmonics = torch.arange(1, 13)
    hertz = (pitches[..., None] * harmonics).flatten(1)
    strengths = harmonics ** -log_uniform(0.5, 8, count, 1, 1) * torch.rand(count, 4, 12) * bernoulli(0.8, count, 4, 1)
    spectrum = torch.zeros(count, length // 2 + 1, dtype=torch.complex64)
    bins = (hertz * length / SAMPLE_RATE).long().clamp(max=length // 2)
    spectrum.scatter_(1, bins, torch.polar(strengths.flatten(1), uniform(0, 2 * torch.pi, *hertz.shape)))
    return at_unit_power(torch.fft.irfft(spectrum))


def at_unit_power(sound: Tensor) -> Tensor:
    return sound / (sound.norm(dim=1, keepdim=True) / sound.shape[1] ** 0.5 + 1e-12)
