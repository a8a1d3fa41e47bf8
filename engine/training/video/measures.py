"""Metrics of a generated video: by tracking it again, and against the real frames."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from ...capture.landmarker import landmarker
from ...capture.solver import solve
from ...capture.tracker import Detections
from ...errors import LipwrightError
from ...face.channels import SHAPES
from ...face.reference import lip_gap
from ...face.take import Take
from ..evaluation.measures import MouthCurves, gap_correlation


def retracked(pictures: Iterable[np.ndarray], rate: Fraction) -> Detections:
    """Track the pictures, as `find_face` would track a video of them."""
    with landmarker() as look:
        found = [look(picture) for picture in pictures]
    faces = {float(number / rate): each[0] for number, each in enumerate(found) if each}
    if not faces:
        raise LipwrightError("No face was found in the drawn video.")
    return Detections.of(faces, float(len(found) / rate), float(rate))


def lip_correlation(drawn: Detections, filmed: Take, span: tuple[float, float]) -> float:
    """Correlate a generated face's lip gap with that of the speaker who drove it, within `span` seconds."""
    mouths = (solve([drawn], filmed.rate)[0][SHAPES], filmed[SHAPES])
    ours, theirs = (MouthCurves(weights, lip_gap(weights), float(filmed.rate)) for weights in mouths)
    return gap_correlation(ours, theirs, span)


def psnr(drawn: np.ndarray, real: np.ndarray, mask: np.ndarray | None = None) -> float:
    """Return the PSNR of 8-bit pictures in decibels, over the pixels in `mask`."""
    errors = np.square(drawn.astype(np.float32) - real)
    return float(10 * np.log10(255**2 / max((errors if mask is None else errors[mask]).mean(), 1e-3)))


def flicker(frames: np.ndarray, mouth: np.ndarray) -> float:
    """Return the mean size of the second difference over time, which is small for smooth motion."""
    return float(np.abs(np.diff(frames[:, mouth.any(0)].astype(np.float32), 2, axis=0)).mean())
