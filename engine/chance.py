"""Randomness that follows from a seed and from what is said."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from .errors import LipwrightError
from .face.channels import VOWELS
from .face.take import Take

SIGNATURE_SIZE = 12


@dataclass(frozen=True, eq=False)
class Chance:
    """Seeded noises, blended in proportions that describe the line.

    A hash of the audio would make lines differ too, but would give the MP3 of a line another performance than its WAV.
    """

    seed: int
    signature: np.ndarray

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise LipwrightError(f"A seed is a whole number from 0 up, not {self.seed}.")

    @classmethod
    def of(cls, take: Take, seed: int) -> Self:
        return cls(seed, signature(take[VOWELS].sum(1) - 0.4 * (1 - take["sil"]), take.times))

    def normal(self, purpose: str, frames: int, width: int = 1) -> np.ndarray:
        """Frames by `width` of standard normal noise. Each purpose has its own, and more frames only extend it."""
        return self._generator(purpose).standard_normal((frames, width, SIGNATURE_SIZE), np.float32) @ self.signature

    def waits(self, purpose: str, count: int, mean: float) -> np.ndarray:
        """Whole numbers, mostly small, that follow from the seed alone."""
        return self._generator(purpose).geometric(1 / mean, count)

    def _generator(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])


def signature(rhythm: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A unit vector that changes little when a curve changes little: its spectrum at the pace of words."""
    hertz = np.linspace(0.7, 2.9, SIGNATURE_SIZE // 2)
    phases = np.outer(2 * np.pi * hertz, times).astype(np.float32)  # NumPy's sines are far quicker in float32.
    vector = (
        np.einsum("wf,f->w", np.concatenate([np.cos(phases), np.sin(phases)]), rhythm) + 0.1
    )  # Silence needs a direction too.
    return (vector / np.linalg.norm(vector)).astype(np.float32)
