"""From a phrase's cues to its emotion, by their similarity to those of phrases that were trained on."""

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
STRANGEST = 3.5
"""Standard deviations. A scream is then scored as the strongest of what was trained on, and not as unlike it all."""
FALLOFF = 0.9


@dataclass(frozen=True, eq=False)
class EmotionClassifier:
    mean: np.ndarray
    spread: np.ndarray
    examples: np.ndarray
    """Some phrases' cues, standardised."""
    votes: np.ndarray
    """Examples by scores."""
    bias: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """For each phrase a score for each of `CLASSES`, and then one that is above 0 if it is not calm."""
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
    return np.clip((features - mean) / spread, -STRANGEST, STRANGEST)


def kernel(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A Gaussian kernel."""
    distance = (some**2).sum(1)[:, None] + (others**2).sum(1) - 2 * some @ others.T
    return np.exp(-FALLOFF * distance / some.shape[1])
