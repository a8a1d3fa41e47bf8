"""The sound that goes with an export."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from ..errors import LipwrightError
from ..progress import Progress, silently
from .clip import Clip
from .staging import SIGNATURE

RATE = 48_000


def blocks(clip: Clip, progress: Progress = silently) -> Iterator[np.ndarray]:
    """The clip's stretch of its recording, in mono at `RATE`, a little at a time."""
    if clip.recording is None:
        raise LipwrightError("This take has no recording, so there is no audio to put beside it.")
    start, stop = round(clip.start * RATE), round((clip.start + clip.duration) * RATE)
    for block in _resampled(clip.recording.path, clip.recording.channel, progress):
        if len(wanted := block[max(start, 0) : stop]):
            yield wanted
        start, stop = start - len(block), stop - len(block)
        if stop <= 0:
            return


def _resampled(path: Path, channel: int | None, progress: Progress) -> Iterator[np.ndarray]:
    from ..audio.decode import mono_blocks  # Loads FFmpeg, which most exports do without.

    source_rate, mono = mono_blocks(path, channel, progress)
    resampler = soxr.ResampleStream(source_rate, RATE, 1)
    yield from map(resampler.resample_chunk, mono)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def write(clip: Clip) -> Path:
    """Put a 16-bit WAV file beside the export, and return where it will be."""
    path = clip.staging.side_file(".wav")
    with path.open("wb") as file:
        file.write(_header(0))
        for block in blocks(clip, clip.progress):
            file.write(np.round(block.clip(-1, 1) * 32767).astype("<i2").tobytes())
        size = file.tell() - len(_header(0))
        file.seek(0)
        file.write(_header(size))
    return clip.destination.with_name(path.name)


def _header(size: int) -> bytes:
    """Made here, since the standard library's has no room for the tag by which a later export knows the file."""
    layout = _chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
    tag = _chunk(b"LIST", b"INFO" + _chunk(b"ISFT", SIGNATURE.encode() + b"\0\0"))
    body = b"WAVE" + layout + tag + struct.pack("<4sI", b"data", size)
    return struct.pack("<4sI", b"RIFF", len(body) + size) + body


def _chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack("<4sI", name, len(content)) + content
