"""The training line that every kind of folder is read into: a few seconds of audio, and its motion."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from ...audio.media import stated_seconds
from ...audio.recording import Recording
from ...errors import LipwrightError
from ...models.speech import Speech
from ..corpus.sources import Split
from .labels import Label

MOST_HOURS = 5
"""All lines are held in memory."""
FURTHER = (
    "eyeSquint", "eyeWide", "cheekSquint", "cheekPuff", "noseSneer", "mouthFrown", "mouthDimple", "mouthPress",
    "mouthLowerDown", "mouthShrugLower", "mouthShrugUpper",
)  # fmt: skip
"""Shapes that the shipped models leave to the procedural layers. A user's model learns those that move in the data."""


@dataclass(frozen=True, eq=False)
class TrainingLine:
    label: Label
    split: Split
    recording: Recording
    speech: Speech
    """The base model's encoding, whose phones stand in for a transcript."""
    weights: np.ndarray
    """(T, SHAPES), on the frames of `speech`."""
    seen: np.ndarray
    """(T,): whether the face was found."""


def check_length(sounds: Iterable[Path]) -> None:
    if any(seconds > 3600 * MOST_HOURS for seconds in accumulate(map(stated_seconds, sounds))):
        raise LipwrightError(f"There are more than {MOST_HOURS} hours of recordings: choose fewer with --clips.")
