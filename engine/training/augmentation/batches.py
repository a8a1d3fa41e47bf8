"""What one step of training is given."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

import torch
from torch import Tensor

from ...models.frames import HOP
from ...models.hearing.encoders import Encoder
from ...models.hearing.loudness import levelled
from ..corpus.tape import TICK, Labels, Tape
from .corrupt import corrupted
from .dice import chance, stretch_of
from .revoice import revoiced, with_held_vowels

FILMED = {"s1": 0.26, "s4": 0.06, "s2": 0.03, "s3": 0.03, "s5": 0.03, "s30": 0.02, "s31": 0.02, "s32": 0.02}
"""How often each subject is heard. s1 has most of the film, and would otherwise be the only style learned."""
SINGERS = {"librispeech": 1.0}
REVOICED = 0.14
VOICELESS = 0.08
EXCERPT_FRAMES = (100, 200, 300, 450)
CPU_FRAMES, GPU_FRAMES = 2000, 9000
REPLAYS, REMEMBERED = 5, 300

Batch = TypeVar("Batch")


def batch_shape(tape: Tape, cpu_frames: int | None = None) -> tuple[int, int, int]:
    """How many excerpts are spoken, how many are revoiced, and the ticks in each."""
    frames = EXCERPT_FRAMES[int(torch.randint(len(EXCERPT_FRAMES), (), device="cpu"))]
    count = (cpu_frames or CPU_FRAMES if tape.sound.is_cpu else GPU_FRAMES) // frames
    sung = max(round(REVOICED * count), 1)
    return count - sung, sung, frames * HOP // TICK


def draw_labels(tape: Tape, shares: dict[str, float]) -> Labels:
    spoken, sung, ticks = batch_shape(tape)
    song, _ = with_held_vowels(tape.excerpts(SINGERS, sung, ticks).labels(), chance(0.5, sung, 1))
    return (tape.excerpts(shares, spoken, ticks).labels() + song).by_frame()


def draw_sounds(tape: Tape, shares: dict[str, float], cpu_frames: int | None = None) -> tuple[Tensor, Tensor, Labels]:
    """Excerpts as they were spoken, the same as they might be recorded, and their labels."""
    spoken, sung, ticks = batch_shape(tape, cpu_frames)
    speech, lyrics = tape.excerpts(shares, spoken, ticks), tape.excerpts(SINGERS, sung, ticks)
    song, song_labels = revoiced(lyrics.sound(), lyrics.labels())
    # Some lines are cut tight and lie in digital silence, and some excerpts hold no voice at all.
    count = spoken + sung
    audible = (stretch_of(count, ticks) | chance(0.85, count, 1)) & ~chance(VOICELESS, count, 1)
    sound = torch.cat([speech.sound(), song]) * audible.repeat_interleave(TICK, 1)
    recorded = corrupted(sound, tape.excerpts({"music": 1.0}, count, ticks).sound())
    labels = (speech.labels() + song_labels).silenced(audible)
    return sound, recorded.where(chance(0.85, count, 1), sound), labels.by_frame()


def replayed(draw: Callable[[], Batch], tape: Tape) -> Iterator[Batch]:
    """On a CPU, wav2vec 2.0 takes longer to encode a batch than a listener to learn it, so recent ones come again."""
    recent: deque[Batch] = deque(maxlen=REMEMBERED if tape.sound.is_cpu else 1)
    order = random.Random(0)
    while True:
        recent.append(draw())
        yield recent[-1]
        yield from order.sample(recent, min(REPLAYS, len(recent) // 8))


def with_rounding(features: Tensor) -> Tensor:
    """Noise that stands in for wav2vec 2.0's eight-bit arithmetic."""
    return features + 0.06 * torch.randn(features.shape)


def encode(sound: Tensor, encoder: Encoder) -> tuple[Tensor, Tensor]:
    """Features and loudness, as a listener takes them."""
    even, loudness = levelled(sound)
    with torch.autocast("cuda", torch.bfloat16, enabled=sound.is_cuda):
        return encoder(even).half(), loudness
