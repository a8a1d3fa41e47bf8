"""The sound that goes with an export."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...errors import LipwrightError
from ...progress import Progress, silently
from .clip import Clip
from .signature import PLACEHOLDER, sign

RATE = 48_000


def blocks(clip: Clip, progress: Progress = silently) -> Iterator[np.ndarray]:
    """Read the clip's range of its recording as blocks of mono samples at `RATE`."""
    if clip.sound is None:
        raise LipwrightError("This take has no recording, so there is no audio to put beside it.")
    start, stop = round(clip.start * RATE), round((clip.start + clip.duration) * RATE)
    return clip.sound.blocks(RATE, start, stop - start, progress)


def write(clip: Clip) -> Path:
    """Put a 16-bit WAV file beside the export, and return where it will be."""
    save(clip, path := clip.staging.side_file(".wav"))
    sign(path)
    return clip.destination.with_name(path.name)


def save(clip: Clip, path: Path) -> None:
    with path.open("wb") as file:
        start = file.write(_header(clip, 0))
        for block in blocks(clip, clip.progress):
            file.write(np.round(block.clip(-1, 1) * 32767).astype("<i2").tobytes())
        size = file.tell() - start
        file.seek(0)
        file.write(_header(clip, size))


def _header(clip: Clip, size: int) -> bytes:
    """Build the WAV header. The standard library cannot write the tag by which a later export recognises the file."""
    layout = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
    tags = _chunk(b"LIST", b"INFO" + _chunk(b"ISFT", PLACEHOLDER.encode() + b"\0"))  # An even length.
    if clip.numbers[0]:  # Broadcast Wave's chunk, empty but for the timecode.
        tags += _chunk(b"bext", struct.pack("<338xQ256x", round(clip.numbers[0] / clip.rate * RATE)))
    body = b"WAVE" + layout + tags + struct.pack("<4sI", b"data", size)
    return struct.pack("<4sI", b"RIFF", len(body) + size) + body


def _chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack("<4sI", name, len(content)) + content
