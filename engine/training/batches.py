"""What one step of training sees."""

import random
from collections import deque
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import torch
from torch import Tensor

from ..models.encoders import Encoder
from ..models.frames import HOP
from ..models.loudness import levelled
from ..models.styles import Kind
from .corrupt import corrupted
from .dice import chance, stretch_of
from .revoice import revoiced
from .tape import TICK, Labels, Tape

FILMED = {"s1": 0.26, "s4": 0.06, "s2": 0.03, "s3": 0.03, "s5": 0.03, "s30": 0.02, "s31": 0.02, "s32": 0.02}
"""s1 has most of the film, and would otherwise be the only style learned."""
SHARES = {
    "wav2vec2": FILMED | {"librispeech": 0.34, "cremad": 0.05, "synthetic": 0.03, "unaligned": 0.08, "languages": 0.07},
    "compact": FILMED
    | {"librispeech": 0.55, "cremad": 0.07, "synthetic": 0.03, "unaligned": 0.45, "languages": 0.35, "nonsense": 0.12},
}
"""How often each kind of model hears each part of the tape."""
REVOICED = 0.1
VOICELESS = 0.08
EXCERPT_FRAMES = (100, 200, 300, 450)


class Pace(NamedTuple):
    frames_per_step: int
    uses: int
    """How many steps a batch serves on average."""
    remembered: int


GPU_PACE = Pace(9000, 1, 1)
CPU_PACE = Pace(2000, 6, 300)
"""On a CPU, hearing a batch takes several times as long as learning from it."""


class Heard(NamedTuple):
    features: Tensor
    loudness: Tensor


class Batch(NamedTuple):
    clean: Heard
    corrupted: Heard
    labels: Labels
    """For each of the model's frames."""


def batches(tape: Tape, kind: Kind, teachers: Encoder, students: Encoder) -> Iterator[Batch]:
    pace = CPU_PACE if tape.sound.is_cpu else GPU_PACE
    recent: deque[Batch] = deque(maxlen=pace.remembered)
    order = random.Random(0)
    for frames in cycle(EXCERPT_FRAMES):
        clean, spoiled, labels = draw_sounds(tape, SHARES[kind], pace.frames_per_step // frames, frames)
        recent.append(Batch(hear(clean, teachers), hear(spoiled, students), labels))
        yield recent[-1]
        for batch in order.sample(recent, min(pace.uses - 1, len(recent) // 4)):
            yield batch._replace(corrupted=batch.clean) if students is teachers and order.random() < 0.35 else batch


def hear(sound: Tensor, encoder: Encoder) -> Heard:
    even, loudness = levelled(sound)
    with torch.autocast("cuda", torch.bfloat16, enabled=sound.is_cuda):
        return Heard(encoder(even).half(), loudness)


def draw_sounds(tape: Tape, shares: dict[str, float], count: int, frames: int) -> tuple[Tensor, Tensor, Labels]:
    """Excerpts as they were spoken, the same as they might be recorded, and their labels."""
    ticks = frames * HOP // TICK
    sung = max(round(REVOICED * count), 1)
    sound, labels = tape.excerpts(shares, count - sung, ticks)
    song, song_labels = revoiced(*tape.excerpts({"librispeech": 1.0}, sung, ticks))
    sound = torch.cat([sound, song])
    labels = Labels(*map(torch.cat, zip(vars(labels).values(), vars(song_labels).values(), strict=True)))

    # Some lines are cut tight and lie in digital silence, and some excerpts hold no voice at all.
    audible = (stretch_of(count, ticks) | chance(0.85, count, 1)) & ~chance(VOICELESS, count, 1)
    sound = sound * audible.repeat_interleave(TICK, 1)
    labels = labels.where(audible, labels.silent())
    music, _ = tape.excerpts({"music": 1.0}, count, ticks)
    heard = corrupted(sound, music).where(chance(0.85, count, 1), sound)
    return sound, heard, labels[:, :: HOP // TICK]
