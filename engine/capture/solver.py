"""Solving a tracked face into a take."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ..face.channels import FULL_GAZE, HEAD, SHAPES
from ..face.take import Take
from ..layers.eyes import looking
from ..progress import Progress, silently
from .geometry import steady_points
from .mouth import closed_mouth, measurements, solve_mouth
from .tracker import Detections, find_face

RATE = Fraction(60)
SCORES = ("neutral", *sorted(name for name in SHAPES if name != "tongueOut"))
BROWS = tuple(name for name in SHAPES if name.startswith("brow"))
SHUT_EYE = 0.65
"""MediaPipe's blink score for a closed eye."""
STEADYING = 0.03
"""Seconds of smoothing for the brows, gaze and head. Lips and blinks are too quick for any."""


def track(video: Path | str, progress: Progress = silently, face: int | None = None) -> Take:
    """Track the mouth, brows, blinks, gaze and head in a video.

    With several faces, `face` counts from 1 at the left.
    """
    return solve([find_face(Path(video), progress, face)])[0]


def solve(clips: Sequence[Detections], rate: Fraction = RATE) -> list[Take]:
    """Solve clips of one speaker into takes, estimating the face at rest from all of them."""
    mouths = [measurements(steady_points(clip.landmarks, clip.rotations)) for clip in clips]
    resting_mouth = closed_mouth(np.concatenate(mouths))
    resting_scores = np.median(np.concatenate([clip.scores for clip in clips]), axis=0)
    takes = []
    for clip, mouth in zip(clips, mouths, strict=True):
        take = Take.resting(Fraction(clip.duration).limit_denominator(120_000), rate)
        weights = solve_mouth(retimed(mouth, clip.times, take.times), resting_mouth)
        scores = retimed(clip.scores, clip.times, take.times)
        head = steadied(retimed(head_angles(clip.rotations), clip.times, take.times), rate)
        curves = {
            **dict(zip(SHAPES, weights.T, strict=True)),
            **upper_face(scores, resting_scores, rate),
            **dict(zip(HEAD, head.T, strict=True)),
        }
        takes.append(take.with_curves(curves))
    return takes


def upper_face(scores: np.ndarray, rest: np.ndarray, rate: Fraction) -> dict[str, np.ndarray]:
    steady = dict(zip(SCORES, steadied(scores - rest, rate).T, strict=True))
    curves = {name: np.clip(steady[name], 0, 1) for name in BROWS}
    for name in ("eyeBlinkLeft", "eyeBlinkRight"):
        column = SCORES.index(name)
        open_eye = min(rest[column], SHUT_EYE / 2)
        curves[name] = np.clip((scores[:, column] - open_eye) / (SHUT_EYE - open_eye), 0, 1)
    yaw = steady["eyeLookOutLeft"] + steady["eyeLookInRight"] - steady["eyeLookInLeft"] - steady["eyeLookOutRight"]
    pitch = steady["eyeLookUpLeft"] + steady["eyeLookUpRight"] - steady["eyeLookDownLeft"] - steady["eyeLookDownRight"]
    # A blink reads as a glance down.
    seeing = 1 - np.minimum(curves["eyeBlinkLeft"], curves["eyeBlinkRight"])
    return curves | looking(yaw * seeing * FULL_GAZE / 2, pitch * seeing * FULL_GAZE / 2)


def head_angles(rotations: np.ndarray, from_mean: bool = True) -> np.ndarray:
    """Return (T, 3) yaw, pitch and roll in degrees.

    They are from the mean pose by default, so that the camera's position does not matter.
    """
    turns = Rotation.from_matrix(rotations)
    return (turns.mean().inv() * turns if from_mean else turns).as_euler("YXZ", degrees=True) * [1, -1, 1]


def retimed(values: np.ndarray, times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Interpolate without overshoot, across frames where the face was lost too."""
    times, first = np.unique(times, return_index=True)
    if len(times) == 1:
        return np.repeat(values[:1], len(wanted), axis=0)
    return PchipInterpolator(times, values[first])(np.clip(wanted, times[0], times[-1]))


def steadied(curves: np.ndarray, rate: Fraction) -> np.ndarray:
    return gaussian_filter1d(curves, STEADYING * float(rate), axis=0, mode="nearest")
