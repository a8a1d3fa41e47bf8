"""Classifying a phrase's emotion by kernel regression on its features."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...assets import ASSETS
from ..system.versions import check_version
from ..system.weights import load_weights, reading_weights, save_weights

SHIPPED = ASSETS / "emotions" / "judge.safetensors"
VERSION = 1
CLASSES = ("anger", "disgust", "fear", "joy", "sadness")
FEATURE_LIMIT = 3.5
"""Features are clipped to this many standard deviations, so that a scream scores as intense and not as unknown."""
FALLOFF = 0.9


@dataclass(frozen=True, eq=False)
class EmotionClassifier:
    mean: np.ndarray
    spread: np.ndarray
    examples: np.ndarray
    """(N, features) standardised training phrases."""
    votes: np.ndarray
    """(N, scores) regression weights."""
    bias: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Score (phrases, features): a column for each of `CLASSES`, then one that is above 0 unless calm."""
        return kernel(standardised(features, self.mean, self.spread), self.examples) @ self.votes + self.bias

    def save(self, path: Path) -> None:
        parts = {name: np.ascontiguousarray(part, np.float32) for name, part in vars(self).items()}
        save_weights(path, parts, {"version": str(VERSION)})

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        with reading_weights(path, "from 'lipwright train --judge'") as metadata:
            check_version(int(metadata.get("version", 1)), VERSION, path)
            return cls(**load_weights(path))


def standardised(features: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.clip((features - mean) / spread, -FEATURE_LIMIT, FEATURE_LIMIT)


def kernel(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the Gaussian kernel between two sets of rows."""
    distance = (some**2).sum(1)[:, None] + (others**2).sum(1) - 2 * some @ others.T
    return np.exp(-FALLOFF * distance / some.shape[1])
