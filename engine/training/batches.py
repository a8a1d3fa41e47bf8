"""What one step of training sees."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..models.frames import HOP
from .corrupt import corrupted
from .dice import chance, stretch_of
from .revoice import revoiced
from .tape import TICK, Labels, Tape

SHARES = {
    "s1": 0.16,
    "s4": 0.06,
    **dict.fromkeys(("s2", "s3", "s5"), 0.03),
    **dict.fromkeys(("s30", "s31", "s32"), 0.02),
    "librispeech": 0.42,
    "cremad": 0.05,
    "unaligned": 0.16,
}
"""How often each part of the tape is heard. s1 has most of the film, and would otherwise be the only style learned."""
REVOICED = 0.1
VOICELESS = 0.1


class Batch(NamedTuple):
    clean: Tensor
    corrupted: Tensor
    labels: Labels
    """For each of the model's frames."""


def draw_batch(tape: Tape, count: int, frames: int) -> Batch:
    ticks = frames * HOP // TICK
    sung = max(round(REVOICED * count), 1)
    sound, labels = tape.excerpts(SHARES, count - sung, ticks)
    song, song_labels = revoiced(*tape.excerpts({"librispeech": 1.0}, sung, ticks))
    sound = torch.cat([sound, song])
    labels = Labels(*map(torch.cat, zip(vars(labels).values(), vars(song_labels).values(), strict=True)))

    # Some lines are cut tight and lie in digital silence, and some excerpts hold no voice at all.
    audible = (stretch_of(count, ticks) | chance(0.85, count, 1)) & ~chance(VOICELESS, count, 1)
    sound = sound * audible.repeat_interleave(TICK, 1)
    labels = labels.where(audible, labels.silent())
    music, _ = tape.excerpts({"music": 1.0}, count, ticks)
    heard = corrupted(sound, music).where(chance(0.85, count, 1), sound)
    return Batch(sound, heard, labels[:, :: HOP // TICK])
