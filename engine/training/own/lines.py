"""What every kind of folder is read into: a few seconds of sound, and the face that went with it."""

from dataclasses import dataclass

import numpy as np

from ...audio.recording import Recording
from ...models.speech import Speech
from ..sources import Split
from .labels import Label

FURTHER = (
    "eyeSquint", "eyeWide", "cheekSquint", "cheekPuff", "noseSneer", "mouthFrown", "mouthDimple", "mouthPress",
    "mouthLowerDown", "mouthShrugLower", "mouthShrugUpper",
)  # fmt: skip
"""Shapes that the shipped models leave to the designed layers, and that one's own learns if they move in the data."""


@dataclass(frozen=True, eq=False)
class Line:
    label: Label
    split: Split
    recording: Recording
    speech: Speech
    """What the tutor heard: the shipped model that stands in for transcripts."""
    weights: np.ndarray
    """The frames of the speech by `SHAPES`."""
    seen: np.ndarray
    """For each frame, whether there was a face to see."""
