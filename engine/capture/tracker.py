"""Tracking one face through a video."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from ..errors import LipwrightError
from ..progress import Progress, silently
from .landmarker import Face

if TYPE_CHECKING:
    from .faces import Choice

Y_UP = np.array([1, -1, 1], np.float32)
"""Turns a face's landmarks into those of `Detections`, and back."""


@dataclass(frozen=True, eq=False)
class Detections:
    """The frames of a video in which a face was found."""

    times: np.ndarray
    landmarks: np.ndarray
    """(T, 478, 3), in pixels: x to the picture's right, y up, z towards the camera."""
    scores: np.ndarray
    """(T, 52): MediaPipe's own blend shape scores, in its alphabetical order."""
    rotations: np.ndarray
    """(T, 3, 3): the head's rotation in camera space."""
    duration: float
    rate: float
    """The mean number of frames in a second."""

    @classmethod
    def of(cls, faces: Mapping[float, Face], duration: float, rate: float) -> Self:
        """Collect faces, given by their times in seconds."""
        landmarks, scores, rotations = map(np.array, zip(*faces.values(), strict=True))
        return cls(np.array(list(faces)), landmarks * Y_UP, scores, rotations, duration, rate)


def find_face(video: Path, progress: Progress = silently, face: Choice = "largest") -> Detections:
    from .faces import follow  # These two need the capture extra, which a take's file does without.
    from .footage import Footage

    footage, times = Footage(video, quick=True), []

    def pictures() -> Iterator[np.ndarray]:
        for time, picture in footage.as_filmed():
            progress(f"Tracking {video.name}", min(time / footage.seconds, 1) if footage.seconds else 0)
            times.append(time)
            yield picture

    found = list(follow(pictures(), face, video))
    faces = {time: each for time, each in zip(times, found, strict=True) if each}
    if not faces:
        raise LipwrightError(f"No face was found in {video}.")
    rate = round((len(times) - 1) / span, 3) if (span := max(times) - min(times)) else float(footage.rate)
    return Detections.of(faces, max(times) + 1 / rate, rate)
