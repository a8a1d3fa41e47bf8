"""A recording, decoded for the model, for playback and for the waveform."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ....engine.progress import Progress
from ....widgets.timeline.waveform import Waveform

if TYPE_CHECKING:
    from ....engine.audio.recording import Recording

FULL_RATE = 48_000
LONGEST_AT_FULL_RATE = 20 * 60
"""Seconds. A longer line plays the model's own 16 kHz copy, which saves 700 MB an hour and a second decoding."""


@dataclass(frozen=True, eq=False)
class Sound:
    recording: "Recording"
    channels: int
    samples: np.ndarray
    rate: int
    waveform: Waveform


def read_sound(path: Path, channel: int | None, progress: Progress) -> Sound:
    from ....engine.audio.decode import channel_count, read_mono
    from ....engine.audio.recording import SAMPLE_RATE, load_recording

    recording = load_recording(path, channel, progress)
    samples, rate = recording.samples, SAMPLE_RATE
    if recording.duration <= LONGEST_AT_FULL_RATE:
        samples, rate = read_mono(path, FULL_RATE, channel, progress)[0], FULL_RATE
    return Sound(recording, channel_count(path), samples, rate, Waveform(samples, rate))
