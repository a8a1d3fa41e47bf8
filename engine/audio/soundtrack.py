"""The sound of an animation: a part of a recording, placed at a time, with silence around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from ..progress import Progress, silently

FADE = 0.004
"""The seconds of the fade at a cut, which would otherwise click."""


@dataclass(frozen=True)
class Soundtrack:
    """A recording on an animation's timeline. Samples are counted from its time 0, and any range may be read."""

    path: Path
    channel: int | None = None
    origin: Fraction = Fraction(0)
    """The animation's time at the recording's first sample."""
    start: Fraction = Fraction(0)
    """The recording is silenced before `start` and after `end`, in its own seconds."""
    end: Fraction | None = None

    @property
    def name(self) -> str:
        """The name of the file, for exports that record it."""
        return self.path.name

    def window(self, recording: np.ndarray, rate: int, first: int, count: int) -> np.ndarray:
        """Return `count` samples from `first` on, given the whole recording at that sample rate."""
        return self.excerpt(recording, 0, rate, first - round(self.origin * rate), count)

    def blocks(self, rate: int, first: int, count: int, progress: Progress = silently) -> Iterator[np.ndarray]:
        """Yield the same samples as `window`, reading the file in blocks."""
        position = first - round(self.origin * rate)
        stop, read = position + count, 0
        for block in self.decoded(rate, progress):
            while position < (reach := min(read + len(block), stop, position + rate)):
                yield self.excerpt(block, read, rate, position, reach - position)
                position = reach
            read += len(block)
            if position >= stop or (self.end is not None and read >= self.end * rate):
                break
        yield from (np.zeros(min(rate, stop - silent), np.float32) for silent in range(position, stop, rate))

    def excerpt(self, block: np.ndarray, block_start: int, rate: int, first: int, count: int) -> np.ndarray:
        """Copy samples from a block, with fades at the cuts. Positions count from the recording's first sample."""
        sound = np.zeros(count, np.float32)
        low, high = max(first, block_start), min(first + count, block_start + len(block))
        if low < high:
            sound[low - first : high - first] = block[low - block_start : high - block_start]
        for cut, side in ((self.start, 1), (self.end, -1)):
            if cut:
                inside = side * (np.arange(first, first + count) + 0.5 - round(cut * rate))
                sound *= np.clip(inside / (FADE * rate), 0, 1).astype(np.float32)
        return sound

    def decoded(self, rate: int, progress: Progress) -> Iterator[np.ndarray]:
        """Yield the whole recording in blocks."""
        import soxr

        from .decode import mono_blocks  # Loads FFmpeg, which most exports do not need.

        source_rate, mono = mono_blocks(self.path, self.channel, progress)
        resampler = soxr.ResampleStream(source_rate, rate, 1)
        yield from map(resampler.resample_chunk, mono)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
