"""A recording, decoded as the input of a model."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from ..progress import Progress, silently
from . import SAMPLE_RATE
from .decode import read_mono


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    channel: int | None
    samples: np.ndarray
    """Mono float32 at `SAMPLE_RATE`."""
    duration: Fraction


def load_recording(path: Path | str, channel: int | None = None, progress: Progress = silently) -> Recording:
    """Decode a sound file, or the sound of a video, for `Performer.listen`.

    Args:
        path: A file in any format that FFmpeg reads, up to 6 hours long.
        channel: One channel, counted from 1. By default, the channels with the voice are mixed.
        progress: Called with a task's name and the fraction that is done. It may raise `CancelledError`.

    Returns:
        A recording with `samples` (mono float32 at 16 kHz), `duration` (exact seconds), `path` and `channel`.

    Raises:
        LipwrightError: The file is missing, damaged or too long, has no sound, or has no such channel.
    """
    return Recording(Path(path), channel, *read_mono(Path(path), SAMPLE_RATE, channel, progress))
