"""The teacher's motion: the mean of linear regressions to tracked motion, from each encoder's features and phones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...models.diffusion.motion import MOTION, lip_effects
from ...models.phones import PHONES_TO_VISEMES
from .ridge import ridge

FEATURE_PENALTY, PHONE_PENALTY = 1.0, 0.1
PHONE_SHARE = 0.25
GAP_GAIN, WIDTH_GAIN = 1.25, 1.6
"""Gains on the prediction. A regression moves less than its targets, and less still on other speakers and words."""
PAUSE_JAW = 0.04 / MOTION["jawOpen"]
"""GRID's speakers shut their lips around a sentence, but people who pause in natural speech leave them apart."""
SMOOTHING = 1.2
"""Frames."""
CONTEXT = np.arange(-6, 7)
"""The frames whose visemes a frame's motion is regressed on."""
WIDTH_CHANNELS = np.isin(list(MOTION), ("mouthPucker", "mouthStretch", "mouthSmile"))


class Inputs(NamedTuple):
    """The teacher's inputs for one clip."""

    features: Sequence[np.ndarray]
    """(T, C) for each encoder."""
    phones: np.ndarray
    """(T, PHONES) probabilities."""

    @property
    def speaking(self) -> np.ndarray:
        return maximum_filter1d(self.phones[:, 0] < 0.5, 7)

    def regressors(self) -> Iterator[np.ndarray]:
        """Yield the visemes around each frame, and then each encoder's features."""
        around = (np.arange(len(self.phones))[:, None] + CONTEXT).clip(0, len(self.phones) - 1)
        yield (self.phones @ PHONES_TO_VISEMES)[around].reshape(len(around), -1)
        yield from self.features


def standardised(tracks: Sequence[np.ndarray], speaking: Sequence[np.ndarray], like: np.ndarray) -> list[np.ndarray]:
    """Give one speaker's (T, MOTION) tracks the mean, and the size in gap and width, of the (N, MOTION) `like`."""
    own = np.concatenate([track[frames] for track, frames in zip(tracks, speaking, strict=True)])
    gap, width = (like @ lip_effects()).std(0) / ((own @ lip_effects()).std(0) + 1e-6)
    return [(track - own.mean(0)) * np.where(WIDTH_CHANNELS, width, gap) + like.mean(0) for track in tracks]


class MotionTeacher:
    def __init__(self, film: Mapping[str, Sequence[tuple[Inputs, np.ndarray]]]) -> None:
        """Fit to each subject's clips, which are pairs of inputs and `standardised` (T, MOTION) tracks."""
        targets = [np.concatenate([track[inputs.speaking] for inputs, track in clips]) for clips in film.values()]
        regressors = (
            list(
                map(
                    np.concatenate,
                    zip(*([x[each.speaking] for x in each.regressors()] for each, _ in clips), strict=True),
                )
            )
            for clips in film.values()
        )
        phones, *features = zip(*regressors, strict=True)
        self.weights = [
            ridge(list(zip(subjects, targets, strict=True)), PHONE_PENALTY if subjects is phones else FEATURE_PENALTY)
            for subjects in (phones, *features)
        ]
        self.mean = targets[0].mean(0)
        self.offset = self.mean - np.concatenate(phones).mean(0) @ self.weights[0]

    def __call__(self, inputs: Inputs) -> np.ndarray:
        """Predict (T, MOTION)."""
        by_phones, *others = (x @ weights for x, weights in zip(inputs.regressors(), self.weights, strict=True))
        # A voice and a microphone shift the features, but not the phones, so those set the clip's mean.
        change = np.mean(others, 0) - by_phones
        change -= np.average(change, 0, inputs.speaking + 1e-3)
        motion = by_phones + self.offset + (1 - PHONE_SHARE) * change
        motion = self.mean + (motion - self.mean) * np.where(WIDTH_CHANNELS, WIDTH_GAIN, GAP_GAIN)
        motion[:, list(MOTION).index("jawOpen")] += PAUSE_JAW * inputs.phones[:, 0]
        return gaussian_filter1d(motion, SMOOTHING, axis=0)
