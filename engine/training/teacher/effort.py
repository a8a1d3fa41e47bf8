"""The teacher's vocal effort: a linear regression from levelled speech's features, fitted to acted emotion."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .ridge import ridge

EFFORT_OF = {
    "anger": 1.0, "joy": 0.65, "fear": 0.45, "disgust": 0.2, "neutral": 0.0, "boredom": -0.2, "sadness": -0.4, None: 0.0
}  # fmt: skip
"""The target effort for each acted emotion. None is read speech."""
PENALTY = 1.0
CALM, STRETCH = 0.15, 1.45
"""Predictions this near 0 count as calm. The rest are stretched, since a regression falls short of the extremes."""
SMOOTHING, LINE_SHARE = 18, 0.35
"""The frames over which effort is averaged, and the share of the whole line's mean in it."""


class EffortTeacher:
    def __init__(self, lines: Sequence[tuple[np.ndarray, np.ndarray, str | None]]) -> None:
        """Fit to each line's (T, C) features, (T,) loudness and emotion."""
        means = np.array([weights(loudness) @ features for features, loudness, _ in lines])
        efforts = np.array([EFFORT_OF[emotion] for *_, emotion in lines])
        self.weights = ridge([(means, efforts)], PENALTY)
        self.offset = efforts.mean() - means.mean(0) @ self.weights

    def __call__(self, features: np.ndarray, loudness: np.ndarray) -> np.ndarray:
        """Predict (T,): 0 in calm reading, and 1 in a shout."""
        frames, weight = features @ self.weights + self.offset, weights(loudness)
        local = gaussian_filter1d(frames * weight, SMOOTHING) / gaussian_filter1d(weight, SMOOTHING)
        effort = local + LINE_SHARE * (weight @ frames - local)
        return (STRETCH * (effort - effort.clip(-CALM, CALM))).clip(-1, 1.3)


def weights(loudness: np.ndarray) -> np.ndarray:
    """Return frame weights that favour loud frames, where voice quality is clearest."""
    weight = loudness**3 + 1e-3
    return weight / weight.sum()
