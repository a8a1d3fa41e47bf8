"""A line of speech, as the models hear it."""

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
    """Read a sound file, or the sound of a video. `channel` counts from 1."""
    return Recording(Path(path), channel, *read_mono(Path(path), SAMPLE_RATE, channel, progress))
