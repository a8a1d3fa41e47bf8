"""Batches of augmented speech, song, whispers and cries, with their labels."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from ...models.encoders.loudness import levelled
from ...models.speech_model import Features
from ..corpus.dataset import TICK, TICKS, Dataset, Labels
from ..fit import mixed_precision
from .corrupt import at_unit_power, corrupted, noise, tones
from .cries import cries
from .random import bernoulli, log_uniform, stretch_of, uniform
from .revoice import revoiced

FILMED = {"s1": 0.1, "s4": 0.012, "s2": 0.005, "s3": 0.005, "s5": 0.005, "s30": 0.002, "s31": 0.002, "s32": 0.002}
SHARES = FILMED | {
    "languages": 0.37,
    "librispeech": 0.26,
    "voices": 0.07,
    "speechocean762": 0.09,
    "emodb": 0.035,
    "cremad": 0.025,
    "synthetic": 0.017,
}
"""How often each group is drawn."""
SINGERS = {"librispeech": 0.6, "languages": 0.4}
REVOICED, CRIED, VOICELESS = 0.08, 0.05, 0.035
"""The fractions of excerpts that are revoiced, that hold a cry, and that have no voice."""
EXCERPT_FRAMES = (64, 100, 100, 160)
CPU_FRAMES, GPU_FRAMES = 1600, 25_600
"""The frames in a batch."""
DRAWN_TOGETHER = 4
"""The batches that are made at once. The synthesisers cost nearly as much for one excerpt as for several."""


class SpeechBatch(NamedTuple):
    features: Tensor
    loudness: Tensor
    labels: Labels
    """(B, T) labels at the frame rate."""


def batch_frames() -> int:
    return CPU_FRAMES if torch.get_default_device().type == "cpu" else GPU_FRAMES


def batches(dataset: Dataset, features: Features) -> Iterator[SpeechBatch]:
    """Yield fresh batches for ever, on the default device."""
    poses, size = dataset.phone_poses(), batch_frames()
    while True:
        frames = EXCERPT_FRAMES[int(torch.randint(len(EXCERPT_FRAMES), (), device="cpu"))]
        sound, labels = draw(dataset, poses, DRAWN_TOGETHER * (size // frames), TICKS * frames)
        for rows in torch.randperm(len(sound)).chunk(DRAWN_TOGETHER):
            even, loudness = levelled(sound[rows])
            with mixed_precision():
                found = features(even)
            yield SpeechBatch(found.float(), loudness, labels[rows].by_frame())


def draw(dataset: Dataset, poses: Tensor, count: int, ticks: int) -> tuple[Tensor, Labels]:
    """Return (count, ticks * TICK) samples, and their labels by tick. `poses` is each phone's mean motion."""
    sung, cried = max(round(REVOICED * count), 1), max(round(CRIED * count), 1)
    speech, lyrics = dataset.excerpts(SHARES, count - sung, ticks), dataset.excerpts(SINGERS, sung, ticks)
    song, song_labels = revoiced(lyrics.sound(), lyrics.labels())
    sound, labels = torch.cat([speech.sound(), song]), speech.labels() + song_labels

    cry, cry_labels = cries(cried, ticks, poses)
    crying = stretch_of(cried, ticks, 1.6) | bernoulli(0.6, cried, 1)
    sound[:cried] = cry.where(crying.repeat_interleave(TICK, 1), sound[:cried])
    labels = cry_labels.where(crying, labels[:cried,]) + labels[cried:,]

    # Some lines are cut tight and lie in digital silence, and some excerpts hold no voice at all.
    audible = (stretch_of(count, ticks, 1.3) | bernoulli(0.85, count, 1)) & ~bernoulli(VOICELESS, count, 1)
    sounding, music = audible.repeat_interleave(TICK, 1), dataset.excerpts({"music": 1.0}, count, ticks).sound()
    # In some of those, a chord or a band plays until the voice starts.
    interlude = tones(count, ticks * TICK).where(bernoulli(0.65, count, 1), music) * log_uniform(0.2, 2, count, 1)
    sound = sound.where(sounding, interlude * bernoulli(0.4, count, 1))

    order = torch.randperm(count)
    damaged, hissing = order[: round(0.55 * count)], order[round(0.55 * count) : round(0.7 * count)]
    sound[damaged] = corrupted(sound[damaged], at_unit_power(music[damaged]))
    sound[hissing] += uniform(0.15, 0.45, len(hissing), 1) * noise(len(hissing), ticks * TICK, reddest=-0.3)
    return sound, labels.silenced(audible)
