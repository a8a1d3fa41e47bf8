"""The sound that goes with an export."""

import struct
from pathlib import Path

import numpy as np

from ..errors import LipwrightError
from .clip import Clip
from .staging import SIGNATURE

RATE = 48_000


def samples(clip: Clip) -> np.ndarray:
    """The clip's stretch of its recording, in mono at `RATE`."""
    from ..audio.decode import read_mono  # Loads FFmpeg, which most exports do without.

    if clip.recording is None:
        raise LipwrightError("This take has no recording, so there is no audio to put beside it.")
    whole, _ = read_mono(clip.recording.path, RATE, clip.recording.channel, clip.progress)
    return whole[round(clip.start * RATE) : round((clip.start + clip.duration) * RATE)]


def write(clip: Clip) -> Path:
    """Put a 16-bit WAV file beside the export, and return where it will be."""
    sound = samples(clip)
    software = SIGNATURE.encode() + b"\0\0"
    # Written by hand because libraries put the tag, by which a later export knows the file, where they please.
    chunks = (
        _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
        + _chunk(b"LIST", b"INFO" + _chunk(b"ISFT", software))
        + struct.pack("<4sI", b"data", 2 * len(sound))
    )
    path = clip.staging.side_file(".wav")
    with path.open("wb") as file:
        file.write(struct.pack("<4sI4s", b"RIFF", 4 + len(chunks) + 2 * len(sound), b"WAVE") + chunks)
        for start in range(0, len(sound), 60 * RATE):
            file.write(np.round(np.clip(sound[start : start + 60 * RATE], -1, 1) * 32767).astype("<i2").tobytes())
    return clip.destination.with_name(path.name)


def _chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack("<4sI", name, len(content)) + content
