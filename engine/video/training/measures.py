"""Judging a drawn video: by tracking it again, and against the real frames."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import numpy as np

from ...capture.solver import solve
from ...capture.tracker import Sightings, tracker
from ...errors import LipwrightError
from ...face.channels import SHAPES
from ...face.reference import lip_gap
from ...face.take import Take
from ...training.corpus.sources import SUBJECTS, Source, Split, grid
from ...training.evaluation.measures import Mouth, likeness


def judged_faces(data: Path, split: Split) -> dict[str, list[Source]]:
    """Each face's clips. For the test split they are the unseen faces: two of GRID's, and CREMA-D's actor."""
    clips = [clip for clip in grid(data / "grid") if clip.split == split]
    if split == "test":
        clips = [clip for clip in clips if clip.speaker not in SUBJECTS]
        clips += [Source(path, "cremad", path.stem[:4], split) for path in sorted(data.glob("cremad/video/*.flv"))]
    if not clips:
        raise LipwrightError(f"{data} is not a data folder: it needs grid/ (see docs/training.md).")
    speakers = dict.fromkeys(clip.speaker for clip in clips)
    return {speaker: [clip for clip in clips if clip.speaker == speaker] for speaker in speakers}


def retracked(pictures: Iterable[np.ndarray], rate: Fraction) -> Sightings:
    """As `find_face` would give for a video of these pictures."""
    with tracker() as look:
        found = [look(picture) for picture in pictures]
    faces = {float(number / rate): each[0] for number, each in enumerate(found) if each}
    if not faces:
        raise LipwrightError("No face was found in the drawn video.")
    return Sightings.of(faces, float(len(found) / rate), float(rate))


def lip_likeness(drawn: Sightings, filmed: Take, span: tuple[float, float]) -> float:
    """The correlation of a drawn face's lip gap with that of the speaker who drove it, while they speak."""
    mouths = (solve([drawn], filmed.rate)[0][SHAPES], filmed[SHAPES])
    ours, theirs = (Mouth(weights, lip_gap(weights), float(filmed.rate)) for weights in mouths)
    return likeness(ours, theirs, span)


def psnr(drawn: np.ndarray, real: np.ndarray, mask: np.ndarray | None = None) -> float:
    """In decibels, of bytes. The mask picks pixels."""
    errors = np.square(drawn.astype(np.float32) - real)
    return float(10 * np.log10(255**2 / max((errors if mask is None else errors[mask]).mean(), 1e-3)))


def flicker(frames: np.ndarray, mouth: np.ndarray) -> float:
    """The mean size of the second difference in time, which steady motion leaves small."""
    return float(np.abs(np.diff(frames[:, mouth.any(0)].astype(np.float32), 2, axis=0)).mean())
