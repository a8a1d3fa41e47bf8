"""Statistics of the head, eyes and brows in a take, for fitting habits and for comparing with people."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..face.channels import HEAD, sides
from ..face.take import Take

WINDOW = 3
"""The seconds within which a deviation is measured, so that it does not grow with a clip's length."""
SMOOTHING = 0.06
"""The standard deviation, in seconds, of the Gaussian that removes a tracker's jitter."""
BLINK_DEPTH = 0.25
"""How much further the lids close in a blink than they are in the half second around it."""


class MotionStatistics(NamedTuple):
    """Standard deviations in degrees (for the brows, in weights), head speed in degrees a second, blinks a minute."""

    yaw: float
    pitch: float
    roll: float
    speed: float
    brows: float
    gaze: float
    blinks: float


def motion_statistics(take: Take) -> MotionStatistics:
    rate = float(take.rate)
    curves = np.column_stack([take[HEAD], brow_height(take), take["eyeYawLeft"]])
    curves = gaussian_filter1d(curves, SMOOTHING * rate, axis=0, mode="nearest")
    # Eyes turn against the head to stay on their target, which says nothing of how much they look about.
    head, eyes = (curves[:, [0, 4]] - curves[:, [0, 4]].mean(0)).T
    curves[:, 4] -= head * (head @ eyes) / (head @ head + 1e-9)
    windows = np.array_split(curves, max(round(take.duration / WINDOW), 1))
    yaw, pitch, roll, brows, gaze = np.mean([window.std(0) for window in windows], axis=0).tolist()
    speed = np.linalg.norm(np.diff(curves[:, :3], axis=0), axis=1).sum() / float(take.duration)
    lids = take[sides("eyeBlink")].mean(1)
    shut = lids - gaussian_filter1d(lids, 0.25 * rate, mode="nearest") > BLINK_DEPTH
    blinks = np.count_nonzero(shut[1:] > shut[:-1]) * 60 / float(take.duration)
    return MotionStatistics(yaw, pitch, roll, float(speed), brows, gaze, blinks)


def brow_height(take: Take) -> np.ndarray:
    return (take["browInnerUp"] + take[sides("browOuterUp")].mean(1)) / 2 - take[sides("browDown")].mean(1)
