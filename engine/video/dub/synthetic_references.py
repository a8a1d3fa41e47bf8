"""References for mouth shapes that the footage lacks, drawn as a portrait is: the person's lips and synthetic teeth."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...capture.faces import find_faces
from ...face.channels import CHANNELS, COLUMN
from ...face.lips import jaw_opening
from ..portrait.warper import Warper
from .face_track import TrackedFace
from .mesh import POINTS
from .mouth import asked_measures

GAPS = (3.0, 6.0, 10.0, 16.0)
"""Millimetres."""
MOST_STRETCH = 2.5
"""By how many times a filmed opening can be enlarged or shrunk, and still look better than a drawn one."""
UPPER_LIP = 0.03
"""The mouthUpperUp for each millimetre, without which the upper teeth would not show."""
SAME_FACE = 10
"""Millimetres."""

Frame = tuple[np.ndarray, TrackedFace]


def synthetic_references(filmed_gaps: np.ndarray, frame: Callable[[int], Frame]) -> Iterator[Frame]:
    """Yield drawn references for gaps outside the filmed range.

    `frame` returns the frame of an index in `filmed_gaps`.
    """
    if filmed_gaps.min() + 1 > MOST_STRETCH:
        yield from _drawn(*frame(int(filmed_gaps.argmin())), [0])
    if wider := [gap for gap in GAPS if gap + 1 > MOST_STRETCH * (filmed_gaps.max() + 1)]:
        yield from _drawn(*frame(int(filmed_gaps.argmax())), wider)


def _drawn(picture: np.ndarray, tracked: TrackedFace, gaps: list[float]) -> Iterator[Frame]:
    """Yield the face drawn with each gap, or nothing if the face is not found again."""
    for face in find_faces(picture):
        if np.abs(face.landmarks[POINTS, :2] - tracked.points).mean() > SAME_FACE * tracked.scale:
            continue
        warper = Warper(picture, face.landmarks)
        for gap in gaps:
            row = np.zeros(len(CHANNELS), np.float32)
            row[COLUMN["jawOpen"]] = 0.85 * gap / jaw_opening()
            row[[COLUMN["mouthUpperUpLeft"], COLUMN["mouthUpperUpRight"]]] = UPPER_LIP * gap
            points, measures = warper.rig.posed(row)[POINTS, :2], asked_measures(row[None])[0]
            yield warper.whole(warper.pose(row)), replace(tracked, points=points, measures=measures)
