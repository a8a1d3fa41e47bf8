"""From a phrase's cues to its emotion, by their similarity to those of phrases that were trained on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from ...assets import ASSETS
from ..errors import LipwrightError
from ..system.files import replacing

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

    def scores(self, cues: np.ndarray) -> np.ndarray:
        """For each phrase a score for each of `CLASSES`, and then one that is above 0 if it is not calm."""
        return kernel(standardised(cues, self.mean, self.spread), self.examples) @ self.votes + self.bias

    def save(self, path: Path) -> None:
        parts = {name: np.ascontiguousarray(part, np.float32) for name, part in vars(self).items()}
        with replacing(path) as draft:
            draft.write_bytes(save(parts, {"version": str(VERSION)}))

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        if not path.is_file():
            raise LipwrightError(f"{path} does not exist.")
        try:
            with safe_open(path, "np") as file:
                if int((file.metadata() or {}).get("version", 1)) > VERSION:
                    raise LipwrightError(f"{path} was made by a newer Lipwright: update to use it.")
            return cls(**load_file(path))
        except (SafetensorError, TypeError, ValueError):
            raise LipwrightError(f"{path} is damaged, or is not from 'lipwright train --judge'.") from None


def standardised(cues: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.clip((cues - mean) / spread, -STRANGEST, STRANGEST)


def kernel(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A Gaussian kernel."""
    distance = (some**2).sum(1)[:, None] + (others**2).sum(1) - 2 * some @ others.T
    return np.exp(-FALLOFF * distance / some.shape[1])
