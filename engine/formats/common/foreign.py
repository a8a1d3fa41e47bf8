"""Making a complete take from the curves in another program's file."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np

from ...errors import LipwrightError
from ...face import visemes
from ...face.channels import COLUMN, FULL_GAZE, SHAPES, VISEMES
from ...face.reference import gap_terms
from ...face.take import Take
from ...system.log import LOG
from ...timing.timecode import DAY

LARGEST_FILE = 300_000_000
MOST_FRAMES = 2_000_000
LARGEST_WEIGHT = 5
"""Trackers and solvers overshoot 1 a little. A file that goes beyond this is in other units."""

LOOKS = {
    "eyeYawLeft": ("eyeLookOutLeft", "eyeLookInLeft"),
    "eyeYawRight": ("eyeLookInRight", "eyeLookOutRight"),
    "eyePitchLeft": ("eyeLookUpLeft", "eyeLookDownLeft"),
    "eyePitchRight": ("eyeLookUpRight", "eyeLookDownRight"),
}
"""The shapes that show each angle of gaze when it is positive, and when it is negative."""


def check_length(frames: int, rate: Fraction, path: Path) -> None:
    """Refuse a take that is too long, before allocating the memory that a small file may claim."""
    if frames > MOST_FRAMES or frames / rate > DAY:
        raise LipwrightError(f"{path} is too long: a take has {MOST_FRAMES:,} frames at most, and lasts a day at most.")


def report_dropped(names: Sequence[str], path: Path) -> None:
    """Warn about nonzero curves that match no channel."""
    if names:
        LOG.warning(f"These curves of {path} match no channel, and were dropped: {', '.join(names)}.")


def foreign_take(curves: dict[str, np.ndarray], rate: Fraction, path: Path) -> Take:
    """Make a take from imported curves. Rigs use different channels, so equivalent ones are derived if missing."""
    weights = {name: curve for name, curve in curves.items() if name in (*SHAPES, *VISEMES)}
    for name, curve in weights.items():
        if (largest := np.abs(curve).max()) > LARGEST_WEIGHT:
            raise LipwrightError(f"In {path}, {name} reaches {largest:g}, and weights go from 0 to 1.")
    curves = {name: curve.clip(0, 1) if name in weights else curve.clip(-180, 180) for name, curve in curves.items()}
    if "jawOpen" not in curves and "aa" in curves:
        curves |= _mouth_of_visemes(curves)
    if "jawOpen" not in curves:
        raise LipwrightError(f"{path} has no mouth curve with a known name, such as jawOpen.")
    rest = np.zeros(len(curves["jawOpen"]))
    check_length(len(rest), rate, path)
    for angle, (positive, negative) in LOOKS.items():
        gaze = curves.setdefault(angle, FULL_GAZE * (curves.get(positive, rest) - curves.get(negative, rest)))
        curves.setdefault(positive, (gaze / FULL_GAZE).clip(0, 1))
        curves.setdefault(negative, (-gaze / FULL_GAZE).clip(0, 1))
    # A rig's viseme weights are not the probabilities that a take keeps under those names.
    return Take.resting(len(rest) / rate, rate).with_curves({n: c for n, c in curves.items() if n not in VISEMES})


def _mouth_of_visemes(curves: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    names = [name for name in visemes.OPEN if name in curves]
    opening, rounding = np.array([visemes.OPEN[name] for name in names]).T @ [curves[name] for name in names]
    return {"jawOpen": opening / gap_terms()[1 + COLUMN["jawOpen"]], "mouthPucker": (0.6 * rounding).clip(0, 1)}
