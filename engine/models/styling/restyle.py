"""A fitted style, as a linear change to the default style's mouth. The fit is exact, and works for any network."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from ...face.channels import COLUMN, MOUTH
from ...face.reference import lip_gap
from ...layers.lips import closing, narrow
from ..diffusion.motion import MOTION, motion_to_weights
from ..frames import averaged, near_speech
from ..phones import PHONES_TO_VISEMES

METHOD = 1
"""Raise it when `_features` changes, so that the fits in saved styles are made again."""
MOVES = [row for row, name in enumerate(MOTION) if name in MOUTH or f"{name}Left" in MOUTH]
POSE, VISEME = 3, 2
"""The scales of the constant feature and of the viseme features, relative to the motion features."""
RIDGE = 100
"""In frames: about how much footage it takes to move a style halfway from the default."""
PARTED = 4.6
"""Millimetres. A style may not narrow the lip gap below this, so that open vowels stay visible."""
FEATURES = len(MOVES) + 1 + PHONES_TO_VISEMES.shape[1]


class TrainingPair(NamedTuple):
    """The default style's (T, SHAPES) weights for a clip, with its phone probabilities and its tracked weights."""

    weights: np.ndarray
    phones: np.ndarray
    filmed: np.ndarray

    @property
    def counted(self) -> np.ndarray:
        """The (T,) weight of each frame in the fit: 0 outside speech, and where the face was lost."""
        return _speaking(self.phones) * np.isfinite(self.filmed).all(1)


def fit(pairs: Sequence[TrainingPair]) -> np.ndarray:
    """Fit (FEATURES, MOVES) coefficients by ridge regression. With no usable frames they are 0, and change nothing."""
    features = np.concatenate([_features(_moves(each.weights), each.phones) for each in pairs], dtype=float)
    wanted = np.concatenate([_moves(np.nan_to_num(each.filmed) - each.weights) for each in pairs])
    weighted = features.T * np.concatenate([each.counted for each in pairs])
    return np.linalg.solve(weighted @ features + RIDGE * np.eye(FEATURES), weighted @ wanted).astype(np.float32)


def restyled(weights: np.ndarray, phones: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Apply a fit to (T, SHAPES) weights, keeping lip closures and the rest pose between lines."""
    moved = _speaking(phones)[:, None] * (_features(_moves(weights), phones) @ change) @ _units()
    shapes, spoken = np.clip(weights + moved, 0, 1).T, lip_gap(weights)
    np.minimum(shapes[COLUMN["mouthClose"]], shapes[COLUMN["jawOpen"]], out=shapes[COLUMN["mouthClose"]])
    gap = lip_gap(shapes.T)
    wanted = np.maximum(gap, np.minimum(spoken, PARTED))
    narrow(shapes, gap - wanted + closing(spoken) * (wanted - spoken))
    return np.clip(shapes.T, 0, 1)


def _features(moves: np.ndarray, phones: np.ndarray) -> np.ndarray:
    visemes = averaged(torch.from_numpy(phones @ PHONES_TO_VISEMES).T, 2).T.numpy()
    return np.hstack([moves, np.full_like(moves[:, :1], POSE), VISEME * visemes])


def _speaking(phones: np.ndarray) -> np.ndarray:
    return near_speech(torch.from_numpy(phones)[None])[0].numpy()


def _moves(weights: np.ndarray) -> np.ndarray:
    return weights @ (_units().T / np.square(_units()).sum(1))


@cache
def _units() -> np.ndarray:
    """Return the (MOVES, SHAPES) weights of one unit of each channel."""
    return motion_to_weights()[MOVES]
