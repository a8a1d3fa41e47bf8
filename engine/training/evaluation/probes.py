"""Sounds to measure with: speech made harder, and sound with no voice in it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...audio import SAMPLE_RATE
from ...audio.recording import load_recording
from ..corpus.phones import Phone

SECONDS = 10
INTRODUCTION = 10
"""Seconds at the start of the song in the data folder before the singer comes in."""


def in_noise(samples: np.ndarray, random: np.random.Generator, decibels: float = 10) -> np.ndarray:
    return samples + samples.std() * 10 ** (-decibels / 20) * random.standard_normal(len(samples))


def joined(
    lines: Sequence[tuple[np.ndarray, Sequence[Phone]]], random: np.random.Generator
) -> tuple[np.ndarray, list[Phone]]:
    """The lines end to end in random order, at levels up to 30 dB apart."""
    sounds, phones, time = [], [], 0.0
    for index in random.permutation(len(lines)):
        samples, own = lines[index]
        sounds.append(samples * 10 ** random.uniform(-1.5, 0))
        phones += [Phone(name, time + start, time + end) for name, start, end in own]
        time += len(samples) / SAMPLE_RATE
    return np.concatenate(sounds), phones


def voiceless(songs: Sequence[Path]) -> Iterator[tuple[str, np.ndarray]]:
    phase = 2 * np.pi * np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE

    def tone(hertz: float, harmonics: int) -> np.ndarray:
        numbers = np.arange(1, harmonics + 1)
        return np.sin(phase[:, None] * hertz * numbers) @ (0.1 / numbers)

    yield "silence", np.zeros_like(phase)
    yield "hiss", 0.03 * np.random.default_rng(0).standard_normal(len(phase))
    yield "hum", tone(50, 7)
    yield "a chord", (tone(220, 6) + tone(277.2, 6) + tone(329.6, 6)) / 2
    for song in songs:
        yield "a band", load_recording(song).samples[: INTRODUCTION * SAMPLE_RATE]
