"""Noise determined by a seed and by the speech, for sampling and for idle motion."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from ..errors import LipwrightError
from ..face.channels import VOWELS
from ..face.take import Take
from .filters import frames_in, spline

SIGNATURE_SIZE = 12
BLOCK = 1024
"""Frames of noise drawn at a time."""
SPLINE_SPREAD = 0.69
"""The standard deviation of a cubic B-spline whose knots have 1."""


@dataclass(frozen=True, eq=False)
class SeededNoise:
    """A blend of seeded noises, weighted by a signature of the line's rhythm.

    A hash of the audio would also make lines differ, but a line's MP3 would then get another performance than its WAV.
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
        """Generate (frames, width) standard normal noise. Each purpose has its own, and more frames only extend it."""
        if frames <= BLOCK:
            return self._blended(_short_noise(self.seed, purpose, frames + -frames % 32, width)[:frames])
        generator = _generator(self.seed, purpose)
        counts = (min(BLOCK, frames - start) for start in range(0, frames, BLOCK))
        return np.concatenate([self._blended(_noise(generator, count, width)) for count in counts])

    def waits(self, purpose: str, count: int, mean: float) -> np.ndarray:
        """Draw geometrically distributed integers that depend only on the seed and the purpose."""
        return _generator(self.seed, purpose).geometric(1 / mean, count)

    def _blended(self, noises: np.ndarray) -> np.ndarray:
        return np.einsum("fws,s->fw", noises, self.signature)


def _generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def _noise(generator: np.random.Generator, frames: int, width: int) -> np.ndarray:
    return generator.standard_normal((frames, width, SIGNATURE_SIZE), np.float32)


@lru_cache(64)
def _short_noise(seed: int, purpose: str, frames: int, width: int) -> np.ndarray:
    """Cache short noise, which is shared by the styles of a line and by a batch's lines of similar length."""
    return _noise(_generator(seed, purpose), frames, width)


def signature(rhythm: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Compute a unit vector from a curve's spectrum at word rates. It changes little when the curve changes little."""
    hertz = np.linspace(0.7, 2.9, SIGNATURE_SIZE // 2)
    phases = np.outer(2 * np.pi * hertz, times).astype(np.float32)  # NumPy's sines are far quicker in float32.
    waves = np.concatenate([np.cos(phases), np.sin(phases)])
    vector = np.einsum("wf,f->w", waves, rhythm) + 0.1  # The offset keeps it nonzero in silence.
    return (vector / np.linalg.norm(vector)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class IdleNoise:
    seeded_noise: SeededNoise
    frames: int
    variation: float

    def drift(self, purpose: str, seconds: float, rows: int = 1) -> np.ndarray:
        """Generate (rows, T) smooth noise that changes over `seconds`, with a standard deviation of `variation`."""
        return self.variation * self.timing(purpose, seconds, rows)

    def timing(self, purpose: str, seconds: float, rows: int = 1) -> np.ndarray:
        """Generate the same noise with a standard deviation of 1, for deciding when something happens."""
        step = frames_in(seconds)
        knots = self.seeded_noise.normal(purpose, self.frames // step + 4, rows).T
        return spline(knots / SPLINE_SPREAD, step)[:, : self.frames]
