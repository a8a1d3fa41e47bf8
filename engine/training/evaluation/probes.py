"""Test signals: degraded speech, and audio with no voice in it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import av
import numpy as np
import soxr
from scipy import linalg, signal

from ...audio import SAMPLE_RATE
from ...audio.recording import load_recording
from ..corpus.phones import Phone

SECONDS = 10
INTRODUCTION = 10
"""Seconds at the start of the song in the data folder before the singer comes in."""


Degradation = Callable[[np.ndarray], np.ndarray]


def degradations(songs: Sequence[Path], random: np.random.Generator) -> dict[str, Degradation]:
    """Return the degradations of a line, by name. With no song, the music is a chord."""
    backing = list(voiceless(songs))[-1][1]
    telephone = signal.butter(6, (300, 3400), "bandpass", output="sos", fs=SAMPLE_RATE)
    return {
        "in noise at 10 dB": lambda samples: over(samples, random.standard_normal(len(samples)), 10),
        "over music at 5 dB": lambda samples: over(samples, backing, 5),
        "by telephone": lambda samples: signal.sosfilt(telephone, samples),
        "whispered": lambda samples: whispered(samples, random),
        "half as fast again": lambda samples: hurried(samples, 1.5),
        "as a cartoon": lambda samples: soxr.resample(samples, 1.4 * SAMPLE_RATE, SAMPLE_RATE),
    }


def over(samples: np.ndarray, background: np.ndarray, decibels: float) -> np.ndarray:
    return samples + np.resize(background, len(samples)) * samples.std() / background.std() * 10 ** (-decibels / 20)


def whispered(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Whisper speech by exciting its linear predictor with noise. Training deliberately uses another method."""
    span, order = SAMPLE_RATE // 32, 18
    bright, taper = signal.lfilter([1, -0.97], 1, samples), signal.get_window("hann", span)
    whisper = np.zeros(len(samples))
    for start in range(0, len(samples) - span, span // 4):
        piece = bright[start : start + span] * taper
        lags = np.correlate(np.pad(piece, (0, order)), piece)
        lags[0] = 1.0001 * lags[0] + 1e-12
        predictor = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
        breath = np.sqrt(predictor @ lags / span) * random.standard_normal(span)
        whisper[start : start + span] += taper * signal.lfilter([1], predictor, breath)
    return whisper


def hurried(samples: np.ndarray, tempo: float) -> np.ndarray:
    """Speed speech up without changing its pitch."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=SAMPLE_RATE, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(tempo)), graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
    frame.sample_rate = SAMPLE_RATE
    graph.push(frame)
    graph.push(None)
    pieces = []
    with suppress(EOFError):
        while True:
            pieces.append(cast("av.AudioFrame", graph.pull()).to_ndarray()[0])
    return np.resize(np.concatenate(pieces), round(len(samples) / tempo))


def joined(
    lines: Sequence[tuple[np.ndarray, Sequence[Phone]]], random: np.random.Generator
) -> tuple[np.ndarray, list[Phone]]:
    """Join the lines in random order, at levels up to 30 dB apart."""
    sounds, phones, time = [], [], 0.0
    for index in random.permutation(len(lines)):
        samples, own = lines[index]
        sounds.append(samples * 10 ** random.uniform(-1.5, 0))
        phones += [Phone(name, time + start, time + end) for name, start, end in own]
        time += len(samples) / SAMPLE_RATE
    return np.concatenate(sounds), phones


def introduced(samples: np.ndarray, seconds: float) -> np.ndarray:
    """Put a chord of three sines before a line."""
    phase = 2 * np.pi * np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return np.r_[samples.std() * np.sin(phase[:, None] * (220, 277, 330)).sum(1), samples]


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
